#!/usr/bin/env node
import { openSync } from "node:fs";
import { ReadStream } from "node:tty";
import { Crash, GRACE_MS } from "./io.js";

// React's development build leaks on every render, and it reads this when it loads.
process.env.NODE_ENV ??= "production";

const INTERRUPTED = 130;
const interruption = new AbortController();

function leave(): void {
  const code = Number(process.exitCode ?? INTERRUPTED);
  // `exit` waits for file calls, and one on a dead mount or an idle named pipe never returns.
  if (!process.getActiveResourcesInfo().some((resource) => resource.startsWith("FSReq"))) process.exit(code);
  process.emit("exit", code);
  process.removeAllListeners("SIGINT").kill(process.pid, "SIGINT");
}

function interrupt(reason?: Crash): void {
  interruption.abort(reason);
  // By then `run` has reported. This fires only if something still holds the process.
  setTimeout(leave, GRACE_MS + 1000).unref();
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => (interruption.signal.aborted ? leave() : interrupt()));
}

// A reader that has left (`repo ls | head`) is no failure, and must not cut a deposit short either.
process.stderr.on("error", () => {});
process.stdout.on("error", ({ code }: NodeJS.ErrnoException) => {
  if (code === "EPIPE" || code === "EIO" || code === "EOF") return;
  process.stderr.write(`error: Cannot write the result (${code}).\n`);
  process.exitCode ||= 1;
});

async function main(): Promise<number> {
  if (typeof URL.parse !== "function") throw new Error("This release of Node.js is too old.");
  const { run } = await import("./run.js");
  return run(process.argv.slice(2), {
    get stdin() {
      return process.stdin;
    },
    stdout: process.stdout,
    stderr: process.stderr,
    openKeyboard: () => new ReadStream(openSync(process.platform === "win32" ? "\\\\.\\CONIN$" : "/dev/tty", "r+")),
    env: process.env,
    signal: interruption.signal,
  });
}

/** The last resort, for when the program cannot load or cannot report a failure. So it uses none of the program. */
function reportBrokenStart(error: unknown): number {
  const reason = error instanceof Error ? error.message : String(error);
  const message = `repo cannot run on Node.js ${process.versions.node}: ${reason}`;
  const hint = "It needs Node.js 20.19, 22.12, 24 or later. If you have that, install rdm-repo again.";
  if (process.argv.includes("--json")) {
    process.stdout.write(`${JSON.stringify({ error: { code: "unexpected", message, hint } })}\n`);
  } else {
    process.stderr.write(`error: ${message}\n${hint}\n`);
  }
  return 1;
}

const crash = (cause: unknown) => interrupt(new Crash("uncaught", { cause }));
process.on("uncaughtException", crash);
// If `main` never settles, Node exits with 13 for this unfinished `await`.
const code = await main().catch(reportBrokenStart);
process.off("uncaughtException", crash);
process.exitCode = code || (process.exitCode ?? 0);
