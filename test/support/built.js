import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { inject } from "vitest";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));

/** The path of `bin.js` in this test run's build, for tests that need a real process. */
export function builtBin() {
  return inject("builtBin");
}

/** Runs the built command line in a process of its own, and gives its exit `code` and what it printed. */
export function runBuilt(args, { server, env, cwd } = {}) {
  const options = { cwd, env: { ...process.env, INVENIO_URL: server?.url, INVENIO_TOKEN: server?.token, ...env } };
  return new Promise((resolve) => {
    execFile(process.execPath, [builtBin(), ...args], options, (error, stdout, stderr) => {
      resolve({ code: error?.code ?? 0, stdout, stderr });
    });
  });
}
