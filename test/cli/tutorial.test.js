import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../support/built.js";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";

const page = readFileSync(path.join(PROJECT, "docs", "tutorial.md"), "utf8");
const blocks = (language) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, text]) => text);
const withoutIds = (text) => text.replace(/\b[a-z\d]{5}-[a-z\d]{5}\b/g, "ID");

test("the tutorial's commands print what the tutorial shows", async () => {
  const cwd = folder({ "data/readings.csv": blocks("csv")[0], "record.yaml": blocks("yaml")[0] });
  expect(blocks("console")).toHaveLength(5);
  for (const block of blocks("console")) {
    const [command, ...shown] = block.split("\n");
    const { code, stderr, stdout } = await repo(command.split(" ").slice(2), { cwd });
    expect([code, withoutIds(stderr + stdout)]).toEqual([0, withoutIds(shown.join("\n"))]);
  }
});
