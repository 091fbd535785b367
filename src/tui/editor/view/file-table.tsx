import { optionalLink } from "../../../sdk/index.js";
import {
  type Binding,
  copyText,
  errorText,
  List,
  type Look,
  refusalText,
  SYMBOLS,
  showActions,
  showNumber,
  showSize,
  t,
  useKeys,
} from "../../parts/index.js";
import type { ServerContext } from "../context.js";
import { removeFile, retryFile } from "../flows/files.js";
import { type FileRow, isRunning } from "../model/state.js";

const LOOKS: Record<FileRow["status"], Look> = {
  waiting: "muted",
  uploading: "info",
  verifying: "info",
  done: "success",
  failed: "error",
  pending: "warning",
};

export function percentOf(bytes: number, size: number): string {
  return `${showNumber(Math.floor((100 * bytes) / Math.max(size, 1)))}%`;
}

function progressOf({ status, bytes = 0, size }: FileRow, bar: number): string {
  if (status !== "uploading") {
    const mark = {
      done: SYMBOLS.success,
      failed: SYMBOLS.error,
      pending: SYMBOLS.warning,
      waiting: "·",
      verifying: "…",
    }[status];
    return `${mark} ${t(`editor:files.status.${status}`)}`;
  }
  const filled = Math.min(Math.floor((bar * bytes) / Math.max(size, 1)), bar);
  return `${"█".repeat(filled)}${"░".repeat(bar - filled)} ${percentOf(bytes, size).padStart(4)}`;
}

export function fileHint(file: FileRow): string {
  if (file.status === "failed") return errorText(file.error);
  return file.status === "pending" ? t("editor:files.pending") : [file.key, file.checksum].filter(Boolean).join(" · ");
}

interface FileTableProps {
  context: ServerContext;
  index: number;
  onIndex(index: number): void;
  active: boolean;
  width: number;
}

export function FileTable({ context, index, onIndex, active, width }: FileTableProps) {
  const { ui, editor, server } = context;
  const { files, record } = editor.state;
  const file = files[index];
  const preview = editor.work.files?.default_preview;
  const disabled = refusalText(editor.actions().changeFiles.refusal);
  const copyAddress = async (key: string) => {
    const entries = record
      ? await ui.busy(t("frame.loading"), (signal) => server.client.files.list(record, { signal }))
      : [];
    const entry = entries.find((one) => one.key === key);
    if (entry) copyText(ui, optionalLink(entry, "content") ?? "");
  };
  const actions: (Binding | false)[] = !file
    ? []
    : [
        (file.status === "failed" || file.status === "pending") && {
          key: "t",
          label: t("frame.retry"),
          disabled,
          run: () => retryFile(context, file),
        },
        file.status === "done" && {
          key: "space",
          label: t("editor:field.defaultPreview"),
          run: () => editor.set("files.default_preview", preview === file.key ? undefined : file.key),
        },
        {
          key: ["d", "delete"],
          label: t(isRunning(file) ? "editor:files.cancel" : "editor:files.delete"),
          disabled,
          run: () => removeFile(context, file),
        },
        file.status === "done" && {
          key: "y",
          label: t("home.copyAddress"),
          quiet: true,
          run: () => copyAddress(file.key),
        },
      ];
  useKeys(
    [file && { key: "enter", label: t("frame.actions"), run: () => showActions(ui, file.key, actions) }, ...actions],
    { active },
  );
  const bar = width > 70 ? 16 : 7;
  return (
    <List
      items={files}
      columns={[
        { title: t("editor:action.preview"), cell: ({ key }) => (key === preview ? "[x]" : "[ ]") },
        { title: t("editor:field.name"), cell: ({ key }) => key, width: "grow" },
        { title: t("editor:files.size"), cell: ({ size }) => showSize(size), align: "right" },
        {
          title: t("editor:files.progress"),
          cell: (row) => progressOf(row, bar),
          width: bar + 7,
          look: ({ status }) => LOOKS[status],
        },
      ]}
      index={index}
      onIndex={onIndex}
      active={active}
      empty={t("editor:files.none")}
    />
  );
}
