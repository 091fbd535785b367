import { beforeEach, expect, test } from "vitest";
import { repo } from "../support/cli.js";
import { writeConfig } from "../support/config.js";

async function offered(line) {
  const { code, stdout } = await repo(["completion", "words", "--", ...line.split(" ")]);
  expect(code).toBe(0);
  return stdout.match(/^[^\t]+(?=\t)/gm)?.map((word) => word.trim()) ?? [];
}

beforeEach(() => writeConfig({ profiles: { work: { url: "https://data.example.org" } } }));

test.each([
  ["log", ["login", "logout"]],
  ["help log", ["login", "logout"]],
  ["--url x --json who", ["whoami"]],
  ["profile s", ["show", "set"]],
  ["profile use ", ["zenodo", "zenodo-sandbox", "work"]],
  ["profile use work ", []],
  ["profile add ", []],
  ["profile set work --no-mu", ["--no-multipart"]],
  ["whoami --pr", ["--profile", "--practice"]],
  ["whoami --profile w", ["work"]],
  ["whoami --profile=w", ["--profile=work"]],
  ["whoami --profile = w", ["work"]],
  ["deposit --pu", ["--publish"]],
  ["deposit --transfer mu", ["multipart"]],
  ["deposit --meta ", []],
  ["deposit -- --pu", []],
  ["completion w", []],
])("`repo %s` goes on with %j", async (line, words) => {
  expect(await offered(line)).toEqual(words);
});

test("a damaged config does not break completion", async () => {
  writeConfig("{");
  expect(await offered("whoami --profile ")).toEqual([]);
});
