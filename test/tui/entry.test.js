import { expect, test } from "vitest";
import { repo } from "../support/cli.js";

const server = { url: "http://127.0.0.1:9", token: "unused" };

test.each([
  [["edit", "--new"], "repo deposit"],
  [["edit"], "repo ls"],
])("with no terminal, %j names a command that needs none", async (args, instead) => {
  const { code, stdout, stderr } = await repo(args, { server });
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain("no terminal");
  expect(stderr).toContain(instead);
});

test("a terminal that cannot draw counts as none", async () => {
  const { code, stderr } = await repo([], { server, tty: true, env: { TERM: "dumb" } });
  expect(code).toBe(2);
  expect(stderr).toContain("repo ls");
});

test("--json opens no screen, and its error is never translated", async () => {
  const { json } = await repo(["edit", "--new", "--json", "--locale", "de"], { server, tty: true });
  expect(json.error).toMatchObject({ code: "usage", message: "A screen prints no JSON." });
});
