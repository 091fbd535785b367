// Lists the texts that each translation lacks, no longer needs or has wrong. Only a wrong text makes it fail.
// Usage: node scripts/translations.js [--prune] [--dir FOLDER] [LOCALE...]
// With locales named, every key is listed. --prune removes the unused texts.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { compareWithEnglish, ENGLISH, LOCALES, prefixOf, readTexts } from "./catalogues.js";

const { values: options, positionals: named } = parseArgs({
  options: { prune: { type: "boolean" }, dir: { type: "string", default: LOCALES } },
  allowPositionals: true,
});

function without(node, prefix, unused) {
  const kept = Object.entries(node).flatMap(([key, value]) => {
    if (typeof value === "string") return unused.includes(prefix + key) ? [] : [[key, value]];
    const inner = without(value, `${prefix}${key}.`, unused);
    return Object.keys(inner).length > 0 ? [[key, inner]] : [];
  });
  return Object.fromEntries(kept);
}

function prune(locale, unused) {
  for (const name of readdirSync(path.join(options.dir, locale))) {
    const file = path.join(options.dir, locale, name);
    const kept = without(JSON.parse(readFileSync(file, "utf8")), prefixOf(name), unused);
    writeFileSync(file, `${JSON.stringify(kept, null, 2)}\n`);
  }
}

const translations = readdirSync(options.dir).filter((locale) => locale !== ENGLISH);
const unknown = named.filter((locale) => !translations.includes(locale));
if (unknown.length > 0) {
  console.error(`There is no translation ${unknown.join(", ")}. Choose from ${translations.join(", ")}.`);
  process.exit(2);
}

const english = readTexts(ENGLISH, options.dir);
for (const locale of named.length > 0 ? named : translations) {
  const { missing, unused, faults } = compareWithEnglish(locale, options.dir);
  if (options.prune && unused.length > 0) prune(locale, unused);
  const unusedLabel = options.prune ? "removed" : "unused";
  console.log(`${locale}: ${missing.length} missing, ${unused.length} ${unusedLabel}, ${faults.length} wrong`);
  if (named.length > 0) {
    for (const key of missing) console.log(`  missing ${key}: ${english.get(key) ?? english.get(`${key}_other`)}`);
    for (const key of unused) console.log(`  ${unusedLabel} ${key}`);
  }
  for (const fault of faults) console.log(`  wrong: ${fault}`);
  if (faults.length > 0) process.exitCode = 1;
}
