import { expect, test } from "vitest";
import { checkRecord } from "../../src/sdk/deposit/inspect/check-record.js";
import { readRecord } from "../../src/sdk/metadata/read.js";
import { BASE, brief, checkYaml, fileOf } from "./support.js";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

test("problems in and after a list of 3,000 creators have their lines", async () => {
  const creators = times(3000, (i) => `  - name: Lee${i}, Ann\n    orcid: 0000-0002-1825-009${i === 2500 ? 8 : 7}\n`);
  const { record, problems } = await checkRecord([BASE, fileOf(`creators:\n${creators.join("")}date: never`)]);
  expect(record.metadata.creators).toHaveLength(3000);
  expect(problems.map(({ line, column, code }) => [line, column, code])).toEqual([
    [5003, 5, "check_digit"],
    [6002, 1, "date_invalid"],
  ]);
});

test.each([
  ["a YAML list", () => fileOf(`keywords: [${"a,".repeat(1_000_000)}]`)],
  ["a YAML map", () => fileOf(times(200_000, (i) => `k${i}: a\n`).join(""))],
  ["a JSON list", () => fileOf(JSON.stringify({ keywords: times(200_000, () => "a") }), "record.json")],
  ["a program's list", () => ({ keywords: times(200_000, () => "a") })],
])("%s with too many entries is refused", async (_, source) => {
  await expect(readRecord([source()])).rejects.toMatchObject({
    code: "unreadable_record",
    problems: [{ message: expect.stringContaining("25,000 entries") }],
  });
});

test("one text that splits into too many keywords is refused", async () => {
  expect(brief(await checkYaml(`keywords: ${"a,".repeat(100_000)}`))).toEqual([
    "1 error too_many_entries metadata.subjects",
  ]);
});

test("only the first hundred unknown keys are listed", async () => {
  const { problems } = await checkYaml(times(2000, (i) => `k${i}: a\n`).join(""));
  expect(problems).toHaveLength(101);
  expect(problems.at(-1)).toMatchObject({ code: "more_unknown_keys", line: 101 });
});

test.each(["> a\nb\n", " ", "|a\n|a|"])("Markdown of %j over and over is refused for its cost alone", async (text) => {
  const { problems } = await checkRecord([BASE, { description: `*a* ${"|".repeat(99)}${text.repeat(50_000)}b` }]);
  expect(problems).toMatchObject([{ code: "markdown_too_complex" }]);
});

test("Markdown that would take minutes is refused, and a long ordinary text is read", async () => {
  const refused = await checkRecord([BASE, { description: "*a _b [".repeat(30_000) }]);
  expect(refused.problems).toMatchObject([{ code: "markdown_too_complex", severity: "error" }]);
  const description = "- A **bold** item with [a link](https://example.org) and `some_code`.\n".repeat(500);
  const read = await checkRecord([BASE, { description }]);
  expect(read.problems).toEqual([]);
  expect(read.record.metadata.description.match(/<strong>/g)).toHaveLength(500);
});
