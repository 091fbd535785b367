import { Box } from "ink";
import { clamp, Line, Panel, Paragraph, t, useKeys, wrapText } from "../../parts/index.js";
import { isOnServer, type PaneProps } from "../context.js";
import { FileTable, fileHint } from "./file-table.js";
import { layOutRows, RowList } from "./row-list.js";
import { isFocusable } from "./rows.js";
import { rowsOf } from "./sections.js";

/** The section under the cursor: its rows, for files the table below them, and a hint for the row in focus. */
export function SectionPane({ context, cursor, width, height }: PaneProps) {
  const { editor } = context;
  const active = cursor.pane === "fields";
  const rows = rowsOf(context, cursor.section);
  const hasTable = cursor.section === "files" && editor.work.files?.enabled !== false && isOnServer(context);
  const files = hasTable ? editor.state.files : [];
  // The cursor counts the rows, and then the files.
  const stops = [
    ...rows.flatMap((row, at) => (isFocusable(row) ? [at] : [])),
    ...files.map((_, at) => rows.length + at),
  ];
  const index = stops.find((at) => at >= cursor.row) ?? stops.at(-1) ?? 0;
  const inTable = index >= rows.length;
  const go = (row: number | undefined) => row !== undefined && void context.cursor.set({ ...cursor, row });
  useKeys(
    [
      { key: "down", run: () => go(stops.find((at) => at > index)) },
      { key: "up", run: () => go(stops.findLast((at) => at < index)) },
    ],
    { active },
  );
  const inner = { width: width - 4, height: height - 2 };
  const [row, file] = [rows[index], files[index - rows.length]];
  const disabled = row?.enter?.disabled;
  const hint = !active ? "" : file ? fileHint(file) : (disabled ?? row?.hint ?? "");
  const wanted = Math.max(hint ? wrapText(hint, inner.width, 3).length : 0, hasTable ? 2 : 0);
  const hintRows = clamp(wanted, 0, inner.height - (hasTable ? 4 : 1));
  const free = inner.height - hintRows;
  const rowsHeight = hasTable ? clamp(layOutRows(rows, inner.width).length, 1, free - 4) : free;
  return (
    <Panel title={t(`editor:section.${cursor.section}`)} focused={active} width={width} height={height}>
      <RowList
        key={cursor.section}
        context={context}
        rows={rows}
        index={inTable ? undefined : index}
        onIndex={go}
        active={active && !inTable}
        width={inner.width}
        height={rowsHeight}
      />
      {hasTable && (
        <>
          <Line />
          <FileTable
            context={context}
            index={inTable ? index - rows.length : -1}
            onIndex={(at) => go(rows.length + at)}
            active={active && inTable}
            width={inner.width}
          />
        </>
      )}
      <Box height={hintRows} flexShrink={0} alignItems="flex-end">
        {hint && hintRows > 0 && (
          <Paragraph look={file?.status === "failed" ? "error" : disabled ? "warning" : "muted"} rows={hintRows}>
            {hint}
          </Paragraph>
        )}
      </Box>
    </Panel>
  );
}
