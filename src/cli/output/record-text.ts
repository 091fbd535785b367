import { conceptDoiOf, doiOf, recordUrl } from "../../sdk/rules/record-details.js";
import { plainLine } from "../../sdk/text.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import type { Context } from "../context.js";
import type { Result } from "../several.js";

export const RECORD_ARGUMENT = "the record's id, DOI or URL";

/**
 * The labelled values as aligned lines, leaving out those that are empty. The labels are ASCII, so unlike `table` this
 * does not need to load the library that measures text.
 */
export function labelledLines(rows: readonly (readonly [string, string | null | undefined])[]): string[] {
  const filled = rows.flatMap(([label, value]) => (value ? [{ label, value }] : []));
  const width = Math.max(...filled.map(({ label }) => label.length));
  return filled.map(({ label, value }) => `${label.padEnd(width)}  ${plainLine(value)}`.trimEnd());
}

/** The lines by which a person finds a record again. */
export function recordLines(record: {
  id: string;
  doi?: string | null;
  concept_doi?: string | null;
  url: string;
}): string[] {
  return labelledLines([
    ["id", record.id],
    ["doi", record.doi],
    ["concept doi", record.concept_doi],
    ["url", record.url],
  ]);
}

/** The result for a record that a command has made or changed: the server's record, with its ids and address on top. */
export function recordResult(record: RepoRecord, summary?: string): Result & { data: object } {
  const identifiers = {
    id: record.id,
    concept_id: record.parent.id,
    version: record.metadata.version ?? null,
    doi: doiOf(record) ?? null,
    concept_doi: conceptDoiOf(record) ?? null,
    url: recordUrl(record),
  };
  const { errors: _, ...shown } = record;
  return {
    data: { ...identifiers, ...shown },
    lines: recordLines(identifiers),
    summary: [summary, identifiers.doi ?? identifiers.url].filter(Boolean).join("  "),
  };
}

/** Prints `recordResult`, with other lines if they are given. */
export function printRecord(context: Context, record: RepoRecord, lines?: string[]): void {
  const result = recordResult(record);
  context.out.result(result.data, lines ?? result.lines);
}
