import { useEffect, useState } from "react";
import type { Page } from "../../sdk/endpoints/paging.js";
import type { Binding } from "../frame/router.js";
import { t } from "../i18n.js";
import { useLoad, useWhenLoaded } from "../parts/use-load.js";

export interface Query<F> {
  text: string;
  filter: F;
  page: number;
  size: number;
  signal: AbortSignal;
}

/** A cursor over all the hits of a search, with the page that it is on. A new query loads after `delayMs` of quiet. */
export function usePagedSearch<T, F>(
  search: (query: Query<F>) => Promise<Page<T>>,
  { text, filter, size }: Pick<Query<F>, "text" | "filter" | "size">,
  delayMs: number,
) {
  const [cursor, setCursor] = useState(0);
  const query = { text, filter, page: Math.floor(cursor / size) + 1, size };
  const asked = JSON.stringify(query);
  const found = useLoad(async (signal) => ({ asked, ...(await search({ ...query, signal })) }), [asked], delayMs);
  const { hits = [], total = 0, hasNext = false } = found.value ?? {};
  /** Whether the hits still belong to an earlier query or page. */
  const stale = found.loading && found.value?.asked !== asked;
  const start = (query.page - 1) * size;
  // The last page can vanish, as when its one draft is deleted.
  const isPageGone = !found.loading && found.value !== undefined && hits.length === 0 && start > 0;
  if (isPageGone) setCursor(start - 1);

  // Keys wait for a page that was turned to, or a held arrow would run on over rows that are not there yet.
  const holdKeys = useWhenLoaded(stale, () => {});
  const [turned, setTurned] = useState(false);
  useEffect(() => {
    if (!turned) return;
    setTurned(false);
    holdKeys();
  });
  const turnTo = (to: number) => () => {
    setCursor(to);
    setTurned(true);
  };
  const pageKeys: (Binding | false)[] = [
    hasNext && { key: ["]", "pagedown"], label: t("home.nextPage"), quiet: true, run: turnTo(start + size) },
    start > 0 && { key: ["[", "pageup"], label: t("home.previousPage"), quiet: true, run: turnTo(start - size) },
  ];
  /** These take the cursor over the edge of its page. */
  const edgeKeys: (Binding | false)[] = [
    hasNext && { key: ["down", "wheeldown"], run: turnTo(start + size) },
    start > 0 && { key: ["up", "wheelup"], run: turnTo(start - 1) },
  ];
  const index = Math.min(cursor - start, hits.length - 1);
  return { found, hits, total, stale, start, index, setCursor, pageKeys, edgeKeys };
}
