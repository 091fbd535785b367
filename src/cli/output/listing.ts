import { type Command, InvalidArgumentError } from "commander";
import { takeHits } from "../../sdk/endpoints/paging.js";
import { accessStatus } from "../../sdk/rules/access.js";
import { conceptDoiOf, doiOf, recordUrl } from "../../sdk/rules/record-details.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import type { Context } from "../context.js";
import { positiveInteger } from "../flags/values.js";
import { headedTable } from "./columns.js";

export interface ListFlags {
  limit?: number;
  all?: boolean;
}

/** Adds `--limit`. A list that is cut short by default, at `usual` items, also gets `--all`. */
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

/** Prints a list whose columns are fixed, as a table or as a JSON array. See `printColumns` for a choice of them. */
export function printList<T>(
  context: Context,
  items: readonly T[],
  columns: Record<string, (item: T) => Cell>,
  whenEmpty: string,
): void {
  if (items.length === 0) context.out.note(whenEmpty);
  const rows = items.map((item) => Object.values(columns).map((cell) => cell(item) || "-"));
  context.out.result(items, headedTable(context, Object.keys(columns), rows));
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

/** Parses a filter. An empty one, as an unset shell variable gives, would quietly select every record. */
export function notEmpty(value: string): string {
  if (!value.trim()) throw new InvalidArgumentError("It is empty. Give a value, or leave it out.");
  return value;
}

/** Gathers the words to search for. An empty one, as an unset variable gives, would otherwise choose everything. */
export function collectWords(word: string, earlier: string[] = []): string[] {
  return [...earlier, notEmpty(word)];
}
