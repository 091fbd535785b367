import { execFileSync } from "node:child_process";
import path from "node:path";
import { PROJECT } from "./built.js";

/** A generated page of the manual, laid out as the formatter would lay it out. */
export function formattedMarkdown(page) {
  const biome = path.join(PROJECT, "node_modules", "@biomejs", "biome", "bin", "biome");
  const flags = ["format", "--stdin-file-path=docs/page.md"];
  return execFileSync(process.execPath, [biome, ...flags], { cwd: PROJECT, input: page, encoding: "utf8" });
}
