import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { Context } from "../../src/cli/context.js";
import { forEachRecord } from "../../src/cli/several.js";
import { InputError, NotFoundError } from "../../src/sdk/errors.js";

/** Runs a stand-in command that asks before it changes a record. The record `gone` does not exist. */
async function change(given, { stdin = "", tty = false, json = false, needsYes = false } = {}) {
  const stream = () => Object.assign(new PassThrough({ encoding: "utf8" }), { isTTY: tty });
  const io = {
    stdin: stream(),
    stdout: stream(),
    stderr: stream(),
    env: { NO_COLOR: "1" },
    signal: new AbortController().signal,
  };
  io.stdin[tty ? "write" : "end"](stdin);
  const context = new Context(io, { json });
  const log = [];
  const error = await forEachRecord(context, given, async ({ ref, confirm }) => {
    log.push(`check ${ref}`);
    if (ref === "gone") throw new NotFoundError("not_found", "There is no such record.");
    await confirm("Change it?", { needsYes });
    log.push(`change ${ref}`);
    return { data: { id: ref }, lines: ["Changed.", `id ${ref}`], summary: "changed" };
  }).catch((thrown) => thrown);
  return { log, error, code: context.exitCode, stdout: io.stdout.read() ?? "", stderr: io.stderr.read() ?? "" };
}

test("one record gives its own result, or its own error", async () => {
  expect(await change(["a"])).toMatchObject({ stdout: "Changed.\nid a\n", stderr: "" });
  expect(JSON.parse((await change(["a"], { json: true })).stdout)).toEqual({ id: "a" });
  expect((await change(["gone"])).error).toBeInstanceOf(NotFoundError);
});

test("several are each reported, and a failure does not stop the rest", async () => {
  expect(await change(["a", "gone,b"])).toMatchObject({
    code: 4,
    stdout: "a  changed\nb  changed\n",
    stderr: "error: gone: There is no such record.\n3 records: 2 succeeded, 1 failed.\n",
  });
  expect(JSON.parse((await change(["gone", "a"], { json: true })).stdout)).toMatchObject({
    rows: [
      { input: "gone", error: { code: "not_found" } },
      { input: "a", id: "a" },
    ],
    failed: 1,
  });
});

test("- reads the first column of each line, and takes each record once", async () => {
  const { stdout } = await change("-", { stdin: "\ufeffa\r\n\r\n# to do\r\n b  draft  Tides\r\na\r\n10.1234/x,y" });
  expect(stdout).toBe("a  changed\nb  changed\n10.1234/x,y  changed\n");
  expect(await change("-")).toMatchObject({ code: 0, log: [], stderr: expect.stringContaining("The list is empty") });
  expect((await change("-", { tty: true })).error).toBeInstanceOf(InputError);
});

test("a terminal asks once, after every record is checked and before any is changed", async () => {
  const agreed = await change(["a", "gone", "b"], { tty: true, stdin: "y\n" });
  expect(agreed.log).toEqual(["check a", "check gone", "check b", "change a", "change b"]);
  expect(agreed.stderr.match(/\[y\/N\]/g)).toHaveLength(1);
  const declined = await change(["a", "b"], { tty: true, stdin: "n\n" });
  expect(declined).toMatchObject({ log: ["check a", "check b"], error: { code: "declined" } });
});

test("what needs --yes needs it for a list too", async () => {
  expect(await change(["a", "b"], { needsYes: true })).toMatchObject({
    log: ["check a", "check b"],
    error: { code: "needs_yes" },
  });
});

test("records are worked on side by side, and reported in the order of the list", async () => {
  const stdout = new PassThrough({ encoding: "utf8" });
  const io = { stdout, stderr: new PassThrough(), env: {}, signal: new AbortController().signal };
  let secondHasEnded;
  const second = new Promise((resolve) => {
    secondHasEnded = resolve;
  });
  await forEachRecord(new Context(io, {}), ["a", "b"], async ({ ref }) => {
    if (ref === "a") await second;
    else setImmediate(secondHasEnded);
    return { lines: "done" };
  });
  expect(stdout.read()).toBe("a  done\nb  done\n");
});

test("the token of a secret link is not printed", async () => {
  const { stdout } = await change(["https://repo.example/records/a?token=hush", "b"]);
  expect(stdout).toBe("https://repo.example/records/a  changed\nb  changed\n");
});
