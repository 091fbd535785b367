import { Box, Text } from "ink";
import { useMemo, useState } from "react";
import { useBox, useKeys, useMouse } from "../frame/hooks.js";
import { scrollBarCell } from "./list.js";
import { clamp, fit, wrapText } from "./measure.js";
import { type Look, styleOf } from "./text.js";

/** A paragraph of a `TextView`. */
export type TextBlock = string | { text: string; look?: Look; indent?: number };

export function wrapBlocks(blocks: readonly TextBlock[], width: number): { text: string; look?: Look }[] {
  return blocks.flatMap((block) => {
    const { text, look, indent = 0 } = typeof block === "string" ? { text: block, look: undefined } : block;
    return wrapText(text, Math.max(width - indent, 2)).map((line) => ({ text: " ".repeat(indent) + line, look }));
  });
}

const WHEEL_ROWS = 3;

interface TextViewProps {
  blocks: readonly TextBlock[];
  active?: boolean;
  /** Default: the free room of the column that it stands in. */
  height?: number;
  /** Starts at the end, as a conversation does. */
  fromEnd?: boolean;
}

/** Wrapped text that scrolls. An arrow past either end is passed on. */
export function TextView({ blocks, active = true, height, fromEnd = false }: TextViewProps) {
  const box = useBox();
  const rows = height ?? box.height;
  const lines = useMemo(() => (box.width > 0 ? wrapBlocks(blocks, box.width - 1) : []), [blocks, box.width]);
  const [wanted, setWanted] = useState(fromEnd ? Number.POSITIVE_INFINITY : 0);
  const within = (row: number) => clamp(row, 0, lines.length - rows);
  const first = within(wanted);
  const go = (to: number) => within(to) !== first && void setWanted(within(to));
  useKeys(
    [
      { key: "up", run: () => go(first - 1) },
      { key: "down", run: () => go(first + 1) },
      { key: "pageup", run: () => go(first - rows) },
      { key: "pagedown", run: () => go(first + rows) },
      { key: "home", run: () => go(0) },
      { key: "end", run: () => go(lines.length) },
    ],
    { active },
  );
  useMouse(box.ref, { onWheel: (by) => go(first + by * WHEEL_ROWS) });
  return (
    <Box ref={box.ref} {...(height === undefined ? { flexGrow: 1, flexBasis: 0 } : { height, flexShrink: 0 })}>
      <Box position="absolute" flexDirection="column" width={box.width}>
        {lines.slice(first, first + rows).map(({ text, look }, row) => (
          <Text key={row} wrap="truncate">
            <Text {...styleOf(look)}>{fit(text, box.width - 1)}</Text>
            <Text dimColor>{scrollBarCell(row, first, rows, lines.length)}</Text>
          </Text>
        ))}
      </Box>
    </Box>
  );
}
