import { execFile, execFileSync, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const SCRIPT = fileURLToPath(new URL("../invenio/invenio", import.meta.url));
const USERS = ["owner", "colleague", "curator", "outsider", "hidden", "administrator"];

/** Starts the project's real server unless it runs already, and stops only what it started. A failure fails the run. */
export default async function setup(project) {
  const { server, ports } = project.getProvidedContext().wantedServer;
  const wasRunning = spawnSync(SCRIPT, ["running", server]).status === 0;
  // On a running server, this only adds what its installation lacks.
  execFileSync(SCRIPT, ["up", server], { stdio: wasRunning ? "pipe" : "inherit" });

  const variables = execFileSync(SCRIPT, ["env", server], { encoding: "utf8" });
  const variable = (name) => new RegExp(`\\b${name}=(\\S*)`).exec(variables)[1];
  const behindNginx = server === "nginx";
  project.provide("invenio", {
    release: behindNginx ? 14 : Number(server),
    behindNginx,
    ports,
    urls: { disk: variable("INVENIO_URL"), s3: variable("INVENIO_S3_URL") },
    tokens: Object.fromEntries(USERS.map((user) => [user, variable(`INVENIO_TOKEN_${user.toUpperCase()}`)])),
  });
  // Stopping must not block, because vitest is still shutting down its last worker.
  return async () => {
    if (!wasRunning) await promisify(execFile)(SCRIPT, ["down", server]);
  };
}
