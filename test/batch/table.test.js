import path from "node:path";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import writeXlsx from "write-excel-file/node";
import { parse as parseYaml } from "yaml";
import { fromCsvCell, toCsv } from "../../src/sdk/batch/csv.js";
import { readTable } from "../../src/sdk/batch/table/read-table.js";
import { batchTemplate } from "../../src/sdk/batch/template.js";
import { readRecord } from "../../src/sdk/metadata/read.js";
import { STOCK_PROFILE } from "../../src/sdk/profile.js";
import { folder } from "../support/folder.js";

/** Each row with the metadata that it stands for, and the messages of its problems. */
async function read(table, options) {
  const { rows } = await readTable({ table, ...options }, { profile: STOCK_PROFILE, columns: options?.columns });
  const described = [];
  for (const { number, key, paths, source, problems } of rows) {
    const input = await readRecord([source]);
    const messages = [...problems, ...input.problems].map(({ message }) => message);
    described.push({ number, key, paths, ...input.patch, share: input.share, messages });
  }
  return described;
}

const saved = (content, name = "records.csv") => path.join(folder({ [name]: content }), name);
const readRow = async (cells) => (await read(saved(await toCsv([Object.keys(cells), Object.values(cells)]))))[0];
const names = ({ metadata }) => metadata.creators.map(({ person_or_org: who }) => who.family_name ?? who.name);

describe("a table as people save it", () => {
  const CLEAN = 'key,paths,title,creators,version\n007,a/b,Größe – “5 €”,"Müller, Anna; Doe, Jane",1.10\n';
  const SEMICOLONS = 'key;paths;title;creators;version\r\n007;a\\b\\;Größe – “5 €”;"Müller, Anna; Doe, Jane";1.10\r\n';
  const TABS = "key\tpaths\ttitle\tcreators\tversion\r\n007\t./a/b\tGröße – “5 €”\tMüller, Anna; Doe, Jane\t1.10\r\n";
  const WINDOWS_1252 = { "–": "\x96", "“": "\x93", "”": "\x94", "€": "\x80" };

  test.for([
    ["clean", CLEAN, 2],
    ["with a byte-order mark", `\ufeff${CLEAN}`, 2],
    ["with semicolons and backslashes", SEMICOLONS, 2],
    [
      "in Windows-1252",
      Buffer.from(
        SEMICOLONS.replace(/[–“”€]/g, (c) => WINDOWS_1252[c]),
        "latin1",
      ),
      2,
    ],
    ["as Excel's Unicode text", Buffer.from(`\ufeff${TABS}`, "utf16le"), 2],
    ["with a title, notes and empty rows", `Title;;;;\r\nAs of May, 2024;;;;\r\n;;;;\r\n${SEMICOLONS};;;;\r\n\r\n`, 5],
    ["with a sep= line", `sep=;\r\n${SEMICOLONS}`, 3],
    ["with other headings", CLEAN.replace(/.*/, " KEY ,Path,TITLE,Authors,Version"), 2],
    ["with spaces after the commas", CLEAN.replace(/,(?! )/g, ", "), 2],
    ["from a data frame", `,${CLEAN.replace("\n", "\n0,")}`, 2],
    ["with a column of notes", CLEAN.replace("\n", ",# notes\n").replace("1.10", "1.10,ask Anna"), 2],
    ["with its headings repeated", `${CLEAN}${CLEAN.split("\n")[0]}\n`, 2],
  ])("%s", async ([, content, number]) => {
    const rows = await read(saved(content));
    const metadata = { title: "Größe – “5 €”", version: "1.10" };
    expect(rows).toMatchObject([{ number, key: "007", paths: ["a/b"], metadata, messages: [] }]);
    expect(names(rows[0])).toEqual(["Müller", "Doe"]);
  });

  test.for([
    ["records.yaml", "- {key: 007, paths: [a, b], title: Tides, version: 1.10}\n"],
    ["records.json", '[{"key": "007", "paths": "a; b", "title": "Tides", "version": 1.10}]'],
  ])("as a list in %s", async ([name, content]) => {
    const metadata = { title: "Tides", version: "1.10" };
    expect(await read(saved(content, name))).toMatchObject([{ number: 1, key: "007", paths: ["a", "b"], metadata }]);
  });

  test("as folders, named one by one or by the folder that holds them", async () => {
    const dir = folder({ "a/record.yaml": "title: First", "b/record.yaml": "title: Second", "batch.results.csv": "" });
    const rows = [
      { paths: ["a"], metadata: { title: "First" } },
      { paths: ["b"], metadata: { title: "Second" } },
    ];
    expect(await read(dir)).toMatchObject(rows);
    expect(await read(["a", "b", "batch.results.csv"].map((name) => path.join(dir, name)))).toMatchObject(rows);
  });

  test("the template can be read as it stands", async () => {
    const [row] = await read(saved(await batchTemplate()));
    expect(row.messages).toEqual([]);
    expect(row.metadata.creators).toMatchObject([
      {
        person_or_org: { identifiers: [{ identifier: "0000-0002-1825-0097" }] },
        affiliations: [{ name: "Brown University" }],
      },
      { person_or_org: { type: "organizational", name: "Coastal Observatory" } },
    ]);
  });
});

