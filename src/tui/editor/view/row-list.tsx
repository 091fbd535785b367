import { Box, Text } from "ink";
import { useLayoutEffect, useRef, useState } from "react";
import { useKeys, useOnTop } from "../../frame/hooks.js";
import { t } from "../../i18n.js";
import { scrollBarCell } from "../../parts/list.js";
import { clamp, fit, widthOf, wrapText } from "../../parts/measure.js";
import { MouseArea } from "../../parts/mouse-area.js";
import { type Look, POINTER, SYMBOLS, styleOf } from "../../parts/text.js";
import { editText } from "../../parts/text-buffer.js";
import { TextField } from "../../parts/text-field.js";
import type { Key } from "../../terminal/keys.js";
import type { EditorContext } from "../context.js";
import type { FieldOf } from "../model/fields.js";
import { problemText } from "../model/problems.js";
import { textOf, withText } from "../model/text-formats.js";
import { isDrop } from "../model/typed-paths.js";
import { isFocusable, type Row } from "./rows.js";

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

interface Typing {
  field: FieldOf<"text">;
  /** The text that started it, where Enter did not. */
  firstKey?: Key;
}

/** Whether a key is someone typing or pasting into a row before they pressed Enter. */
function startsTyping(row: Row | undefined, { name, text }: Key): boolean {
  if (!row?.typing || text === undefined) return false;
  return name === "paste" ? !isDrop(text) : row.typing.startsWith.test(text);
}

/** Types straight into the work, so that saving or a dropped line in the middle of a word loses nothing. */
function InPlace({
  context: { editor },
  field,
  firstKey,
  onDone,
}: Typing & { context: EditorContext; onDone(): void }) {
  const [from] = useState(editor.work);
  const [text, setText] = useState(() => {
    const held = textOf(field, from);
    return (firstKey && editText({ text: held, cursor: held.length }, firstKey)?.text) ?? held;
  });
  const change = (next: string) => {
    setText(next);
    editor.edit(withText(field, from, next), from);
  };
  const start = useRef(() => firstKey && change(text));
  useLayoutEffect(() => start.current(), []);
  const cancel = () => {
    // This is a step of its own, so that Undo brings the text back.
    editor.edit(from);
    onDone();
  };
  const leave = () => {
    onDone();
    return false;
  };
  useKeys([
    { key: "enter", label: t("editor:form.done"), run: onDone },
    { key: "escape", label: t("frame.cancel"), run: cancel },
    {
      key: ["up", "down", "pageup", "pagedown", "tab", "shift+tab", "ctrl+s", "ctrl+c", "f1", "wheelup", "wheeldown"],
      run: leave,
    },
  ]);
  return <TextField value={text} onChange={change} />;
}

interface RowListProps {
  context: EditorContext;
  rows: readonly Row[];
  /** The row under the cursor, if it is here. */
  index: number | undefined;
  onIndex(index: number): void;
  active: boolean;
  width: number;
  height: number;
}

/** A section's rows. They scroll by lines, and an arrow past either end is passed on. */
export function RowList({ context, rows, index, onIndex, active, width, height }: RowListProps) {
  const [typing, setTyping] = useState<Typing>();
  const top = useRef(0);
  const current = index === undefined ? undefined : rows[index];
  const field = active && typing?.field === current?.typed ? typing?.field : undefined;
  const lines = layOutRows(rows, width, field && index);
  const stops = rows.flatMap((row, at) => (isFocusable(row) ? [at] : []));
  const go = (to: number | undefined) => to !== undefined && to !== index && void onIndex(to);
  const typed = current?.typed;
  const enter = typed ? { label: t("home.edit"), run: () => setTyping({ field: typed }) } : current?.enter;
  const onKey = (key: Key) => {
    if (!startsTyping(current, key)) return false;
    if (typed) setTyping({ field: typed, firstKey: key });
    else context.ui.perform({ run: () => current?.typing?.start?.(key.text ?? "") });
    return true;
  };
  const wouldType = (name: string) => startsTyping(current, { name, text: name === "space" ? " " : name });
  const onTop = useOnTop();
  useKeys(
    [
      { key: "down", run: () => go(stops.find((at) => at > (index ?? -1))) },
      { key: "up", run: () => go(stops.findLast((at) => at < (index ?? 0))) },
      { key: ["home", "pageup"], run: () => go(stops[0]) },
      { key: ["end", "pagedown"], run: () => go(stops.at(-1)) },
      ...(field ? [] : [enter && { ...enter, key: ["enter", "space"] }, ...(current?.keys ?? [])]),
    ],
    { active, onKey, wouldType },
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
    setTyping(undefined);
    onIndex(clicked);
    const isControl = row.label === undefined || row.isButton;
    return isControl || (active && clicked === index) ? "enter" : undefined;
  };
  return (
    <MouseArea flexDirection="column" height={height} flexShrink={0} onClick={click}>
      {lines.slice(first, first + height).map((line, at) => {
        const here = active && (onTop || field !== undefined) && line.row === index && line.first === true;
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
                <InPlace
                  context={context}
                  field={field}
                  firstKey={typing?.firstKey}
                  onDone={() => setTyping(undefined)}
                />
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
