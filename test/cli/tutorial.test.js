import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../support/built.js";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";

const page = readFileSync(path.join(PROJECT, "docs", "tutorial.md"), "utf8");
const blocks = (language) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, text]) => text);
const linesOf = (text) =>
  text
    .replace(/\b[a-z\d]{5}-[a-z\d]{5}\b/g, "ID")
    .replace(/^\+ date: \d{4}-\d\d-\d\d$/m, "+ date: TODAY")
    .split("\n")
    .sort();

test("the tutorial's commands print what the tutorial shows", async () => {
  const cwd = folder({ "data/readings.csv": blocks("csv")[0], "record.yaml": blocks("yaml")[0] });
  expect(blocks("console")).toHaveLength(5);
  for (const block of blocks("console")) {
    const [command, ...shown] = block.split("\n");
    const { code, stderr, stdout } = await repo(command.split(" ").slice(2), { cwd });
    // A terminal shows the two streams mixed, so the lines are compared whatever their order.
    expect([code, linesOf(stderr + stdout)]).toEqual([0, linesOf(shown.join("\n"))]);
  }
});
