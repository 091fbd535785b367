// What `ls` and `search` have in common: the filters by date, and the report that they print.
import { type Command, InvalidArgumentError } from "commander";
import type { RepoClient } from "../../sdk/client.js";
import { ifFound } from "../../sdk/errors.js";
import { groupBy } from "../../sdk/group-by.js";
import { inParallel } from "../../sdk/in-parallel.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import type { Context } from "../context.js";
import { type ColumnFlags, chosenColumns, columnFlags, type Listing, printColumns } from "./columns.js";

export interface ReportFlags extends ColumnFlags {
  since?: string;
  until?: string;
}

function date(typed: string): string {
  if (/^\d{4}(-\d\d){0,2}$/.test(typed.trim())) return typed.trim();
  throw new InvalidArgumentError("Give a year, a month or a day, as in 2025, 2025-03 or 2025-03-31.");
}

export function reportFlags(command: Command, listing: Listing<RepoRecord>): Command {
  command
    .option("--since <date>", "only those with a publication date in or after this year, month or day", date)
    .option("--until <date>", "only those with a publication date in or before it", date);
  return columnFlags(command, listing).option(
    "--totals",
    "add a last row that sums up the files, sizes, views and downloads",
  );
}

/** A search hit shows no files for a draft or where they are restricted, and names its owner only by an id. */
async function withDetails({ signal }: Context, repo: RepoClient, hits: RepoRecord[], columns: readonly string[]) {
  const needsFiles = columns.includes("files") || columns.includes("size");
  const mayHideFiles = ({ files, is_draft, access }: RepoRecord) =>
    files.enabled && !files.count && (is_draft || access.files !== "public");
  const ownerIdOf = ({ parent }: RepoRecord) => parent.access?.owned_by?.user;
  const oneOfEachOwner = columns.includes("owner")
    ? [...groupBy(hits, ownerIdOf).values()].flatMap(([first]) => first ?? [])
    : [];
  const read = new Map<RepoRecord, RepoRecord | undefined>();
  await inParallel(
    [...new Set([...(needsFiles ? hits.filter(mayHideFiles) : []), ...oneOfEachOwner])],
    { signal },
    async (hit) => {
      read.set(hit, await ifFound(repo.records[hit.is_draft ? "current" : "get"](hit, { signal })));
    },
  );
  const expansions = new Map(oneOfEachOwner.map((hit) => [ownerIdOf(hit), read.get(hit)?.expanded]));
  return hits.map((hit) => {
    const files = read.has(hit) ? (read.get(hit)?.files ?? { enabled: hit.files.enabled }) : hit.files;
    return { ...hit, files, expanded: expansions.get(ownerIdOf(hit)) };
  });
}

export async function printReport(
  context: Context,
  repo: RepoClient,
  hits: RepoRecord[],
  { listing, flags, whenEmpty }: { listing: Listing<RepoRecord>; flags: ReportFlags; whenEmpty: string },
): Promise<void> {
  const records = await withDetails(context, repo, hits, flags.ids ? [] : chosenColumns(listing, flags));
  await printColumns(context, records, listing, flags, whenEmpty);
}
