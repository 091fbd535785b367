import { Box } from "ink";
import { type ReactNode, useState } from "react";
import { useKeys } from "../../frame/hooks.js";
import { t } from "../../i18n.js";
import { clamp, wrapText } from "../../parts/measure.js";
import { MouseArea } from "../../parts/mouse-area.js";
import { Panel } from "../../parts/page.js";
import { Paragraph } from "../../parts/text.js";
import { type EditorContext, isOnServer, type PaneProps } from "../context.js";
import { SECTIONS, type SectionName } from "../model/fields.js";
import { FileTable, fileHint, filesMatching } from "./file-table.js";
import { layOutRows, RowList } from "./row-list.js";
import { isField, isFocusable, noteRow, withLongerLists } from "./rows.js";
import { goToRow, rowsOf } from "./sections.js";

/** What a panel's border and padding take. */
const FRAME = { width: 4, height: 2 };
const MAX_HINT_ROWS = 3;
const LEAST_TABLE_ROWS = 4;
/** From this height on, the sections that follow are shown under the open one. */
const TALL = 24;
/** As a row of the cursor, this stands for a section's last. */
const LAST_ROW = Number.MAX_SAFE_INTEGER;

const hasFileTable = (context: EditorContext, section: SectionName) =>
  section === "files" && context.editor.work.files?.enabled !== false && isOnServer(context);

/** The section under the cursor: its rows, for files the table below them, and a hint for the row in focus. */
function OpenSection({ context, cursor, width, height }: PaneProps) {
  const { editor } = context;
  const [search, setSearch] = useState("");
  const active = cursor.pane === "fields";
  const rows = rowsOf(context, cursor.section);
  const hasTable = hasFileTable(context, cursor.section);
  const files = hasTable ? filesMatching(editor.state.files, search) : [];
  // The cursor counts the rows, and then the files.
  const stops = [
    ...rows.flatMap((row, at) => (isFocusable(row) ? [at] : [])),
    ...files.map((_, at) => rows.length + at),
  ];
  const index = stops.find((at) => at >= cursor.row) ?? stops.at(-1) ?? 0;
  const inTable = files.length > 0 && index >= rows.length;
  const isSearchOpen = cursor.row >= rows.length && search !== "";
  const go = (row: number) => context.cursor.set({ ...cursor, pane: "fields", row });
  const here = { ...cursor, row: index };
  /** Past either end of a section, the cursor walks into its neighbour. */
  const step = (by: 1 | -1) => {
    const row = by > 0 ? stops.find((at) => at > index) : stops.findLast((at) => at < index);
    if (row !== undefined) return go(row);
    const neighbour = SECTIONS[SECTIONS.findIndex(({ name }) => name === cursor.section) + by];
    if (neighbour) context.cursor.set({ pane: "fields", section: neighbour.name, row: by > 0 ? 0 : LAST_ROW });
  };
  useKeys(
    [
      { key: ["down", "wheeldown"], run: () => step(1) },
      { key: ["up", "wheelup"], run: () => step(-1) },
      { key: "tab", run: () => goToRow(context, here, 1, isFocusable) },
      { key: "shift+tab", run: () => goToRow(context, here, -1, isFocusable) },
    ],
    { active },
  );
  const inner = { width: width - FRAME.width, height: height - FRAME.height };
  const [row, file] = [rows[index], files[index - rows.length]];
  const disabled = row?.enter?.disabled;
  const about = file ? fileHint(file, editor.work.files?.default_preview) : (disabled ?? row?.hint ?? "");
  const hint = active ? about : "";
  const hintLook = disabled ? "warning" : "muted";
  const wantedHintRows = Math.max(hint ? wrapText(hint, inner.width, MAX_HINT_ROWS).length : 0, hasTable ? 2 : 0);
  const hintRows = clamp(wantedHintRows, 0, inner.height - (hasTable ? LEAST_TABLE_ROWS : 1));
  const free = inner.height - hintRows;
  const rowsHeight = hasTable ? clamp(layOutRows(rows, inner.width).length, 1, free - LEAST_TABLE_ROWS) : free;
  return (
    <Panel title={t(`editor:section.${cursor.section}`)} focused={active} width={width} height={height}>
      <RowList
        context={context}
        rows={withLongerLists(rows, rowsHeight - layOutRows(rows, inner.width).length)}
        onNextField={() => goToRow(context, here, 1, isField)}
        index={inTable ? undefined : index}
        onIndex={go}
        active={active && !inTable && !isSearchOpen}
        width={inner.width}
        height={rowsHeight}
      />
      {hasTable && isOnServer(context) && (
        <FileTable
          context={context}
          files={files}
          search={search}
          onSearch={setSearch}
          index={inTable ? index - rows.length : -1}
          onIndex={(at) => go(rows.length + at)}
          inSection={active}
          width={inner.width}
        />
      )}
      <Box height={hintRows} flexShrink={0} alignItems="flex-end">
        {hint && hintRows > 0 && (
          <Paragraph look={file?.status === "failed" ? "error" : hintLook} rows={hintRows}>
            {hint}
          </Paragraph>
        )}
      </Box>
    </Panel>
  );
}

/** The rows of a section that is in sight but not open. The files are only named. */
function restingRows(context: EditorContext, section: SectionName) {
  const names = hasFileTable(context, section) ? context.editor.state.files.map(({ key }) => key).join(" · ") : "";
  return [...rowsOf(context, section), ...(names ? [noteRow(names, "strong", { wrap: 2 })] : [])];
}

/** The open section and, in a tall terminal, as many of those after it as fit. */
export function SectionPane({ context, cursor, width, height }: PaneProps) {
  const innerWidth = width - FRAME.width;
  const needed =
    layOutRows(withLongerLists(rowsOf(context, cursor.section), height), innerWidth).length +
    FRAME.height +
    MAX_HINT_ROWS;
  const sharesPane = height >= TALL && !hasFileTable(context, cursor.section);
  const following = sharesPane ? SECTIONS.slice(SECTIONS.findIndex(({ name }) => name === cursor.section) + 1) : [];
  const panels: ReactNode[] = [];
  let used = 0;
  for (const { name } of following) {
    const room = height - needed - used - FRAME.height;
    if (room < 2) break;
    const rows = restingRows(context, name);
    const rowsHeight = Math.min(layOutRows(rows, innerWidth).length, room);
    const go = (row: number) => context.cursor.set({ pane: "fields", section: name, row });
    used += rowsHeight + FRAME.height;
    panels.push(
      <MouseArea key={name} flexShrink={0} onClick={() => go(0)}>
        <Panel title={t(`editor:section.${name}`)} width={width} height={rowsHeight + FRAME.height}>
          <RowList
            context={context}
            rows={rows}
            index={undefined}
            onIndex={go}
            active={false}
            width={innerWidth}
            height={rowsHeight}
          />
        </Panel>
      </MouseArea>,
    );
  }
  return (
    <Box flexDirection="column" width={width} flexShrink={0}>
      <OpenSection key={cursor.section} context={context} cursor={cursor} width={width} height={height - used} />
      {panels}
    </Box>
  );
}
