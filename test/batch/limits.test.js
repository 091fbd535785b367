import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { builtBin } from "../support/built.js";
import { folder } from "../support/folder.js";

test.skipIf(process.platform === "win32").for([
  ["a device with no end", "/dev/zero", {}, "over 100 MB"],
  ["a heading of five million commas", "t.csv", () => `title${",".repeat(5e6)}x\nTides\n`, "columns"],
  ["fifty million empty lines", "t.csv", () => `title\n${"\n".repeat(5e7)}Tides\n`, "rows"],
])("%s is refused within 200 MB of heap", ([, table, content, reason]) => {
  const cwd = folder(typeof content === "function" ? { [table]: content() } : {});
  const args = ["--max-old-space-size=200", builtBin(), "batch", table, "--url", "http://127.0.0.1:9"];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  expect([status, stderr]).toEqual([2, expect.stringContaining(reason)]);
});
