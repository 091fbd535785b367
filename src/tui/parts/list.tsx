import { Box, Text } from "ink";
import { useRef } from "react";
import { useBox, useKeys, useMouse, useOnTop, useUi } from "../frame/hooks.js";
import { clamp, clipMiddle, fit, widthOf } from "./measure.js";
import { type Look, Paragraph, POINTER, styleOf } from "./text.js";

export interface Column<T> {
  /** If any column has one, the list gets a heading row. */
  title?: string;
  cell(item: T, index: number): string;
  /** `grow` shares what the others leave. Default: as wide as its content. */
  width?: number | "grow";
  align?: "left" | "right";
  /** Shortens a long text in the middle, where its end matters, as a file name's does. */
  keepEnd?: boolean;
  look?(item: T, index: number): Look | undefined;
}

interface ListProps<T> {
  items: readonly T[];
  columns: readonly Column<T>[];
  /** The row under the cursor. An inactive list with -1 shows none. */
  index: number;
  onIndex(index: number): void;
  /** Whether it takes keys and shows its cursor in full. */
  active?: boolean;
  empty?: string;
  /** Default: the free room of the column that it stands in. */
  height?: number;
  /** It holds one page of a longer list, so PgUp and PgDn are passed on to what turns the page. */
  paged?: boolean;
  /** Called when it is clicked while something else has the focus. */
  onFocus?(): void;
  /** Called with the row that the mouse has dragged the cursor's row to. */
  onDrag?(index: number): void;
}

const GAP = 2;
/** Columns are sized by this many of the first rows, and by those in sight. */
const SAMPLE = 50;
const LEAST_GROWN = 14;

/** The first row of a window that keeps `index` in sight, and moves no more than it must. */
export function useWindow(index: number, total: number, rows: number): number {
  const first = useRef(0);
  if (rows > 0) first.current = clamp(clamp(first.current, index - rows + 1, index), 0, Math.max(total - rows, 0));
  return first.current;
}

/** The scroll bar's character on one row of a window. */
export function scrollBarCell(row: number, first: number, rows: number, total: number): string {
  if (total <= rows) return " ";
  const size = Math.max(Math.round((rows * rows) / total), 1);
  const top = Math.round((first / (total - rows)) * (rows - size));
  return row >= top && row < top + size ? "▐" : " ";
}

function columnWidths<T>(columns: readonly Column<T>[], sample: [T, number][], room: number): number[] {
  const widths = columns.map(({ width, title = "", cell }) => {
    if (width !== undefined) return width === "grow" ? LEAST_GROWN : width;
    return Math.max(widthOf(title), ...sample.map(([item, index]) => Math.min(widthOf(cell(item, index)), room)));
  });
  let spare = room - widths.reduce((sum, width) => sum + width + GAP, -GAP);
  for (; spare < 0 && Math.max(...widths) > 1; spare++) {
    widths[widths.lastIndexOf(Math.max(...widths))] = Math.max(...widths) - 1;
  }
  const grown = columns.flatMap(({ width }, at) => (width === "grow" ? [at] : []));
  if (grown.length === 0) grown.push(columns.length - 1);
  return widths.map((width, at) => width + (grown.includes(at) ? Math.floor(Math.max(spare, 0) / grown.length) : 0));
}

/** A list or table that draws only the rows in sight. An arrow past either end is passed on. */
export function List<T>({ items, columns, index, onIndex, active = true, empty = "", ...props }: ListProps<T>) {
  const { height, paged, onFocus, onDrag } = props;
  /** Whether the button went down on the cursor's row. Where rows can be dragged, that is a click only once it is let go. */
  const isPressed = useRef(false);
  const showsCursor = useOnTop() && active;
  const ui = useUi();
  const box = useBox();
  const headed = columns.some(({ title }) => title);
  const rows = Math.max((height ?? box.height) - (headed ? 1 : 0), 0);
  const cursor = clamp(index, 0, items.length - 1);
  const first = useWindow(cursor, items.length, rows);
  const go = (to: number) => {
    const next = clamp(to, 0, items.length - 1);
    return next !== cursor && void onIndex(next);
  };
  const release = () => {
    if (isPressed.current) ui.replay({ name: "enter" });
    isPressed.current = false;
    return false;
  };
  useKeys(
    [
      { key: "up", run: () => go(cursor - 1) },
      { key: "down", run: () => go(cursor + 1) },
      !paged && { key: "pageup", run: () => go(cursor - rows) },
      !paged && { key: "pagedown", run: () => go(cursor + rows) },
      { key: "home", run: () => go(0) },
      { key: "end", run: () => go(items.length) },
      { key: "release", run: release },
    ],
    { active },
  );
  useMouse(box.ref, {
    onWheel: (by) => active && go(cursor + by),
    onDrag({ row }) {
      const to = clamp(first + row - (headed ? 1 : 0), 0, items.length - 1);
      if (to === cursor) return;
      isPressed.current = false;
      onDrag?.(to);
    },
    onClick({ row }) {
      const clicked = first + row - (headed ? 1 : 0);
      if (clicked < first || clicked >= items.length) return undefined;
      isPressed.current = active && clicked === cursor && onDrag !== undefined;
      if (active && clicked === cursor && !onDrag) return "enter";
      onFocus?.();
      return onIndex(clicked);
    },
  });
  const slice = (from: number, count: number) =>
    items.slice(from, from + count).map((item, row): [T, number] => [item, from + row]);
  const shown = slice(first, rows);
  const widths = columnWidths(columns, [...slice(0, SAMPLE), ...shown], box.width - 3);
  const cell = (text: string, at: number) => {
    const width = widths[at] ?? 0;
    const shortened = columns[at]?.keepEnd ? clipMiddle(text, width) : text;
    return (at > 0 ? " ".repeat(GAP) : "") + fit(shortened, width, columns[at]?.align);
  };
  const pointer = showsCursor ? `${POINTER} ` : "› ";
  const size = height === undefined ? { flexGrow: 1, flexBasis: 0 } : { height, flexShrink: 0 };
  return (
    <Box ref={box.ref} {...size}>
      <Box position="absolute" flexDirection="column" width={box.width}>
        {box.width === 0 ? null : items.length === 0 ? (
          <Paragraph look="muted" rows={Math.max(rows, 1)}>
            {empty}
          </Paragraph>
        ) : (
          <>
            {headed && <Text dimColor>{`  ${columns.map(({ title = "" }, at) => cell(title, at)).join("")}`}</Text>}
            {shown.map(([item, at]) => (
              <Text key={at} wrap="truncate">
                <Text inverse={showsCursor && at === cursor}>
                  {at !== cursor || index < 0 ? "  " : pointer}
                  {columns.map((column, place) => (
                    <Text key={place} {...styleOf(showsCursor && at === cursor ? undefined : column.look?.(item, at))}>
                      {cell(column.cell(item, at), place)}
                    </Text>
                  ))}
                </Text>
                <Text dimColor>{scrollBarCell(at - first, first, rows, items.length)}</Text>
              </Text>
            ))}
          </>
        )}
      </Box>
    </Box>
  );
}
