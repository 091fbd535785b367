import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { checkRecord } from "../../src/sdk/index.js";
import { takeLongLists } from "../../src/sdk/metadata/read/long-list.js";
import { plain } from "../../src/sdk/metadata/read/tree.js";
import { BASE, fileOf } from "./support.js";

const FILLER = "  - Lee, Ann\n".repeat(500);

test("whatever the quick reader takes, it reads as the YAML library does", () => {
  const value = fc
    .array(
      fc.constantFrom(
        "Lee",
        "Lee",
        "Zoë",
        "007",
        ", ",
        " ",
        ":",
        ": ",
        " #",
        "'",
        '"',
        "\\",
        "}",
        "[",
        "-",
        "null",
        "\t",
        "&",
      ),
      { minLength: 1, maxLength: 3 },
    )
    .map((parts) => parts.join(""));
  const scalar = fc.oneof(
    value,
    value.map((text) => `"${text}"`),
    value.map((text) => `'${text}'`),
  );
  const lead = fc.constantFrom("  - ", "  - name: ", "    orcid: ", "    name: ", "   role: ", "    ", "- ", "  # ");
  const line = fc.oneof(
    fc.tuple(lead, scalar).map((parts) => parts.join("")),
    fc.tuple(scalar, scalar).map(([a, b]) => `  - {name: ${a}, role: ${b}}`),
  );
  let taken = 0;
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 3 }), (lines) => {
      const tail = `${lines.join("\n")}\ntitle: x\n`;
      const list = takeLongLists(`creators:\n${FILLER}${tail}`).lists.get("creators");
      if (!list) return;
      taken++;
      expect(plain(list.slice(499))).toEqual(
        parse(`creators:\n  - Lee, Ann\n${tail}`, { schema: "failsafe" }).creators,
      );
    }),
    { seed: 6, numRuns: 1500 },
  );
  expect(taken).toBeGreaterThan(50);
});

test("problems in and after a list of 10,000 creators have their lines", async () => {
  const creators = Array.from(
    { length: 10_000 },
    (_, i) => `  - name: Lee${i}, Ann\n    orcid: 0000-0002-1825-009${i === 9000 ? 8 : 7}\n`,
  );
  const { record, problems } = await checkRecord([BASE, fileOf(`creators:\n${creators.join("")}date: never`)]);
  expect(record.metadata.creators).toHaveLength(10_000);
  expect(problems.map(({ line, column, code }) => [line, column, code])).toEqual([
    [18_003, 5, "check_digit"],
    [20_002, 1, "date_invalid"],
  ]);
});
