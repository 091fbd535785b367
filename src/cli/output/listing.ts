import type { Command } from "commander";
import { accessStatus, conceptDoiOf, doiOf, type RepoRecord, recordUrl, takeHits } from "../../sdk/index.js";
import type { Context } from "../context.js";
import { positiveInteger } from "../flags/values.js";
import { table } from "./table.js";

export interface ListFlags {
  limit?: number;
  all?: boolean;
}

/** Adds `--limit`, and for a list that has one by default, `--all`. */
export function listFlags(command: Command, usual?: number): Command {
  command.option("-n, --limit <n>", "list at most this many", positiveInteger, usual);
  return usual === undefined ? command : command.option("--all", "list every one");
}

/** The hits that the flags ask for, with a note if there are more. `search` gets the page size to use. */
export async function gather<T>(
  context: Context,
  { limit, all }: ListFlags,
  search: (size?: number) => AsyncIterable<T>,
): Promise<T[]> {
  if (all || limit === undefined) return takeHits(search());
  const hits = await takeHits(search(limit + 1), limit + 1);
  if (hits.length > limit) context.out.note(`There are more than these ${limit}. Raise --limit to see them.`);
  return hits.slice(0, limit);
}

type Cell = string | number | null | undefined;

/** Prints a list: as a JSON array, or as a table. Headings are for a terminal, so that a pipe gets rows alone. */
export function printList<T>(
  context: Context,
  items: readonly T[],
  columns: Record<string, (item: T) => Cell>,
  whenEmpty: string,
): void {
  if (items.length === 0) context.out.note(whenEmpty);
  const rows = items.map((item) => Object.values(columns).map((cell) => cell(item) || "-"));
  const headed = context.io.stdout.isTTY && rows.length > 0;
  context.out.result(items, table(headed ? [Object.keys(columns), ...rows] : rows));
}

/** A record as lists and short results give it. */
export function recordBrief(record: RepoRecord) {
  return {
    id: record.id,
    concept_id: record.parent.id,
    status: record.status,
    is_draft: record.is_draft,
    title: record.metadata.title ?? null,
    version: record.metadata.version ?? null,
    date: record.metadata.publication_date ?? null,
    type: record.metadata.resource_type?.id ?? null,
    access: accessStatus(record.access),
    doi: doiOf(record) ?? null,
    concept_doi: conceptDoiOf(record) ?? null,
    url: recordUrl(record),
    updated: record.updated,
  };
}

/** A record by its id and title, for a question or a message. */
export function recordName({ id, metadata }: RepoRecord): string {
  return metadata.title ? `${id} ("${metadata.title.replace(/\s+/g, " ")}")` : id;
}
