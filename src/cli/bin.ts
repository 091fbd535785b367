#!/usr/bin/env node
import { Crash } from "./io.js";
import { GRACE_MS, run } from "./run.js";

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

const crash = (cause: unknown) => interrupt(new Crash("uncaught", { cause }));
process.on("uncaughtException", crash);
const code = await run(process.argv.slice(2), {
  get stdin() {
    return process.stdin;
  },
  stdout: process.stdout,
  stderr: process.stderr,
  env: process.env,
  signal: interruption.signal,
});
process.off("uncaughtException", crash);
process.exitCode = code || (process.exitCode ?? 0);
