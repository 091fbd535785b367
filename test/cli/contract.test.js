import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { constants, existsSync, openSync, readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { CATALOGUE } from "../../src/cli/catalogue.js";
import { builtBin, PROJECT } from "../support/built.js";
import { repo } from "../support/cli.js";
import { writeConfig } from "../support/config.js";
import { folder } from "../support/folder.js";
import { stubServer } from "../support/stub.js";

const COMMANDS = Object.values(CATALOGUE).flatMap(Object.keys);
const failingWith = (status, body = "{}") =>
  stubServer({ answer: (_, response) => response.writeHead(status).end(body) });

describe("a failure", () => {
  test.each([
    [[]],
    [["nonsense"]],
    [["--nonsense"]],
    [["profile"]],
    [["profile", "use"]],
    [["whoami", "extra"]],
    [["help", "nonsense"]],
    [["deposit", "--version", "2"]],
    [["whoami", "--practice", "--timeout", "0"]],
    ...COMMANDS.map((name) => [[name, "--nonsense"]]),
  ])("of usage, %j, exits 2 with one JSON document", async (args) => {
    const result = await repo([...args, "--json"]);
    expect([result.code, result.json.error.code]).toEqual([2, "usage"]);
  });

  test("without --json goes to stderr alone, with a hint and no stack", async () => {
    const { code, stdout, stderr } = await repo(["whoam"]);
    expect({ code, stdout, stderr }).toEqual({
      code: 2,
      stdout: "",
      stderr: "error: unknown command 'whoam'\n(Did you mean whoami?)\nAdd --help for the usage and an example.\n",
    });
  });

  test.each([
    [400, 2],
    [401, 3],
    [404, 4],
    [409, 5],
    [302, 6],
  ])("with status %i exits %i", async (status, exit) => {
    const server = await stubServer({
      answer: (_, response) => response.writeHead(status, { location: "/round" }).end(),
    });
    const result = await repo(["whoami", "--json"], { server });
    expect(result.code).toBe(exit);
    expect(result.json).toEqual({ error: expect.objectContaining({ code: expect.any(String) }) });
  });

  test("is coloured in a terminal only, and not under NO_COLOR or TERM=dumb", async () => {
    const coloured = async (tty, env) => (await repo(["whoami"], { tty, env })).stderr.includes("\u001b[");
    expect(await coloured(true, { TERM: "xterm" })).toBe(true);
    expect(await coloured(false, { TERM: "xterm" })).toBe(false);
    expect(await coloured(true, { TERM: "xterm", NO_COLOR: "1" })).toBe(false);
    expect(await coloured(true, { TERM: "dumb" })).toBe(false);
  });
});

test("without a terminal nothing is asked, and a piped yes is no answer", async () => {
  writeConfig({ profiles: { a: { url: "https://a.example.org", token: "a-token" } } });
  expect((await repo(["profile", "rm", "a", "--json"], { stdin: "y\n" })).json.error.code).toBe("needs_yes");
  expect((await repo(["login", "--json"], { stdin: "a\n" })).json.error.code).toBe("no_server");
  expect((await repo(["profile", "rm", "a"], { tty: true, stdin: "\r" })).code).toBe(2);
  expect((await repo(["profile", "rm", "a"], { tty: true, stdin: "y\r" })).code).toBe(0);
});

test("what follows `--` is never a flag", async () => {
  const { stdout, stderr } = await repo(["profile", "show", "--", "--json"]);
  expect(stdout).toBe("");
  expect(stderr).toContain('There is no profile "--json"');
});

test("--version prints that of package.json", async () => {
  const { version } = JSON.parse(readFileSync(path.join(PROJECT, "package.json"), "utf8"));
  expect((await repo(["--version"])).stdout).toBe(`${version}\n`);
  expect((await repo(["-V", "--json"])).json).toEqual({ version });
});

describe("secrets", () => {
  test.each([["--token=SECRET"], ["--token SECRET"], ["--key=it's-SECRET"], ["-tSECRET"], ["SECRET"]])(
    "typed as `login %s` are refused and not repeated",
    async (typed) => {
      const { code, stderr } = await repo(["login", ...typed.split(" ")]);
      expect(code).toBe(2);
      expect(stderr).not.toContain("SECRET");
    },
  );

  test("are hidden from the log of --verbose", async () => {
    const answer = ({ url }, response) =>
      url === "/api/me"
        ? response.writeHead(302, { location: "/api/me?token=SECRET&X-Amz-Signature=SECRET" }).end()
        : response.end('{"id": 7}');
    const server = await stubServer({ token: "SECRET-token", answer });
    const { stderr } = await repo(["whoami", "--verbose"], { server });
    expect(stderr).toMatch(/^GET \S+\/me\?token=\*\*\*&X-Amz-Signature=\*\*\* \d{3} \d+ ms$/m);
    expect(stderr).not.toContain("SECRET");
  });

  test("are hidden where the server repeats them", async () => {
    const server = await failingWith(400, '{"message": "Bad header: Bearer the-right-token"}');
    expect((await repo(["whoami"], { server })).stderr).toContain("Bearer ***");
  });
});

describe.skipIf(process.platform === "win32")("the process", () => {
  let bin;
  beforeAll(async () => {
    bin = builtBin();
  });

  /** Starts `repo ARGS`, after the module `preload` if one is given. */
  function start(args, { preload, ...options } = {}) {
    const flags = preload ? ["--import", `data:text/javascript,${encodeURIComponent(preload)}`] : [];
    const child = spawn(process.execPath, [...flags, bin, ...args], options);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) child[name]?.on("data", (chunk) => (output[name] += chunk));
    return { child, output, ended: once(child, "close").then(([code, signal]) => ({ code, signal, ...output })) };
  }

  /** A server that never answers, and a promise of its first request. */
  async function silentServer() {
    let answer;
    const asked = new Promise((resolve) => {
      answer = () => !resolve();
    });
    return { asked, ...(await stubServer({ answer })) };
  }

  test.each(["SIGINT", "SIGTERM", "SIGHUP"])("ends on %s with 130 and one JSON document", async (signal) => {
    const server = await silentServer();
    const { child, ended } = start(["whoami", "--json", "--url", server.url]);
    await server.asked;
    child.kill(signal);
    const { code, stdout } = await ended;
    expect([code, JSON.parse(stdout).error.code]).toEqual([130, "interrupted"]);
  });

  test("ends on one signal while it reads a named pipe that nobody writes to", async () => {
    const pipe = path.join(folder(), "record.yaml");
    execFileSync("mkfifo", [pipe]);
    const { child, ended } = start(["check", "--meta", pipe, "--json"]);
    // This opens only once there is a reader.
    await vi.waitFor(() => openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK), 50_000);
    child.kill("SIGTERM");
    const { code, signal, stdout } = await ended;
    expect(JSON.parse(stdout).error.code).toBe("interrupted");
    expect([130, "SIGINT"]).toContain(code ?? signal);
  });

  test("reports an uncaught error as one JSON document, with exit code 1", async () => {
    const server = await silentServer();
    const preload = 'process.on("SIGUSR2", () => { throw new Error("out of the blue"); })';
    const { child, ended } = start(["whoami", "--json", "--url", server.url], { preload });
    await server.asked;
    child.kill("SIGUSR2");
    const { code, stdout, stderr } = await ended;
    expect({ code, stderr }).toEqual({ code: 1, stderr: "" });
    expect(JSON.parse(stdout).error).toMatchObject({ code: "unexpected", message: "out of the blue" });
  });

  test.each([
    ["lacks a function that the program needs", "URL.parse = undefined"],
    ["fails while a failure is reported", 'String.prototype.replaceAll = () => { throw new Error("broken"); }'],
  ])("never exits 0 on a Node that %s", async (_, preload) => {
    const env = { ...process.env, INVENIO_TOKEN: "a-token-to-hide" };
    const { code, stdout } = await start(["whoami", "--json"], { preload, env }).ended;
    expect(code).toBe(1);
    expect(JSON.parse(stdout).error.message).toContain("cannot run on Node.js");
  });

  test.each([[["--help"]], [["profile", "ls"]]])("ends quietly when the reader of %j has left", async (args) => {
    const { child, ended } = start(args);
    child.stdout.destroy();
    expect(await ended).toMatchObject({ code: 0, stderr: "" });
  });

  test.runIf(existsSync("/dev/full"))("fails when its result cannot be written", async () => {
    const { ended } = start(["profile", "ls"], { stdio: ["ignore", openSync("/dev/full", "w"), "pipe"] });
    expect(await ended).toMatchObject({ code: 1, stderr: "error: Cannot write the result (ENOSPC).\n" });
  });

  /** The names of all that running Node with `args` imports. */
  function importsOf(...args) {
    const tracer = path.join(PROJECT, "test", "support", "trace-imports.js");
    const env = { HOME: folder() };
    const { status, stderr } = spawnSync(process.execPath, ["--import", tracer, ...args], { encoding: "utf8", env });
    expect(status).toBe(0);
    return [...new Set(stderr.split("\n"))];
  }

  /** The installed packages among them. Those that are bundled do not show. */
  function packagesLoaded(...args) {
    const { dependencies } = JSON.parse(readFileSync(path.join(PROJECT, "package.json"), "utf8"));
    return importsOf(...args).filter((name) => name in dependencies);
  }

  /** The text of each file of the build that a command loads. */
  function builtFilesLoaded(...args) {
    const names = importsOf(bin, ...args).filter((name) => name.startsWith("./"));
    return names.map((name) => readFileSync(path.join(path.dirname(bin), name), "utf8"));
  }

  test("loads no package and nothing of the SDK for --help", () => {
    expect(packagesLoaded(bin, "--help")).toEqual([]);
    const code = builtFilesLoaded("--help").join("");
    expect(code).toContain("// src/cli/program.ts");
    expect(code.match(/^\/\/ src\/sdk.*/gm)).toBeNull();
  });

  test("checks a record without the client or zod", () => {
    const record = "title: Tides\ntype: dataset\ncreators: [{organization: Observatory}]\n";
    const files = builtFilesLoaded("check", folder({ "record.yaml": record }));
    expect(files.join("")).toContain("// src/sdk/metadata/validate.ts");
    expect(files.join("").match(/^\/\/ (src\/sdk\/client|node_modules\/zod).*/gm)).toBeNull();
  });

  test("loads nothing of the terminal when only the SDK is imported", () => {
    const sdk = JSON.stringify(pathToFileURL(path.join(path.dirname(bin), "index.js")).href);
    const program = `const { checkRecord } = await import(${sdk}); await checkRecord([{ description: "**Bold**" }]);`;
    const loaded = packagesLoaded("--input-type=module", "--eval", program);
    expect(loaded).toContain("marked");
    expect(loaded.filter((name) => /^(commander|react|ink|conf|cli-progress|hono)/.test(name))).toEqual([]);
  });
});
