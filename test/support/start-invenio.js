import { execFile, execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const SCRIPT = fileURLToPath(new URL("../invenio/invenio", import.meta.url));

async function answers(url) {
  return fetch(`${url}/api/records?size=1`).then(
    (answer) => answer.ok,
    () => false,
  );
}

/** Starts the real server unless it runs already, and stops only what it started. A failure fails the run. */
export default async function setup(project) {
  const wasUp = (await answers("http://127.0.0.1:5010")) && (await answers("http://127.0.0.1:5011"));
  if (!wasUp) execFileSync(SCRIPT, ["up"], { stdio: "inherit" });
  const printed = execFileSync(SCRIPT, ["env"], { encoding: "utf8" });
  const value = (name) => new RegExp(`\\b${name}=(\\S+)`).exec(printed)[1];
  const users = ["owner", "colleague", "curator", "outsider", "hidden"];
  project.provide("invenio", {
    urls: { disk: value("INVENIO_URL"), s3: value("INVENIO_S3_URL") },
    tokens: Object.fromEntries(users.map((user) => [user, value(`INVENIO_TOKEN_${user.toUpperCase()}`)])),
  });
  // Not a blocking call: vitest is still seeing its last worker off.
  return async () => {
    if (!wasUp) await promisify(execFile)(SCRIPT, ["down"]);
  };
}
