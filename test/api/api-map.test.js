import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createClient } from "../../src/sdk/index.js";
import { repo } from "../support/cli.js";

const page = readFileSync(new URL("../../docs/api-map.md", import.meta.url), "utf8");
const rows = page.split("\n").filter((line) => /^\| `[A-Z]+\b/.test(line));
const named = (column) =>
  new Set(rows.flatMap((row) => [...row.split("|")[column].matchAll(/`(.+?)`/g)].map(([, name]) => name)));

test("every method in the API map exists", () => {
  const client = createClient({ url: "http://127.0.0.1" });
  const isMethod = (name) => typeof name.split(".").reduce((holder, key) => holder?.[key], client) === "function";
  expect(named(2).size).toBeGreaterThan(50);
  expect([...named(2)].filter((name) => !isMethod(name))).toEqual([]);
});

test("every command in the API map exists", async () => {
  expect(named(3).size).toBeGreaterThan(30);
  for (const line of named(3)) {
    expect((await repo([...line.split(" ").slice(1), "--help"])).stdout).toContain(`Usage: ${line} `);
  }
});
