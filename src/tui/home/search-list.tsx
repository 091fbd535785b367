import { Box } from "ink";
import { useEffect, useState } from "react";
import type { Page as Found } from "../../sdk/index.js";
import {
  Banner,
  type Binding,
  Buttons,
  type Choice,
  type Column,
  clamp,
  errorText,
  List,
  Panel,
  SearchBox,
  showMenu,
  type TextBlock,
  TextView,
  TYPING_PAUSE_MS,
  t,
  useKeys,
  useLoad,
  useRefresh,
  useScreenSize,
  useUi,
  useWhenLoaded,
} from "../parts/index.js";

export interface Query<F> {
  text: string;
  filter: F;
  page: number;
  size: number;
  signal: AbortSignal;
}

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
  const [cursor, setCursor] = useState(0);

  const size = clamp(screen.height - CHROME_ROWS, 1, 100);
  const query = { text: typed.trim(), filter, page: Math.floor(cursor / size) + 1, size };
  const asked = JSON.stringify(query);
  const load = async (signal: AbortSignal) => ({ asked, ...(await search({ ...query, signal })) });
  const found = useLoad(load, [asked], zone === "search" ? TYPING_PAUSE_MS : 0);
  const reload = useRefresh(found.reload);
  const { hits = [], total = 0, hasNext = false } = found.value ?? {};
  const stale = found.loading && found.value?.asked !== asked;
  const start = (query.page - 1) * size;
  // The last page can vanish, as when its one draft is deleted.
  if (!found.loading && found.value && hits.length === 0 && start > 0) setCursor(start - 1);
  const index = Math.min(cursor - start, hits.length - 1);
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
  // Keys wait for a page that was turned to, or a held arrow would run on over rows that are not there yet.
  const hold = useWhenLoaded(stale, () => {});
  const [turned, setTurned] = useState(false);
  const turn = (to: number) => {
    setCursor(to);
    setTurned(true);
  };
  useEffect(() => {
    if (!turned) return;
    setTurned(false);
    hold();
  });
  const inList = focus === "list";
  useKeys([
    ...(inList && item && !stale ? props.actions(item, refresh, query) : []),
    ...before,
    focus !== "search" && { key: "/", label: t("home.search"), run: () => setZone("search") },
    ...filterActions,
    hasNext && { key: ["]", "pagedown"], label: t("home.nextPage"), quiet: true, run: () => turn(start + size) },
    start > 0 && { key: ["[", "pageup"], label: t("home.previousPage"), quiet: true, run: () => turn(start - size) },
    { key: "r", label: t("frame.reload"), quiet: true, run: refresh },
    ...after.map((action) => ({ ...action, quiet: true })),
    inList && start > 0 && { key: "wheelup", run: () => turn(start - 1) },
    inList && hasNext && { key: ["down", "wheeldown"], run: () => turn(start + size) },
    inList && { key: "up", run: () => (start > 0 ? turn(start - 1) : setZone("search")) },
    focus === "search" && { key: "up", run: () => setZone("buttons") },
    focus === "search" && { key: ["enter", "down"], label: t("home.toResults"), run: toList },
    focus === "buttons" && { key: "down", run: () => setZone("search") },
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
