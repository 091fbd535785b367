import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { errorsPage } from "../../scripts/errors-page.js";
import { exitCodeOf } from "../../src/cli/output/report.js";
import * as sdk from "../../src/index.js";
import { ERROR_CODES } from "../../src/sdk/codes/registry.js";
import { PROJECT } from "../support/built.js";
import { formattedMarkdown } from "../support/markdown.js";

/** Each source file under `dir` with its text, comments left out. */
function sources(dir) {
  const root = path.join(PROJECT, dir);
  const files = readdirSync(root, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  const codeOf = (file) => readFileSync(path.join(root, file), "utf8").replace(/^\s*(\/\/|\/?\*).*/gm, "");
  return files.map((file) => ({ file, text: codeOf(file) }));
}

test("docs/errors.md agrees with the registry; `npm run docs` writes it", async () => {
  const classes = { ...sdk };
  const page = errorsPage(ERROR_CODES, (className) => exitCodeOf(new classes[className]("any", "Any.")));
  await expect(formattedMarkdown(page)).toMatchFileSnapshot(path.join(PROJECT, "docs", "errors.md"));
});

test("each code is listed under the class that throws it", () => {
  const thrown = sources("src").flatMap(({ text }) => [...text.matchAll(/new (\w+Error)\(\s*"(\w+)",/g)]);
  expect(thrown.length).toBeGreaterThan(200);
  const misplaced = thrown.filter(([, className, code]) => ERROR_CODES[className] && !ERROR_CODES[className][code]);
  expect(misplaced.map(([, className, code]) => `${className} ${code}`)).toEqual([]);
});

test("what the SDK says to a program names no flag and no shell command", () => {
  const saying = /["'`][^"'`\n]*(?:(?<![\w-])--[a-z][a-z-]+|\\?`repo [a-z]+).*/g;
  // Git is run with flags of its own, and a record file's comments are read by a person at the command line.
  const isExempt = ({ file }) => /\bgit\b|new-file|template|release.(tags|snapshot)/.test(file);
  const found = sources("src/sdk")
    .filter((source) => !isExempt(source))
    .flatMap(({ file, text }) =>
      (text.replace(/`git [^`]*`/g, "").match(saying) ?? []).map((line) => `${file}: ${line}`),
    );
  expect(found).toEqual([]);
});
