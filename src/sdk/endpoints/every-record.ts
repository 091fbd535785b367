// Pages by number end at the 10,000th hit, and they shift when a record is deleted meanwhile. So a whole list is read
// by ranges of the time at which the records were created.
import { InputError } from "../errors.js";
import type { RepoRecord } from "../wire/record.js";
import type { Page } from "./paging.js";

/** Reads one page of a search, narrowed by one more query and in another order if those are given. */
export type RecordPages = (part: { page: number; narrowedBy?: string; sort?: string }) => Promise<Page<RepoRecord>>;

/** Each page starts at the time at which the last one ended, so its first hit is a repeat. */
async function* byCreation(pageOf: RecordPages, sort: "oldest" | "newest"): AsyncGenerator<RepoRecord> {
  let reached: string | undefined;
  for (let page = 1; ; ) {
    const range = sort === "oldest" ? `"${reached}" TO *` : `* TO "${reached}"`;
    const { hits, total, size, hasNext } = await pageOf({ page, sort, narrowedBy: reached && `created:[${range}]` });
    yield* hits;
    const last = hits.at(-1);
    if (!last || (!hasNext && total <= page * size)) return;
    const time = new Date(last.created).toISOString();
    if (time === reached && !hasNext) {
      throw new InputError(
        "too_deep",
        `More than ${page * size} records were made at ${time}, so they cannot all be listed.`,
      );
    }
    page = time === reached ? page + 1 : 1;
    reached = time;
  }
}

/** Every record of a search, each once. Those that the pages in the order `sort` have missed come last. */
export async function* everyRecord(
  pageOf: RecordPages,
  sort: string | undefined,
): AsyncGenerator<RepoRecord, void, undefined> {
  const seen = new Set<string>();
  const isNew = ({ id }: RepoRecord) => !seen.has(id) && Boolean(seen.add(id));
  if (sort !== "oldest" && sort !== "newest") {
    const totals = new Set<number>();
    let current: Page<RepoRecord>;
    let page = 1;
    do {
      current = await pageOf({ page: page++, sort });
      totals.add(current.total);
      yield* current.hits.filter(isNew);
    } while (current.hasNext);
    const cameAtOnce = current.page === 1 && current.total <= current.size;
    if (cameAtOnce || (totals.size === 1 && seen.size >= current.total)) return;
  }
  for await (const hit of byCreation(pageOf, sort === "newest" ? sort : "oldest")) if (isNew(hit)) yield hit;
}
