import { Box, Text, useStdin } from "ink";
import TextInput from "ink-text-input";
import { useRef, useState } from "react";
import { drawableLine } from "../drawable.js";
import { useBox, useKeys, useOnTop, useUi } from "../frame/hooks.js";
import { t } from "../i18n.js";
import { editExternally } from "../terminal/external-editor.js";
import type { Key } from "../terminal/keys.js";
import { scrollBarCell, useWindow } from "./list.js";
import { cellsOf, clip, graphemes, head, widthOf } from "./measure.js";
import { editText, graphemeAt, layOut } from "./text-buffer.js";

interface TextFieldProps {
  value: string;
  onChange(value: string): void;
  active?: boolean;
  placeholder?: string;
  /** Makes it a text of several lines, where Enter breaks the line and Ctrl+O opens `$EDITOR`. */
  rows?: number;
  /** Of the file that `$EDITOR` gets. */
  extension?: string;
  /** What a pasted line break or tab becomes in a field of one line. Default: a space. */
  separator?: string;
}

/** Each grapheme on its own, so that what is drawn lines up with what the cursor walks over. */
function visible(text: string): string {
  return Array.from(graphemes(text), drawableLine).join("");
}

function CursorRow({ text, cursor }: { text: string; cursor: number }) {
  const [under = ""] = graphemes(text.slice(cursor));
  return (
    <>
      {visible(text.slice(0, cursor))}
      <Text inverse underline>
        {visible(under) || " "}
      </Text>
      {visible(text.slice(cursor + under.length))}
    </>
  );
}

/** Where a one-line field starts, so that the grapheme that ends at `end` is in sight. */
function scrolledTo(text: string, end: number, width: number): number {
  let start = end;
  let used = 0;
  for (const grapheme of [...graphemes(text.slice(0, end))].reverse()) {
    used += cellsOf(grapheme);
    if (used > width) break;
    start -= grapheme.length;
  }
  return start;
}

/** Editable text, as wide as the room that it is given. Tab, Esc and the keys that it has no use for are passed on. */
export function TextField({ value, onChange, active = true, placeholder = "", ...props }: TextFieldProps) {
  const { rows, extension, separator } = props;
  const ui = useUi();
  const box = useBox();
  const width = Math.max(box.width - (rows ? 2 : 1), 2);
  const [last, setLast] = useState({ text: value, cursor: value.length });
  const buffer = last.text === value ? last : { text: value, cursor: value.length };
  const onKey = (key: Key) => {
    const next = editText(buffer, key, rows ? width : undefined);
    if (next) setLast(next);
    if (next && next.text !== value) onChange(next.text);
    return next !== undefined;
  };
  const editOutside = async () => onChange(await editExternally(ui.terminal, value, extension));
  useKeys([rows !== undefined && { key: "ctrl+o", label: t("frame.openEditor"), run: editOutside }], {
    active,
    onKey,
    onText: (text) => onKey({ name: "paste", text: separator ? text.replace(/[\n\t]+/g, separator) : text }),
  });
  const layout = rows && box.width > 0 ? layOut(buffer, width) : undefined;
  const first = useWindow(active && layout ? layout.row : 0, layout?.rows.length ?? 1, rows ?? 1);
  const left = useRef(0);
  let content = [<Text key="empty" />];
  if (value === "") {
    const hint = <Text dimColor>{clip(placeholder, width)}</Text>;
    content = [
      <Text key="empty">
        {active && (
          <Text inverse underline>
            {" "}
          </Text>
        )}
        {hint}
      </Text>,
    ];
  } else if (layout && rows) {
    content = layout.rows.slice(first, first + rows).map(({ start, end }, row) => {
      const text = value.slice(start, end);
      const here = active && first + row === layout.row;
      const padding = width + 1 - widthOf(text) - (here && buffer.cursor === end ? 1 : 0);
      return (
        <Text key={start} wrap="truncate">
          {here ? <CursorRow text={text} cursor={buffer.cursor - start} /> : visible(text)}
          <Text dimColor>{" ".repeat(Math.max(padding, 0)) + scrollBarCell(row, first, rows, layout.rows.length)}</Text>
        </Text>
      );
    });
  } else if (!active) {
    content = [<Text key="line">{clip(value, width + 1)}</Text>];
  } else if (box.width > 0) {
    const least = scrolledTo(value, graphemeAt(value, buffer.cursor)[1], width);
    const most = Math.min(buffer.cursor, scrolledTo(value, value.length, width));
    left.current = graphemeAt(value, Math.max(least, Math.min(left.current, most)))[0];
    content = [
      <Text key="line" wrap="truncate">
        <CursorRow text={head(value.slice(left.current), width)} cursor={buffer.cursor - left.current} />
      </Text>,
    ];
  }
  return (
    <Box ref={box.ref} width="100%" height={rows ?? 1}>
      <Box position="absolute" flexDirection="column" width={box.width}>
        {content}
      </Box>
    </Box>
  );
}

/**
 * Every one of Ink's own widgets hears every key, so the router decides which keys reach them. This gives a function that
 * hands on what the terminal sent.
 */
export function useWidget(): (sent: string | undefined) => boolean {
  const { stdin } = useStdin();
  return (sent) => {
    if (sent) stdin.write(sent);
    return sent !== undefined;
  };
}

interface ShortFieldProps extends Pick<TextFieldProps, "value" | "onChange" | "active" | "placeholder"> {
  masked?: boolean;
}

/** A field for a token, a day or another short value with no spaces. Those that a paste brings along are left out. */
export function ShortField({ value, onChange, active = true, placeholder, masked }: ShortFieldProps) {
  const send = useWidget();
  const focus = useOnTop() && active;
  useKeys([{ key: ["ctrl+u", "ctrl+w"], run: () => onChange("") }], {
    active,
    onText: (text) => send(text.replace(/\s/g, "")),
    onKey: ({ name, sent }) => ["left", "right", "backspace", "delete"].includes(name) && send(sent),
  });
  return (
    <Box width="100%" height={1} overflow="hidden">
      <TextInput
        value={value}
        onChange={onChange}
        focus={focus}
        placeholder={placeholder}
        mask={masked ? "•" : undefined}
      />
    </Box>
  );
}
