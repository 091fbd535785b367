import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { repo } from "../support/cli.js";
import { methodsOf } from "../support/methods.js";

const page = readFileSync(new URL("../../docs/api-map.md", import.meta.url), "utf8");

/** Every name in backticks in the columns with this heading. */
function namesUnder(heading) {
  const tables = page.split("\n\n").filter((block) => block.startsWith("|"));
  const cells = tables.flatMap((table) => {
    const [headings, , ...rows] = table
      .trim()
      .split("\n")
      .map((line) => line.split("|").map((cell) => cell.trim()));
    return headings.includes(heading) ? rows.map((row) => row[headings.indexOf(heading)]) : [];
  });
  return [...new Set(cells.flatMap((cell) => [...cell.matchAll(/`(.+?)`/g)].map(([, name]) => name)))].sort();
}

test("the API map names every method of the client, and no other", () => {
  expect(namesUnder("SDK")).toEqual(
    methodsOf(createClient({ url: "http://127.0.0.1" }))
      .map(([name]) => name)
      .sort(),
  );
});

test("every command in the API map exists", async () => {
  expect(namesUnder("Command").length).toBeGreaterThan(30);
  for (const line of namesUnder("Command")) {
    expect((await repo([...line.split(" ").slice(1), "--help"])).stdout).toContain(`Usage: ${line} `);
  }
});
