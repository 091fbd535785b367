import { useState } from "react";
import { optionalLink } from "../../../sdk/wire/record.js";
import { useKeys } from "../../frame/hooks.js";
import type { Binding } from "../../frame/router.js";
import { showSize, t } from "../../i18n.js";
import { copyText } from "../../parts/address.js";
import { List } from "../../parts/list.js";
import { matching } from "../../parts/matching.js";
import { showActions } from "../../parts/menu.js";
import { Line, type Look, SYMBOLS } from "../../parts/text.js";
import { SearchBox } from "../../parts/typeahead.js";
import { filesText } from "../../record-summary.js";
import { errorText, refusalText } from "../../wording.js";
import { type ServerContext, savedRecord } from "../context.js";
import { openInBrowser } from "../dialogs/outcome.js";
import { removeFiles, removeLabel, retryFiles } from "../flows/files.js";
import { type FileRow, isStuck } from "../model/state.js";
import { percentOf } from "./progress.js";

const LOOKS: Record<FileRow["status"], Look> = {
  waiting: "muted",
  uploading: "info",
  verifying: "info",
  done: "success",
  failed: "error",
  pending: "warning",
};

const STATUS_SYMBOLS = {
  done: SYMBOLS.success,
  failed: SYMBOLS.error,
  pending: SYMBOLS.warning,
  waiting: "·",
  verifying: "…",
};

export function progressOf({ status, bytes = 0, size }: FileRow, bar: number): string {
  if (status !== "uploading") {
    return `${STATUS_SYMBOLS[status]} ${t(`editor:files.status.${status}`)}`;
  }
  const filled = Math.min(Math.floor((bar * bytes) / Math.max(size, 1)), bar);
  return `${"█".repeat(filled)}${"░".repeat(bar - filled)} ${percentOf(bytes, size).padStart(4)}`;
}

const DEFAULT_PREVIEW = "★";

export function fileHint(file: FileRow, defaultPreview: unknown): string {
  if (file.status === "failed") return errorText(file.error);
  if (file.status === "pending") return t("editor:files.pending");
  if (file.status === "waiting") return t("editor:files.waiting");
  const preview = file.key === defaultPreview && `${DEFAULT_PREVIEW} ${t("editor:field.defaultPreview")}`;
  return [preview, file.key, file.checksum].filter(Boolean).join(" · ");
}

/** The files whose names match what was typed into the table's search box. */
export function filesMatching(files: readonly FileRow[], search: string): readonly FileRow[] {
  return search.trim() ? matching(files, search.trim(), ({ key }) => [key]) : files;
}

/** What can be done with the file under the cursor, or with the selected files where there are any. */
export function fileActions(context: ServerContext, file: FileRow, selected: readonly FileRow[]): (Binding | false)[] {
  const { ui, editor, server } = context;
  const targets = selected.length > 0 ? selected : [file];
  const disabled = refusalText(editor.actions().changeFiles.refusal);
  const isPreview = editor.work.files?.default_preview === file.key;
  const address = async () => {
    const entries = await ui.busy(t("frame.loading"), (signal) =>
      server.client.files.list(savedRecord(context), { signal }),
    );
    const entry = entries.find(({ key }) => key === file.key);
    return (entry && optionalLink(entry, "content")) ?? "";
  };
  const isDone = file.status === "done";
  return [
    targets.some(isStuck) && {
      key: "t",
      label: t("frame.retry"),
      disabled,
      run: () => retryFiles(context, targets.filter(isStuck)),
    },
    { key: ["d", "delete"], label: removeLabel(targets), disabled, run: () => removeFiles(context, targets) },
    isDone && {
      key: "*",
      label: t("editor:field.defaultPreview"),
      disabled: refusalText(editor.readOnly),
      run: () => editor.set("files.default_preview", isPreview ? undefined : file.key),
    },
    isDone && {
      key: "o",
      label: t("home.browse"),
      quiet: true,
      run: async () => openInBrowser(context, await address()),
    },
    isDone && { key: "y", label: t("home.copyAddress"), quiet: true, run: async () => copyText(ui, await address()) },
  ];
}

interface FileTableProps {
  context: ServerContext;
  /** Those that match `search`. */
  files: readonly FileRow[];
  search: string;
  onSearch(text: string): void;
  index: number;
  onIndex(index: number): void;
  /** Whether the Files section has the focus, be it on the table or above it. */
  inSection: boolean;
  width: number;
}

export function FileTable({ context, files, search, onSearch, index, onIndex, inSection, width }: FileTableProps) {
  const { ui, editor } = context;
  const [searching, setSearching] = useState(false);
  const [ticked, setTicked] = useState<readonly string[]>([]);
  const file = files[index];
  const active = inSection && file !== undefined && !searching;
  // A file that the search hides does not count as selected, so that nothing is deleted unseen.
  const selected = files.filter(({ key }) => ticked.includes(key));
  const toggle = ({ key }: FileRow) => {
    setTicked(ticked.includes(key) ? ticked.filter((other) => other !== key) : [...ticked, key]);
    onIndex(Math.min(index + 1, files.length - 1));
  };
  const selectAll = () => setTicked(selected.length === files.length ? [] : files.map(({ key }) => key));
  const clear = () => {
    if (searching || selected.length === 0) onSearch("");
    setTicked([]);
    setSearching(false);
  };
  const startSearch = () => {
    setSearching(true);
    onIndex(0);
  };
  const hasSomethingToClear = searching || search !== "" || selected.length > 0;
  const actions = active ? fileActions(context, file, selected) : [];
  const openMenu = () => showActions(ui, selected.length > 0 ? filesText(selected) : (file?.key ?? ""), actions);
  useKeys(
    [
      active && { key: "enter", label: t("frame.actions"), quiet: true, run: openMenu },
      active && { key: "space", label: t("editor:files.select"), run: () => toggle(file) },
      active && { key: "ctrl+a", label: t("editor:files.selectAll"), quiet: true, run: selectAll },
      searching && { key: ["enter", "down", "tab"], label: t("home.toResults"), run: () => setSearching(false) },
      !searching && editor.state.files.length > 0 && { key: "/", label: t("home.search"), run: startSearch },
      ...actions,
      hasSomethingToClear && { key: "escape", label: t("frame.clear"), run: clear },
    ],
    { active: inSection },
  );
  const bar = width > 90 ? 16 : 7;
  const preview = editor.work.files?.default_preview;
  const tickBox = ({ key }: FileRow) => (ticked.includes(key) ? "[x]" : "[ ]");
  return (
    <>
      {searching || search ? (
        <SearchBox value={search} onChange={onSearch} active={inSection && searching} onFocus={startSearch} />
      ) : (
        <Line />
      )}
      <List
        items={files}
        columns={[
          ...(selected.length > 0 ? [{ cell: tickBox }] : []),
          { title: t("editor:field.name"), cell: ({ key }) => key, width: "grow", keepEnd: true },
          { cell: ({ key }) => (key === preview ? DEFAULT_PREVIEW : ""), width: 1, look: () => "accent" },
          { title: t("editor:files.size"), cell: ({ size }) => showSize(size), align: "right" },
          {
            title: t("editor:files.progress"),
            cell: (row) => progressOf(row, bar),
            look: ({ status }) => LOOKS[status],
          },
        ]}
        index={index}
        onIndex={onIndex}
        onFocus={() => setSearching(false)}
        active={active}
        empty={t(search ? "frame.noMatch" : "editor:files.none")}
      />
    </>
  );
}
