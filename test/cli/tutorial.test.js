import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { PROJECT } from "../support/built.js";
import { repo } from "../support/cli.js";
import { folder } from "../support/folder.js";
import { outsideServices } from "../support/outside-services.js";

const page = readFileSync(path.join(PROJECT, "docs", "tutorial.md"), "utf8");
const blocks = (language) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, text]) => text);
const linesOf = (text) =>
  text
    .replace(/\b[a-z\d]{5}-[a-z\d]{5}\b/g, "ID")
    .replace(/^\+ date: \d{4}-\d\d-\d\d$/m, "+ date: TODAY")
    .split("\n")
    .sort();

async function expectAsShown(block, options) {
  const [command, ...shown] = block.split("\n");
  const args = command.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ""));
  const { code, stderr, stdout } = await repo(args.slice(2), options);
  // A terminal shows the two streams mixed, so the lines are compared whatever their order.
  expect([code, linesOf(stderr + stdout)]).toEqual([0, linesOf(shown.join("\n"))]);
}

test("the tutorial's commands print what the tutorial shows", async () => {
  const cwd = folder({ "data/readings.csv": blocks("csv")[0], "record.yaml": blocks("yaml")[0] });
  expect(blocks("console")).toHaveLength(7);
  for (const block of blocks("console").slice(0, 5)) await expectAsShown(block, { cwd });
});

test("so do those that fill in a record from a paper", async () => {
  const cwd = folder({ "data/readings.csv": blocks("csv")[0] });
  const { env } = await outsideServices();
  for (const block of blocks("console").slice(5)) await expectAsShown(block, { cwd, env });
});
