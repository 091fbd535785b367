import { PassThrough, Writable } from "node:stream";
import { run } from "../../src/cli/run.js";

function collector(isTTY) {
  const stream = new Writable({
    write(chunk, _encoding, done) {
      stream.chunks.push(chunk);
      stream.text += chunk;
      done();
    },
  });
  return Object.assign(stream, { text: "", chunks: [], isTTY, columns: isTTY ? 80 : undefined });
}

/**
 * Runs `repo ARGS` in this process. `server` (a `url` and a `token`) goes into the environment; `tty` pretends to be
 * a terminal; `stdin` is what is typed or piped. `json` is stdout parsed, and `bytes` is stdout undecoded.
 */
export async function repo(args, { server, env, cwd, stdin = "", tty = false, signal } = {}) {
  const input = Object.assign(new PassThrough(), { isTTY: tty });
  if (tty) input.write(stdin);
  else input.end(stdin);
  const io = {
    stdin: input,
    stdout: collector(tty),
    stderr: collector(tty),
    env: { ...process.env, INVENIO_URL: server?.url, INVENIO_TOKEN: server?.token, ...env },
    signal: signal ?? new AbortController().signal,
  };
  const before = process.cwd();
  if (cwd) process.chdir(cwd);
  try {
    const code = await run(args, io);
    return {
      code,
      stdout: io.stdout.text,
      stderr: io.stderr.text,
      get bytes() {
        return Buffer.concat(io.stdout.chunks);
      },
      get json() {
        return JSON.parse(io.stdout.text);
      },
    };
  } finally {
    process.chdir(before);
  }
}
