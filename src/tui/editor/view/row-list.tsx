import { Box, Text } from "ink";
import { useRef, useState } from "react";
import { useKeys, useOnTop } from "../../frame/hooks.js";
import { t } from "../../i18n.js";
import { scrollBarCell } from "../../parts/list.js";
import { clamp, fit, widthOf, wrapText } from "../../parts/measure.js";
import { MouseArea } from "../../parts/mouse-area.js";
import { type Look, POINTER, SYMBOLS, styleOf } from "../../parts/text.js";
import { TextField } from "../../parts/text-field.js";
import type { Key } from "../../terminal/keys.js";
import type { EditorContext } from "../context.js";
import type { FieldOf } from "../model/fields.js";
import { problemText } from "../model/problems.js";
import { textOf, withText } from "../model/text-formats.js";
import { isDrop } from "../model/typed-paths.js";
import type { Work } from "../model/work.js";
import { isField, isFocusable, type Row } from "./rows.js";

interface DrawnLine {
  row: number;
  first?: boolean;
  label?: string;
  text: string;
  look?: Look;
}

const MAX_PROBLEMS = 2;

function labelWidthOf(rows: readonly Row[], width: number): number {
  const widest = Math.max(0, ...rows.map(({ label = "", required }) => widthOf(label) + (required ? 2 : 0)));
  return Math.min(widest, Math.floor(width * 0.45));
}

/** A row's first problems in full, and how many more it has. */
function problemLines({ problems = [], path = "" }: Row, width: number): { text: string; look: Look }[] {
  const lines = problems.slice(0, MAX_PROBLEMS).flatMap((problem) => {
    const item = Number.parseInt(problem.field.slice(path.length + 1), 10) + 1;
    const text = path && item ? t("editor:problem.inItem", { item, text: problemText(problem) }) : problemText(problem);
    return wrapText(text, width - 2, 3).map((line, at) => ({
      text: `${at === 0 ? SYMBOLS[problem.severity] : " "} ${line}`,
      look: problem.severity,
    }));
  });
  const count = problems.length - MAX_PROBLEMS;
  return count > 0 ? [...lines, { text: `  ${t("editor:list.others", { count })}`, look: "error" }] : lines;
}

/** Every row as the lines that it takes in `width` columns. The one being typed in takes a single line. */
export function layOutRows(rows: readonly Row[], width: number, typing?: number): DrawnLine[] {
  const labelWidth = labelWidthOf(rows, width);
  return rows.flatMap((entry, row) => {
    const { label, required, lines, wrap = 1 } = entry;
    const room = Math.max(width - 3 - (label === undefined ? 0 : labelWidth + 3), 4);
    const texts = row === typing ? [""] : lines.flatMap((line) => wrapText(line, room, wrap));
    const blank = label === undefined ? undefined : "";
    const values =
      texts.length > 0 || label === undefined
        ? texts.map((text) => ({ text, look: entry.look }))
        : [{ text: "—", look: "muted" as const }];
    const drawn = [...values, ...problemLines(entry, room)].map(
      (line, at): DrawnLine => ({
        ...line,
        row,
        first: at === 0,
        label: at === 0 && label ? label + (required ? " *" : "") : blank,
      }),
    );
    return entry.gap && row > 0 ? [{ row: -1, text: "" }, ...drawn] : drawn;
  });
}

/** Types straight into the work, so that saving or a dropped line in the middle of a word loses nothing. */
function InPlace({ context: { editor }, field }: { context: EditorContext; field: FieldOf<"text"> }) {
  // The text is kept as it was typed, spaces and all, until something else changes the field, such as Undo.
  const [typed, setTyped] = useState<{ text: string; from: Work; work: Work }>();
  const held = textOf(field, editor.work);
  const change = (text: string) => {
    const from = typed?.work === editor.work ? typed.from : editor.work;
    editor.edit(withText(field, editor.work, text), from);
    setTyped({ text, from, work: editor.work });
  };
  return <TextField value={typed && textOf(field, typed.work) === held ? typed.text : held} onChange={change} />;
}

interface RowListProps {
  context: EditorContext;
  rows: readonly Row[];
  /** The row under the cursor, if it is here. */
  index: number | undefined;
  onIndex(index: number): void;
  /** Goes on to the next field, in this section or a later one. */
  onNextField?(): void;
  active: boolean;
  width: number;
  height: number;
}

