import { Box } from "ink";
import { useState } from "react";
import type { Page as Found } from "../../sdk/endpoints/paging.js";
import { useKeys, useScreenSize, useUi } from "../frame/hooks.js";
import type { Binding } from "../frame/router.js";
import { t } from "../i18n.js";
import { Buttons } from "../parts/buttons.js";
import { type Column, List } from "../parts/list.js";
import { clamp } from "../parts/measure.js";
import { type Choice, showMenu } from "../parts/menu.js";
import { Panel } from "../parts/page.js";
import { Banner } from "../parts/text.js";
import { type TextBlock, TextView } from "../parts/text-view.js";
import { SearchBox, TYPING_PAUSE_MS } from "../parts/typeahead.js";
import { useRefresh, useWhenLoaded } from "../parts/use-load.js";
import { errorText } from "../wording.js";
import { type Query, usePagedSearch } from "./use-paged-search.js";

type Action = Binding & { label: string };

interface SearchListProps<T, F> {
  search(query: Query<F>): Promise<Found<T>>;
  /** The first is the one it starts with. If it is the only one, no filter is offered. */
  filters: readonly [Choice<F>, ...Choice<F>[]];
  columns: readonly Column<T>[];
  /** Beside the list, where the terminal is wide. */
  details(item: T): TextBlock[];
  /** Shown when there is nothing, and no search or filter is the cause. */
  empty: string;
  /** The buttons before and after the filter's. `refresh` reads the list again. */
  buttons?(refresh: () => void): { before: Action[]; after: Action[] };
  /** What can be done with a row. One of them has Enter. */
  actions(item: T, refresh: () => void, query: { text: string; filter: F }): Binding[];
  onChanged?(): void;
}

/** The title bar, the tabs, the panel's borders, the buttons, the search box and the heading. */
const CHROME_ROWS = 7;
const WIDE = 110;
const DETAILS_WIDTH = 38;

/** Buttons, a search box and the page of hits that fills the window. The cursor walks from one page into the next. */
export function SearchList<T, F>({ search, filters, columns, details, empty, ...props }: SearchListProps<T, F>) {
  const ui = useUi();
  const screen = useScreenSize();
  const [zone, setZone] = useState<"buttons" | "search" | "list">("list");
  const [button, setButton] = useState(0);
  const [typed, setTyped] = useState("");
  const [filter, setFilter] = useState(filters[0].value);

  const size = clamp(screen.height - CHROME_ROWS, 1, 100);
  const query = { text: typed.trim(), filter, size };
  const paged = usePagedSearch(search, query, zone === "search" ? TYPING_PAUSE_MS : 0);
  const { found, hits, total, stale, start, index, setCursor } = paged;
  const reload = useRefresh(found.reload);
  const item = hits[index];
  const focus = zone === "list" && !item && !stale ? "buttons" : zone;

  const refresh = () => {
    reload();
    props.onChanged?.();
  };
  const type = (text: string) => {
    setTyped(text);
    setCursor(0);
  };
  const chooseFilter = async () => {
    const chosen = await showMenu(ui, { title: t("home.filter"), choices: filters, current: filter });
    if (chosen === undefined) return;
    setFilter(chosen);
    setCursor(0);
    setZone("list");
  };
  const shown = t("home.showing", { filter: filters.find(({ value }) => value === filter)?.label });
  const filterActions = filters.length > 1 ? [{ key: "F", label: t("home.filter"), run: chooseFilter }] : [];
  const { before = [], after = [] } = props.buttons?.(refresh) ?? {};
  const toList = useWhenLoaded(stale, () => setZone("list"));
  const zoneKeys: Record<typeof zone, (Binding | false)[]> = {
    buttons: [{ key: "down", run: () => setZone("search") }],
    search: [
      { key: "up", run: () => setZone("buttons") },
      { key: ["enter", "down"], label: t("home.toResults"), run: toList },
    ],
    list: [
      ...paged.edgeKeys,
      { key: "j", run: () => ui.replay({ name: "down" }) },
      { key: "k", run: () => index + start > 0 && ui.replay({ name: "up" }) },
      { key: "up", run: () => setZone("search") },
    ],
  };
  const inList = focus === "list";
  useKeys([
    ...(inList && item && !stale ? props.actions(item, refresh, query) : []),
    ...before,
    focus !== "search" && { key: "/", label: t("home.search"), run: () => setZone("search") },
    ...filterActions,
    ...paged.pageKeys,
    { key: "r", label: t("frame.reload"), quiet: true, run: refresh },
    ...after.map((action) => ({ ...action, quiet: true })),
    ...zoneKeys[focus],
    (focus === "search" || typed !== "") && {
      key: "escape",
      label: t("frame.clear"),
      run: () => {
        type("");
        setZone("list");
      },
    },
  ]);

  const narrowed = query.text !== "" || filter !== filters[0].value;
  const nothingFound = narrowed ? t("frame.noMatch") : empty;
  const inPlaceOfRows = stale ? t("frame.loading") : nothingFound;
  const range = { from: start + 1, to: Math.min(start + size, total), total };
  return (
    <Box flexGrow={1}>
      <Panel aside={total > 0 ? t("home.range", range) : undefined}>
        <Buttons
          buttons={[...before, ...filterActions.map((action) => ({ ...action, label: shown })), ...after]}
          index={focus === "buttons" ? button : undefined}
          onIndex={setButton}
        />
        <SearchBox
          value={typed}
          onChange={type}
          loading={found.loading}
          placeholder={t("home.search")}
          active={focus === "search"}
          onFocus={() => setZone("search")}
        />
        {found.error !== undefined && <Banner tone="error">{errorText(found.error)}</Banner>}
        <List
          items={hits}
          columns={columns}
          index={index}
          onIndex={(at) => setCursor(start + at)}
          active={inList}
          onFocus={() => setZone("list")}
          empty={found.error ? "" : inPlaceOfRows}
        />
      </Panel>
      {screen.width >= WIDE && (
        <Panel width={DETAILS_WIDTH}>
          <TextView blocks={item ? details(item) : []} active={false} />
        </Panel>
      )}
    </Box>
  );
}

/** Labelled values, one under the other. Those that are empty are left out. */
export function labelledValues(...pairs: [label: string, value: string | undefined][]): TextBlock[] {
  return pairs.flatMap(([label, value]) => (value ? ["", { text: label, look: "muted" as const }, value] : []));
}
