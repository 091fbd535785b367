import { conceptDoiOf, doiOf, plainLine, type RepoRecord, recordUrl } from "../../sdk/index.js";
import type { Context } from "../context.js";

export const RECORD_ARGUMENT = "the record's id, DOI or URL";

/** The rows that have a value, as aligned lines. The labels are ASCII, so this spares loading what `table` measures with. */
export function factLines(rows: readonly (readonly [string, string | null | undefined])[]): string[] {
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
  return factLines([
    ["id", record.id],
    ["doi", record.doi],
    ["concept doi", record.concept_doi],
    ["url", record.url],
  ]);
}

/** Prints the record that a command has made or changed. `--json` gives the server's record with its key facts on top. */
export function printRecord(context: Context, record: RepoRecord, lines?: string[]): void {
  const facts = {
    id: record.id,
    concept_id: record.parent.id,
    version: record.metadata.version ?? null,
    doi: doiOf(record) ?? null,
    concept_doi: conceptDoiOf(record) ?? null,
    url: recordUrl(record),
  };
  const { errors: _, ...shown } = record;
  context.out.result({ ...facts, ...shown }, lines ?? recordLines(facts));
}
