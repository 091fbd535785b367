import type { Problem } from "../../errors.js";
import { resolveKey } from "../../metadata/read/keys.js";
import { didYouMean, lookUp, nearest, squash } from "../../metadata/values/nearest.js";
import type { Profile } from "../../profile.js";
import type { SheetRow } from "./types.js";

/** A title and some notes may stand above the headings, but no more than this many rows of them. */
export const HEADER_SEARCH_ROWS = 30;

/** One step of a dotted heading. `creators.2.orcid` has two, and the first one has the entry number 2. */
export interface Step {
  key: string;
  isList: boolean;
  /** The key that is meant where a list's entry is given as one text. */
  mainPart?: string;
  entry?: number;
}

export type Meaning =
  | { kind: "key" | "paths" | "note" | "unnamed" }
  | { kind: "field"; steps: Step[] }
  | { kind: "unknown"; reason: string };

export type Column = Meaning & {
  heading: string;
  /** From 1. */
  number: number;
};

/** Headings that people choose for a row's files. */
const MEANT_AS_PATHS = /^(files?|filenames?|folders?|dir|directory|data)$/;

/** Tells what a heading stands for, in any letter case. */
export function meaningOf(heading: string, profile: Profile): Meaning {
  // A data frame saves its row numbers under an empty heading, and calls that "Unnamed: 0" the next time.
  if (heading === "" || /^Unnamed: \d+$/.test(heading)) return { kind: "unnamed" };
  if (heading.startsWith("#")) return { kind: "note" };
  const word = squash(heading);
  const own = lookUp({ key: "key", paths: "paths", path: "paths" } as const, word.replace(/^(paths?)\.\d+$/, "$1"));
  if (own) return { kind: own };
  if (MEANT_AS_PATHS.test(word)) return unknown(heading, "paths");

  const typed = splitHeading(heading);
  const keys = typed.map(({ key }) => key);
  const resolved = resolveKey(keys, profile);
  if ("unknown" in resolved) {
    const { suggestion } = resolved;
    const corrected = suggestion && heading.replace(resolved.unknown, () => suggestion);
    return unknown(heading, word === "id" ? "record" : (corrected ?? nearest(heading, ["paths", "key"])));
  }
  const steps = resolved.steps.map((step, index) => ({ ...step, entry: typed[index]?.entry }));
  const numbered = steps.find(({ key, entry, isList }) => entry !== undefined && !isList && !key.includes(":"));
  if (numbered) {
    return { kind: "unknown", reason: `"${heading}" has a number, but a record has only one ${numbered.key}.` };
  }
  return { kind: "field", steps };
}

function unknown(heading: string, suggestion: string | undefined): Meaning {
  const advice = didYouMean(suggestion) || " To keep a column for your own notes, start its heading with #.";
  return { kind: "unknown", reason: `"${heading}" is not a column that a table can have.${advice}` };
}

function splitHeading(heading: string): { key: string; entry?: number }[] {
  // The name of a person or a group can hold dots, or be a number.
  const sharedWith = /^(share)\.(people|groups)\.(.+)$/i.exec(heading);
  if (sharedWith) return sharedWith.slice(1).map((key) => ({ key }));
  const steps: { key: string; entry?: number }[] = [];
  for (const part of heading.replace(/\[(\d+)\]/g, ".$1").split(".")) {
    const last = steps.at(-1);
    if (last && last.entry === undefined && /^\s*\d+\s*$/.test(part)) last.entry = Number(part);
    else steps.push({ key: part.trim() });
  }
  return steps;
}

export function countHeadings({ cells }: SheetRow, profile: Profile): number {
  const isKnown = (text: string) => text.length < 200 && /^(key|paths|field)$/.test(meaningOf(text, profile).kind);
  return cells.filter(({ text }) => isKnown(text)).length;
}

/** The row of headings: of the first rows, the one with the most that we know. Failing that, the first of the widest. */
export function findHeader(rows: readonly SheetRow[], profile: Profile): SheetRow | undefined {
  const top = rows.slice(0, HEADER_SEARCH_ROWS);
  const known = top.map((row) => countHeadings(row, profile));
  const scores = known.some(Boolean) ? known : top.map(({ cells }) => cells.filter(({ text }) => text).length);
  return top[scores.indexOf(Math.max(...scores))];
}

/** The columns that a row of headings names, and what is wrong with them. */
export function readHeader(header: SheetRow, file: string, profile: Profile) {
  const columns = header.cells.map(
    ({ text }, index): Column => ({ ...meaningOf(text, profile), heading: text, number: index + 1 }),
  );
  const problems: Problem[] = [];
  const report = ({ heading, number }: Column, message: string) =>
    problems.push({ field: heading, message, severity: "error", file, line: header.number, column: number });
  const firstWithMeaning = new Map<string, Column>();
  for (const column of columns) {
    if (column.kind === "unknown") report(column, column.reason);
    if (column.kind !== "field" && column.kind !== "key") continue;
    const meaning = column.kind === "field" ? JSON.stringify(column.steps) : column.kind;
    const first = firstWithMeaning.get(meaning);
    if (first)
      report(
        column,
        `This means the same as "${first.heading}" in column ${columnLetter(first.number)}. Keep one of the two.`,
      );
    else firstWithMeaning.set(meaning, column);
  }
  return { columns, problems };
}

/** A column's name in a spreadsheet: A for 1, and AA for 27. */
export function columnLetter(number: number): string {
  if (number <= 0) return "";
  return columnLetter(Math.floor((number - 1) / 26)) + String.fromCharCode(65 + ((number - 1) % 26));
}
