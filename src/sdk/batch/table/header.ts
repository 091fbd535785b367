import path from "node:path";
import type { Problem } from "../../errors.js";
import { resolveKey } from "../../metadata/read/keys.js";
import { didYouMean, lookUp, nearest, squash } from "../../metadata/values/nearest.js";
import { likelyHeading } from "./suggest-columns.js";
import type { HeadingRules, SheetRow } from "./types.js";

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
  | { kind: "key" | "paths" | "pulled" | "note" | "unnamed" }
  | { kind: "field"; steps: Step[] }
  | { kind: "unknown"; reason?: string; suggestion?: string };

export type Column = Meaning & {
  heading: string;
  /** From 1. */
  number: number;
};

/** Tells what a heading stands for, in any letter case. */
export function meaningOf(own: string, { profile, columns = {} }: HeadingRules): Meaning {
  const heading = Object.entries(columns).find(([name]) => name.trim().toLowerCase() === own.toLowerCase())?.[1] ?? own;
  // A data frame saves its row numbers under an empty heading, and calls that "Unnamed: 0" the next time.
  if (heading === "" || /^Unnamed: \d+$/.test(heading)) return { kind: "unnamed" };
  if (heading.startsWith("#")) return { kind: "note" };
  const word = squash(heading);
  const kind = lookUp(
    { key: "key", pulled: "pulled", paths: "paths", path: "paths" } as const,
    word.replace(/^(paths?)\.\d+$/, "$1"),
  );
  if (kind) return { kind };
  // The record file has `files` too, for settings that a column of file names does not mean.
  if (/^files?$/.test(word)) return { kind: "unknown" };

  const typed = splitHeading(heading);
  const keys = typed.map(({ key }) => key);
  const resolved = resolveKey(keys, profile);
  if ("unknown" in resolved) {
    const { suggestion } = resolved;
    const corrected = suggestion && heading.replace(resolved.unknown, () => suggestion);
    const reason =
      heading === own ? undefined : `"${own}" is mapped to "${heading}", which is not a column that a table can have.`;
    return { kind: "unknown", reason, suggestion: corrected ?? nearest(heading, ["paths", "key"]) };
  }
  const steps = resolved.steps.map((step, index) => ({ ...step, entry: typed[index]?.entry }));
  const numbered = steps.find(({ key, entry, isList }) => entry !== undefined && !isList && !key.includes(":"));
  if (numbered) {
    return { kind: "unknown", reason: `"${heading}" has a number, but a record has only one ${numbered.key}.` };
  }
  return { kind: "field", steps };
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

export function countHeadings({ cells }: SheetRow, rules: HeadingRules): number {
  const isKnown = (text: string) => text.length < 200 && /^(key|paths|field)$/.test(meaningOf(text, rules).kind);
  return cells.filter(({ text }) => isKnown(text)).length;
}

/** The row of headings: of the first rows, the one with the most that we know. Failing that, the first of the widest. */
export function findHeader(rows: readonly SheetRow[], rules: HeadingRules): SheetRow | undefined {
  const top = rows.slice(0, HEADER_SEARCH_ROWS);
  const known = top.map((row) => countHeadings(row, rules));
  const scores = known.some(Boolean) ? known : top.map(({ cells }) => cells.filter(({ text }) => text).length);
  return top[scores.indexOf(Math.max(...scores))];
}

/** The columns that a row of headings names, and what is wrong with them. */
export function readHeader(header: SheetRow, below: readonly SheetRow[], file: string, rules: HeadingRules) {
  const columns = header.cells.map(
    ({ text }, index): Column => ({ ...meaningOf(text, rules), heading: text, number: index + 1 }),
  );
  const problems: Problem[] = [];
  const report = ({ heading, number }: Column, message: string) =>
    problems.push({ field: heading, message, severity: "error", file, line: header.number, column: number });
  /** What the unknown headings probably stand for. */
  const mapping: Record<string, string> = {};
  const firstWithMeaning = new Map<string, Column>();
  for (const column of columns) {
    if (column.kind === "unknown") {
      const { heading, number, reason = `"${heading}" is not a column that a table can have.` } = column;
      const values = below.slice(0, 20).flatMap(({ cells }) => cells[number - 1]?.text || []);
      const guesses = [likelyHeading(heading, values, path.dirname(file)), column.suggestion];
      const likely = guesses.find((guess) => guess && meaningOf(guess, { profile: rules.profile }).kind !== "unknown");
      report(
        column,
        reason + (didYouMean(likely) || " Say which key it stands for, or # if it is not to be deposited."),
      );
      mapping[heading] = likely ?? "#";
    }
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
  return { columns, problems, mapping };
}

/** A column's name in a spreadsheet: A for 1, and AA for 27. */
export function columnLetter(number: number): string {
  if (number <= 0) return "";
  return columnLetter(Math.floor((number - 1) / 26)) + String.fromCharCode(65 + ((number - 1) % 26));
}

export function columnNumber(letters: string): number {
  return [...letters].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0);
}
