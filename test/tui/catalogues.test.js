import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { REFUSALS, STATUSES } from "../../src/sdk/index.js";
import { loadLocale, t } from "../../src/tui/i18n.js";
import { PROJECT } from "../support/built.js";

const LOCALES = path.join(PROJECT, "src/tui/locales");
const PLURAL = /_(zero|one|two|few|many|other)$/;

function flatten(node, prefix) {
  return Object.entries(node).flatMap(([key, value]) =>
    typeof value === "string" ? [[prefix + key, value]] : flatten(value, `${prefix}${key}.`),
  );
}

/** Every text of a locale's folder, under the key that the code uses. */
function textsOf(locale) {
  const read = (file) => JSON.parse(readFileSync(path.join(LOCALES, locale, file), "utf8"));
  const prefix = (file) => (file === "common.json" ? "" : `${path.basename(file, ".json")}:`);
  return new Map(readdirSync(path.join(LOCALES, locale)).flatMap((file) => flatten(read(file), prefix(file))));
}

function sourceOf(dir) {
  const files = readdirSync(path.join(PROJECT, dir), { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  return files.map((file) => readFileSync(path.join(PROJECT, dir, file), "utf8")).join("\n");
}

const placeholders = (text) => [...new Set(text.match(/\{\{.*?\}\}/g))].sort();
const english = textsOf("en_US");
const stems = [...new Set([...english.keys()].map((key) => key.replace(PLURAL, "")))];
const folders = readdirSync(LOCALES);

describe.each(folders)("the catalogue %s", (locale) => {
  const texts = textsOf(locale);
  const [language, region] = locale.split("_");
  const forms = new Intl.PluralRules(language).resolvedOptions().pluralCategories;

  test("has the English keys, each in the plural forms of its language", () => {
    const wanted = stems.flatMap((stem) => (english.has(stem) ? [stem] : forms.map((form) => `${stem}_${form}`)));
    expect([...texts.keys()].filter((key) => !wanted.includes(key))).toEqual([]);
    // A region's folder may hold only what differs from its language's.
    if (!region || !folders.includes(language)) expect(wanted.filter((key) => !texts.has(key))).toEqual([]);
  });

  test("is what loads for its locale, and for another region of its language", async () => {
    for (const tag of [locale.replace("_", "-"), ...(region ? [] : [`${language}-AQ`])]) {
      await loadLocale(tag);
      for (const [key, text] of texts) if (!text.includes("{{")) expect(t(key), key).toBe(text);
      const form = texts.get(`share.person.added_${new Intl.PluralRules(language).select(5)}`);
      if (form) expect(t("share.person.added", { count: 5 })).toBe(form.replace(/\{\{.*?\}\}/, "5"));
    }
  });

  test("has the English placeholders, and no empty text", () => {
    const differing = [...texts].filter(([key, text]) => {
      const original = english.get(key.replace(PLURAL, "_other")) ?? "";
      // A form for exactly one may spell its number out.
      const spelt = key.endsWith("_one") && new Intl.PluralRules(language).select(21) !== "one";
      const kept = (of) => placeholders(of).filter((name) => !(spelt && name.startsWith("{{count")));
      return !text.trim() || kept(text).join() !== kept(original).join();
    });
    expect(differing).toEqual([]);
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

  test("words every refusal and every status", () => {
    expect(under("refusal").sort()).toEqual(Object.keys(REFUSALS).sort());
    expect(under("status")).toEqual(expect.arrayContaining(Object.keys(STATUSES)));
  });

  test("uses only the values that a refusal carries", () => {
    const names = (text) => placeholders(text).map((placeholder) => /\w+/.exec(placeholder)[0]);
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
