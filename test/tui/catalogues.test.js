import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { compareWithEnglish, LOCALES, placeholdersOf, readTexts, stemOf } from "../../scripts/catalogues.js";
import { REFUSALS } from "../../src/sdk/codes/refusals.js";
import { STATUSES } from "../../src/sdk/rules/status.js";
import { drawable } from "../../src/tui/drawable.js";
import { loadLocale, t } from "../../src/tui/i18n.js";
import { PROJECT } from "../support/built.js";
import { folder } from "../support/folder.js";

function sourceOf(dir) {
  const files = readdirSync(path.join(PROJECT, dir), { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  return files.map((file) => readFileSync(path.join(PROJECT, dir, file), "utf8")).join("\n");
}

const english = readTexts("en_US");
const stems = [...new Set([...english.keys()].map(stemOf))];

describe.each(readdirSync(LOCALES))("the catalogue %s", (locale) => {
  const [language, region] = locale.split("_");
  const compared = compareWithEnglish(locale);

  test("has the English placeholders and the plural forms of its language", () => {
    expect(compared.faults).toEqual([]);
  });

  test("is what loads for its locale and for another region, with English for what it lacks", async () => {
    const texts = new Map(
      [...english].filter(([key]) => compared.missing.includes(key)).concat([...readTexts(locale)]),
    );
    const fixed = [...texts].filter(([key, text]) => key === stemOf(key) && !text.includes("{{"));
    for (const tag of [locale.replace("_", "-"), ...(region ? [] : [`${language}-AQ`])]) {
      await loadLocale(tag);
      expect(fixed.filter(([key, text]) => t(key) !== drawable(text))).toEqual([]);
    }
  });
});

describe("comparing a translation with English", () => {
  const ENGLISH = {
    hello: "Hello {{name}}",
    files_one: "{{count, number}} file",
    files_other: "{{count, number}} files",
  };
  const catalogues = (locale, texts) =>
    folder({ "en_US/common.json": JSON.stringify(ENGLISH), [`${locale}/common.json`]: JSON.stringify(texts) });

  test.each([
    ["de", { hello: "Hallo {{Name}}" }, "hello must have the placeholders {{name}}"],
    ["de", { hello: "Hallo \u200f{{name}}" }, "direction mark"],
    ["de", { files_other: "{{count, number}} Dateien" }, "files must be given as files_one, files_other"],
    ["ja", { files_one: "{{count, number}}", files_other: "{{count, number}}" }, "files must be given as files_other"],
    ["hr", { files_one: "jedna", files_few: "{{count, number}}", files_other: "{{count, number}}" }, "files_one must"],
  ])("in %s, %j is a fault", (locale, texts, fault) => {
    expect(compareWithEnglish(locale, catalogues(locale, texts)).faults).toEqual([expect.stringContaining(fault)]);
  });

  test("the script lists missing and unused texts without failing, and removes the unused on request", () => {
    const dir = catalogues("de", { hello: "Hallo {{name}}", old: { gone: "Weg" } });
    const script = path.join(PROJECT, "scripts/translations.js");
    const run = (...args) => spawnSync(process.execPath, [script, "--dir", dir, ...args], { encoding: "utf8" });
    expect(run("de")).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/missing files: .*\n +unused old\.gone/),
    });
    run("--prune");
    expect(JSON.parse(readFileSync(path.join(dir, "de/common.json"), "utf8"))).toEqual({ hello: "Hallo {{name}}" });
  });
});

describe("the English catalogue", () => {
  test("has no key that no screen uses", () => {
    const source = sourceOf("src/tui");
    const templates = [...source.matchAll(/`((?:editor:)?[a-zA-Z]+\.[\w.]*\$\{[^`]*)`/g)].map(
      ([, template]) =>
        new RegExp(
          `^${template
            .split(/\$\{.*?\}/)
            .map((part) => part.replace(/\W/g, "\\$&"))
            .join(".+")}$`,
        ),
    );
    const used = (key) => source.includes(`"${key}"`) || templates.some((template) => template.test(key));
    expect(stems.filter((key) => !used(key))).toEqual([]);
  });

  const under = (group) => stems.filter((key) => key.startsWith(`${group}.`)).map((key) => key.slice(group.length + 1));

  test("words every status, and no refusal that the SDK does not have", () => {
    expect(Object.keys(REFUSALS)).toEqual(expect.arrayContaining(under("refusal")));
    expect(under("status")).toEqual(expect.arrayContaining(Object.keys(STATUSES)));
  });

  test("uses only the values that a refusal carries", () => {
    const names = (text) => placeholdersOf(text).map((placeholder) => /\w+/.exec(placeholder)[0]);
    for (const [code, { reason, hint }] of Object.entries(REFUSALS)) {
      const carried = names(`${reason} ${hint}`).map((name) => name.replace(/^(days|least)$/, "count"));
      const text = english.get(`refusal.${code}`) ?? english.get(`refusal.${code}_other`) ?? "";
      expect(carried, code).toEqual(expect.arrayContaining(names(text)));
    }
  });

  test("words no error or notice that the SDK does not have", () => {
    const source = sourceOf("src/sdk");
    const families = [...source.matchAll(/code: `(\w+)\$\{/g)].map(([, start]) => start);
    const known = (code) => source.includes(`"${code}"`) || families.some((start) => code.startsWith(start));
    expect([...under("error"), ...under("notice")].filter((code) => !known(code))).toEqual([]);
  });
});
