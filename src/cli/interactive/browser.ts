import { spawn } from "node:child_process";
import { InputError } from "../../sdk/errors.js";
import type { Io } from "../io.js";

function opener(env: Io["env"]): string[] {
  if (env.BROWSER) return [env.BROWSER];
  if (process.platform === "darwin") return ["open"];
  // `start` is a word of the shell, which would take an address's `&` for its own.
  return process.platform === "win32" ? ["rundll32", "url.dll,FileProtocolHandler"] : ["xdg-open"];
}

/** How long an opener gets to fail. One that still runs then is the browser itself. */
const SETTLE_MS = 1500;

/** Opens a web address with `$BROWSER` or the system's opener, never through a shell. `false` if that failed. */
export async function openInBrowser(address: string, env: Io["env"]): Promise<boolean> {
  const url = URL.parse(address);
  // The address comes from the server, and an opener would run a `file:` one.
  if (!url || !["https:", "http:"].includes(url.protocol)) {
    throw new InputError("bad_url", "The server gave something other than a web address, so it was not opened.");
  }
  const [program = "", ...args] = opener(env);
  const { INVENIO_TOKEN: _, ...inherited } = env;
  const child = spawn(program, [...args, url.href], { stdio: "ignore", detached: true, env: inherited });
  child.unref();
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, SETTLE_MS, true);
    const end = (opened: boolean) => {
      clearTimeout(timer);
      resolve(opened);
    };
    child.once("error", () => end(false)).once("exit", (code) => end(code === 0));
  });
}