describe("other people's tables", () => {
  const TALKS =
    'pdf,title,authors,affiliations,pages,dwc:genus,room\np1.pdf,A talk,"Lee, Ann; Pugh, Bo",;Lake Institute,1-8,Myotis,B2\n';

  test("the error gives a mapping that keeps each column's data, and with it the table is read as it is", async () => {
    const file = saved(TALKS);
    const { hint } = await read(file).catch((error) => error);
    const { columns } = parseYaml(hint.slice(hint.indexOf("columns:")));
    expect(columns).toEqual({
      pdf: "paths",
      affiliations: "creators.affiliation",
      pages: "imprint.pages",
      "dwc:genus": "custom_fields.dwc:genus",
      room: "#",
    });
    const [row] = await read(file, { columns });
    expect(row).toMatchObject({
      paths: ["p1.pdf"],
      custom_fields: { "imprint:imprint": { pages: "1-8" }, "dwc:genus": "Myotis" },
      messages: [],
    });
    expect(row.metadata.creators.map(({ affiliations }) => affiliations)).toEqual([
      undefined,
      [{ name: "Lake Institute" }],
    ]);
  });

  test("an empty line holds the place of a missing value", async () => {
    const { metadata } = await readRow({
      creators: "Lee, Ann\nPugh, Bo\nKim, Jo",
      "creators.affiliation": "\nLake Institute\n",
    });
    expect(metadata.creators.map(({ affiliations }) => affiliations?.[0].name)).toEqual([
      undefined,
      "Lake Institute",
      undefined,
    ]);
  });

  test("rows with one key are one record, unless they contradict each other", async () => {
    const rows = await read(saved("key,path,title\na,1.csv,Tides\nb,3.csv,Waves\na,2.csv,\nb,4.csv,Winds\n"));
    expect(rows.map(({ key, paths }) => [key, ...paths].join())).toEqual(["a,1.csv,2.csv", "b,3.csv", "b,4.csv"]);
  });

  test("a block of Markdown is refused", async () => {
    await expect(read(saved("```csv\ntitle\nTides\n```\n"))).rejects.toMatchObject({ code: "unreadable_table" });
  });
});

