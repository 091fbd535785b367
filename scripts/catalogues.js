// Reads the terminal UI's catalogues and compares them with the English one, for translations.js and the tests.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const LOCALES = fileURLToPath(new URL("../src/tui/locales", import.meta.url));
export const ENGLISH = "en_US";
const PLURAL_ENDING = /_(zero|one|two|few|many|other)$/;

/** A key without its plural ending. */
export const stemOf = (key) => key.replace(PLURAL_ENDING, "");

export const placeholdersOf = (text) => [...new Set(text.match(/\{\{.*?\}\}/g))].sort();

/** What the code writes before the keys of one file. */
export const prefixOf = (file) => (file === "common.json" ? "" : `${path.basename(file, ".json")}:`);

function flatten(node, prefix) {
  return Object.entries(node).flatMap(([key, value]) =>
    typeof value === "string" ? [[prefix + key, value]] : flatten(value, `${prefix}${key}.`),
  );
}

/** Every text in a locale's folder, under the key that the code uses. */
export function readTexts(locale, root = LOCALES) {
  const folder = path.join(root, locale);
  const read = (file) => flatten(JSON.parse(readFileSync(path.join(folder, file), "utf8")), prefixOf(file));
  return new Map(readdirSync(folder).flatMap(read));
}

function placeholderFault(key, text, original, plurals) {
  // A plural form that stands for a single number may spell it out, as in "one file" or the Arabic dual.
  const form = PLURAL_ENDING.exec(key)?.[1];
  const numbers = Array.from({ length: 200 }, (_, number) => number).filter(
    (number) => plurals.select(number) === form,
  );
  const maySpellCount = numbers.length > 0 && numbers.every((number) => number <= 2);
  const needed = (of) => placeholdersOf(of).filter((name) => !(maySpellCount && name === "{{count, number}}"));
  if (needed(text).join() === needed(original).join()) return undefined;
  return `${key} must have the placeholders ${placeholdersOf(original).join(" ") || "of the English text: none"}`;
}

/**
 * Compares one locale with English. `missing` texts are shown in English and `unused` ones are never shown, so neither
 * does harm. `faults` would show something wrong.
 */
export function compareWithEnglish(locale, root = LOCALES) {
  const [english, texts] = [readTexts(ENGLISH, root), readTexts(locale, root)];
  const [language, region] = locale.split("_");
  const plurals = new Intl.PluralRules(language);
  const forms = plurals.resolvedOptions().pluralCategories;
  const stems = new Set([...english.keys()].map(stemOf));
  const keysByStem = new Map();
  for (const key of texts.keys()) keysByStem.set(stemOf(key), [...(keysByStem.get(stemOf(key)) ?? []), key]);
  const faults = [];
  for (const [stem, keys] of keysByStem) {
    if (!stems.has(stem)) continue;
    const wanted = english.has(stem) ? [stem] : forms.map((form) => `${stem}_${form}`);
    if (keys.toSorted().join() !== wanted.toSorted().join())
      faults.push(`${stem} must be given as ${wanted.join(", ")}`);
    for (const key of keys) {
      const text = texts.get(key);
      if (!text.trim()) faults.push(`${key} is empty`);
      if (/\p{Bidi_Control}/u.test(text)) faults.push(`${key} holds a direction mark`);
      faults.push(placeholderFault(key, text, english.get(stem) ?? english.get(`${stem}_other`), plurals));
    }
  }
  // A region's folder holds only what differs from its language's folder, where there is one.
  const isRegional = region !== undefined && readdirSync(root).includes(language);
  return {
    missing: isRegional ? [] : [...stems].filter((stem) => !keysByStem.has(stem)),
    unused: [...texts.keys()].filter((key) => !stems.has(stemOf(key))),
    faults: faults.filter(Boolean),
  };
}