/** A terminal that does not mark a paste types a dropped path, which starts with one of these. `?` is the help. */
const SIGNS_FOR_THE_SCREEN = /^[/~'"?!]$/;

/** The keys of the row in focus. A letter is never a command here, so that typing cannot start or destroy anything. */
function useRowKeys({ context, index, active, onNextField = () => {} }: RowListProps, row: Row | undefined): void {
  const { ui, editor } = context;
  /** The row on which text was typed that it cannot take. The Space or Enter after such a word must not press it. */
  const strayText = useRef<number>(undefined);
  if (strayText.current !== index || !active) strayText.current = undefined;
  const goOnOnceFilled = async (opened: unknown) => (await opened) === true && onNextField();
  const press = (afterWord: () => void) => () => {
    if (strayText.current !== undefined) return afterWord();
    return row?.enter && ui.perform({ ...row.enter, run: () => goOnOnceFilled(row.enter?.run()) });
  };
  const takes = (text: string) =>
    !editor.readOnly && (Boolean(row && isField(row)) || !SIGNS_FOR_THE_SCREEN.test(text));
  const onKey = ({ text }: Key) => {
    if (text === undefined || !(takes(text) || strayText.current !== undefined)) return false;
    if (row?.start) ui.perform({ run: () => goOnOnceFilled(row.start?.(text)) });
    else {
      strayText.current = index;
      ui.flash(t("editor:form.escapeFirst"), "info");
    }
    return true;
  };
  const label = row?.enter?.label;
  const goesOn = row !== undefined && (isField(row) || !row.enter) && !editor.readOnly;
  useKeys(
    [
      goesOn
        ? { key: "enter", label: t("frame.next"), run: onNextField }
        : { key: "enter", label, run: press(onNextField) },
      row?.enter && { key: "space", label: goesOn ? label : undefined, run: press(() => {}) },
      ...(row?.keys ?? []),
    ],
    { active, onKey, wouldType: takes, onPaste: (text) => !isDrop(text) && Boolean(row?.paste?.(text)) },
  );
}

/** A section's rows. They scroll by lines, and an arrow past either end is passed on. */
export function RowList(props: RowListProps) {
  const { context, rows, index, onIndex, active, width, height } = props;
  const top = useRef(0);
  const current = index === undefined ? undefined : rows[index];
  const onTop = useOnTop();
  const field = active && onTop ? current?.typed : undefined;
  const lines = layOutRows(rows, width, field && index);
  const stops = rows.flatMap((row, at) => (isFocusable(row) ? [at] : []));
  const go = (to: number | undefined) => to !== undefined && to !== index && void onIndex(to);
  useRowKeys(props, current);
  useKeys(
    [
      { key: "down", run: () => go(stops.find((at) => at > (index ?? -1))) },
      { key: "up", run: () => go(stops.findLast((at) => at < (index ?? 0))) },
      { key: ["home", "pageup"], run: () => go(stops[0]) },
      { key: ["end", "pagedown"], run: () => go(stops.at(-1)) },
    ],
    { active },
  );
  // The notes before the first stop and after the last come into sight with it.
  const from = index === stops[0] ? 0 : lines.findIndex(({ row }) => row === index);
  const to = index === stops.at(-1) ? lines.length - 1 : lines.findLastIndex(({ row }) => row === index);
  const own = lines.findIndex(({ row }) => row === index);
  if (own >= 0) top.current = clamp(clamp(top.current, to - height + 1, from), own - height + 1, own);
  const first = clamp(own >= 0 ? top.current : 0, 0, lines.length - height);
  const labelWidth = labelWidthOf(rows, width);
  const click = ({ row: line }: { row: number }) => {
    const clicked = lines[first + line]?.row ?? -1;
    const row = rows[clicked];
    if (!row || !isFocusable(row) || (field && clicked === index)) return undefined;
    onIndex(clicked);
    const isControl = row.label === undefined || row.isButton;
    return isControl || (active && clicked === index) ? "space" : undefined;
  };
  return (
    <MouseArea flexDirection="column" height={height} flexShrink={0} onClick={click}>
      {lines.slice(first, first + height).map((line, at) => {
        const here = active && onTop && line.row === index && line.first === true;
        const changed = line.first && rows[line.row]?.changed;
        const label = line.label === undefined ? "" : `${fit(line.label, labelWidth)} ${changed ? "•" : " "} `;
        const room = width - 3 - widthOf(label);
        return (
          <Box key={here ? "here" : first + at} height={1} flexShrink={0}>
            <Box width={widthOf(label) + 2} flexShrink={0}>
              <Text {...styleOf(here ? "accent" : "muted")}>{`${here ? POINTER : " "} ${label}`}</Text>
            </Box>
            <Box width={room} flexShrink={0}>
              {here && field ? (
                <InPlace key={field.path} context={context} field={field} />
              ) : (
                <Text {...styleOf(line.look)} inverse={here}>
                  {fit(line.text, room)}
                </Text>
              )}
            </Box>
            <Text dimColor>{scrollBarCell(at, first, height, lines.length)}</Text>
          </Box>
        );
      })}
    </MouseArea>
  );
}