describe("a workbook", () => {
  async function workbook(sheets) {
    const data = Object.entries(sheets).map(([sheet, rows]) => ({ sheet, data: rows }));
    return saved(await writeXlsx(data).toBuffer(), "records.xlsx");
  }
  const day = (format) => ({ value: new Date("2024-03-04"), type: Date, format });
  const number = (value, format) => ({ value, type: Number, format });

  test("gives dates and numbers as the spreadsheet shows them", async () => {
    const file = await workbook({
      "Read me": [["Title"], ["Fill in the next sheet."]],
      Records: [
        ["key", "title", "date", "version"],
        [number(7, "000"), "Day", day("dd/mm/yyyy"), number(1.1, "0.00")],
        [],
        [8, "Month", day("mmm-yy"), "1.10"],
        [9, "Year", 2024, 2],
      ],
    });
    expect(await read(file)).toMatchObject([
      { number: 2, key: "007", metadata: { publication_date: "2024-03-04", version: "1.10" }, messages: [] },
      { number: 4, key: "8", metadata: { publication_date: "2024-03", version: "1.10" }, messages: [] },
      { number: 5, key: "9", metadata: { publication_date: "2024", version: "2" }, messages: [] },
    ]);
  });

  /** A workbook as another program would have saved it. */
  async function rewritten(rows, changes) {
    const parts = unzipSync(await writeXlsx(rows).toBuffer());
    for (const [name, change] of Object.entries(changes)) parts[name] = strToU8(change(strFromU8(parts[name])));
    return saved(zipSync(parts), "records.xlsx");
  }
  const withDate = (cell) => [
    ["title", "date"],
    ["A", cell],
  ];

  test.each(["1", "true"])("counts days from 1904 where date1904 is %s", async (flag) => {
    const from1904 = (xml) =>
      xml.replace(/<workbookPr[^>]*>/, "").replace("<sheets>", `<workbookPr date1904="${flag}"/><sheets>`);
    const [row] = await read(await rewritten(withDate(day("yyyy-mm-dd")), { "xl/workbook.xml": from1904 }));
    expect(row.metadata.publication_date).toBe("2028-03-05");
  });

  test.each([[55, "2024-03"], [14, "2024-03-04"], [18], [21], [45], [47], [56]])(
    "reads the built-in format %i as it shows",
    async (id, date) => {
      const builtIn = (xml) => xml.replace(/(<xf [^>]*numFmtId=")[1-9]\d\d/, `$1${id}`);
      const [row] = await read(await rewritten(withDate(day("yyyy-mm-dd")), { "xl/styles.xml": builtIn }));
      expect([row.metadata.publication_date, row.messages.length]).toEqual([date, date ? 0 : 1]);
    },
  );

  test("does not take the year 2024 for a day of 1905", async () => {
    const [row] = await read(await workbook({ Records: withDate(number(2024, "yyyy-mm-dd")) }));
    expect([row.metadata.publication_date, row.messages]).toEqual([
      undefined,
      [expect.stringContaining("the year 2024")],
    ]);
  });

  test("stops at a hidden row, and at a value far outside the table", async () => {
    const withRow = (change) => rewritten(withDate("2024"), { "xl/worksheets/sheet1.xml": change });
    await expect(
      read(await withRow((xml) => xml.replace('<row r="2"', '<row r="2" hidden="1"'))),
    ).rejects.toMatchObject({ code: "hidden_rows" });
    await expect(read(await withRow((xml) => xml.replace('r="B2"', 'r="XFD2"')))).rejects.toMatchObject({
      code: "file_too_large",
    });
  });

  test("tells where the spreadsheet may have changed what was typed", async () => {
    const file = await workbook({
      Records: [
        ["title", "version"],
        ["A", day("dd. mmm")],
        ["B", 1.1],
      ],
    });
    const [asDate, asNumber] = await read(file);
    expect(asDate.messages).toEqual([expect.stringContaining("takes 1.10 for a date")]);
    expect(asNumber.messages).toEqual([expect.stringContaining("1.10 would have become 1.1")]);
  });

  test("gives a merged cell to each of its rows", async () => {
    const file = await workbook({
      Records: [
        ["title", "access"],
        ["A", { value: "restricted", rowSpan: 2 }],
        ["B", null],
      ],
    });
    expect((await read(file)).map(({ access }) => access.files)).toEqual(["restricted", "restricted"]);
  });

  test("with two tables needs one to be chosen", async () => {
    const sheet = (title) => [
      ["key", "title"],
      [1, title],
    ];
    const file = await workbook({ 2023: sheet("Old"), 2024: sheet("New") });
    await expect(read(file)).rejects.toMatchObject({ code: "several_sheets" });
    expect(await read(file, { sheet: "2024" })).toMatchObject([{ metadata: { title: "New" } }]);
  });
});

describe("columns", () => {
  test("numbered ones add to the people of one cell, and gaps close up", async () => {
    const row = await readRow({
      creators: "Carberry, Josiah\nMüller, Anna",
      "creators.2.affiliation": "Kiel University; GEOMAR",
      "Creators.10.Name": "Last, Lee",
      "creators.4.organization": "Coastal Observatory",
      "creators.3.name": "",
    });
    expect(names(row)).toEqual(["Carberry", "Müller", "Coastal Observatory", "Last"]);
    expect(row.metadata.creators[1].affiliations).toEqual([{ name: "Kiel University" }, { name: "GEOMAR" }]);
  });

  test("those without a number run side by side", async () => {
    const { metadata } = await readRow({
      creators: "Müller, Anna; Carberry, Josiah",
      "creators.orcid": "; 0000-0002-1825-0097",
      "related.id": "10.1234/a; 10.1234/b",
      "related.relation": "cites",
    });
    expect(metadata.creators.map(({ person_or_org }) => person_or_org.identifiers?.length)).toEqual([undefined, 1]);
    expect(metadata.related_identifiers).toMatchObject([
      { identifier: "10.1234/a", relation_type: { id: "cites" } },
      { identifier: "10.1234/b", relation_type: { id: "cites" } },
    ]);
  });

  test("only a list is split", async () => {
    const row = await readRow({
      title: "Tides; a study",
      keywords: "Washington, D.C.; rivers",
      languages: "['en', 'de']",
      "journal.volume": "3",
      "share.people.jane.doe@example.org": "edit",
      version: "null",
    });
    expect(row).toMatchObject({
      metadata: {
        title: "Tides; a study",
        subjects: [{ subject: "Washington, D.C." }, { subject: "rivers" }],
        languages: [{ id: "eng" }, { id: "deu" }],
        version: null,
      },
      custom_fields: { "journal:journal": { volume: "3" } },
      share: { people: { "jane.doe@example.org": "edit" } },
    });
  });

  test.for([
    [{ creators: "A, B; C, D", "creators.orcid": "0000-0002-1825-0097" }, "1 for the 2 entries of creators"],
    [{ creators: "A, B", "creators.1.name": "C, D" }, "already gives this"],
    [{ title: "#N/A" }, "formula failed"],
    [{ title: "Tides", "funding.award": "1,01E+08" }, "shortened a long number"],
    [{ title: "Tides", "": "a study" }, "no heading"],
  ])("%o is refused", async ([cells, message]) => {
    expect((await readRow(cells)).messages).toContainEqual(expect.stringContaining(message));
  });

  test.for([
    ["titel", 'Did you mean "title"?'],
    ["creators.1.orcdi", 'Did you mean "creators.1.orcid"?'],
    ["files", 'Did you mean "paths"?'],
    ["Keyword", 'the same as "keywords" in column A'],
    ["title.2", "only one title"],
    ["__proto__", "is not a column"],
  ])("the heading %s is refused, even over empty cells", async ([heading, message]) => {
    const problems = [{ line: 1, column: 2, message: expect.stringContaining(message) }];
    await expect(readRow({ keywords: "tides", [heading]: "" })).rejects.toMatchObject({
      code: "bad_columns",
      problems,
    });
  });
});

test.for([
  ["an empty file", "", "empty_table", /no rows/],
  ["headings alone", "title,paths\n", "empty_table", /no rows/],
  ["an open quotation", 'title,paths\nA,a\n"B,b\n', "unreadable_table", /row 3 is never closed/],
  ["a cut-off workbook", Buffer.from("PK\x03\x04 and no more"), "unreadable_table", /damaged/],
  ["an old workbook", Buffer.from("d0cf11e0a1b11ae1", "hex"), "unreadable_table", /old format/],
  ["10,001 rows", `title\n${"Tides\n".repeat(10_001)}`, "too_many_rows", /10,000/],
])("%s is refused", async ([, content, code, message]) => {
  await expect(read(saved(content))).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

test("no text becomes a formula in the CSV that we write, and all of it can be read back", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."=+-@＝' \t\n\",;a1"), minLength: 1 });
  const property = fc.asyncProperty(text, async (written) => {
    const [[, cell]] = parse(await toCsv([["id", written]]));
    expect(cell).not.toMatch(/^\s*[=+\-@＝]/);
    expect(fromCsvCell(cell)).toBe(written);
  });
  await fc.assert(property, { seed: 16 });
});
