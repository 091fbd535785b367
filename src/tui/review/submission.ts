// The record that a curator is asked to take in: its metadata, its checks and its files.
import path from "node:path";
import type { RepoClient } from "../../sdk/client.js";
import { ifFound } from "../../sdk/errors.js";
import { toBody } from "../../sdk/metadata/body.js";
import { decodeText } from "../../sdk/metadata/read/text-file.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import type { RepoRequest } from "../../sdk/wire/schemas.js";
import { previewText } from "../editor/dialogs/preview-text.js";
import { formFields } from "../editor/model/form-fields.js";
import { problemText } from "../editor/model/problems.js";
import { Terms } from "../editor/model/terms.js";
import type { Ui } from "../frame/ui.js";
import { showSize, t } from "../i18n.js";
import { matching } from "../parts/matching.js";
import { showActions } from "../parts/menu.js";
import { SYMBOLS } from "../parts/text.js";
import { showText } from "../parts/text-screen.js";
import type { TextBlock } from "../parts/text-view.js";
import { showSearch } from "../parts/typeahead.js";
import { labelled } from "../record-summary.js";
import { recordOf } from "./decide.js";

/** Of a larger file, only the start is shown. */
const MAX_SHOWN_BYTES = 100_000;

export interface Submission {
  record: RepoRecord;
  metadata: TextBlock[];
  checks: TextBlock[];
  files: { key: string; size: number }[];
}

/** It is `undefined` for a request that is closed, or that asks for something else. */
export async function readSubmission(
  client: RepoClient,
  request: RepoRequest,
  signal: AbortSignal,
): Promise<Submission | undefined> {
  if (!request.is_open || !/^community-(submission|inclusion)$/.test(request.type)) return undefined;
  const record = await ifFound(recordOf(client, request, signal));
  if (!record) return undefined;
  const { problems } = await client.drafts.checkStored(record.id, { signal });
  const checks = problems.map((problem) => ({
    text: `${SYMBOLS[problem.severity]} ${problemText(problem)}`,
    look: problem.severity,
  }));
  const allIsWell: TextBlock = { text: `${SYMBOLS.success} ${t("editor:checklist.done")}`, look: "success" };
  const [terms, fields] = [new Terms(client, false), formFields(client.profile)];
  terms.learn(record, fields);
  const files = Object.values(record.files.entries ?? {}).map(({ key, size }) => ({ key, size: size ?? 0 }));
  const metadata = previewText({ work: toBody(record), terms, fields, files });
  return { record, metadata, checks: checks.length > 0 ? checks : [allIsWell], files };
}

async function lookInto(ui: Ui, client: RepoClient, record: RepoRecord, key: string): Promise<void> {
  const bytes = await ui.busy(t("frame.loading"), async (signal) => {
    let start = Buffer.alloc(0);
    for await (const chunk of await client.files.read(record, key, { signal })) {
      start = Buffer.concat([start, chunk]);
      if (start.length > MAX_SHOWN_BYTES) break;
    }
    return start;
  });
  const isCut = bytes.length > MAX_SHOWN_BYTES;
  // Cutting at the end of a line leaves no half of a character.
  const lineEnd = bytes.lastIndexOf("\n", MAX_SHOWN_BYTES);
  const { text } = decodeText(isCut ? bytes.subarray(0, lineEnd > 0 ? lineEnd : MAX_SHOWN_BYTES) : bytes);
  if (text.includes("\0")) return ui.flash(t("request.notText"), "warning");
  await showText(ui, key, isCut ? [text, "…"] : [text]);
}

/** A stranger's file goes into a folder of its record's id, where it can replace nothing. */
async function download(ui: Ui, client: RepoClient, record: RepoRecord, key: string): Promise<void> {
  const [file] = await ui.busy(t("frame.loading"), async (signal) => {
    const files = await client.files.download(record, ".", {
      include: [key],
      join: false,
      folderPerRecord: true,
      signal,
    });
    return files.filter((one) => one.key === key);
  });
  ui.flash(labelled(t("request.download"), path.relative(".", file?.path ?? ".")));
}

export async function browseSubmittedFiles(ui: Ui, client: RepoClient, { record, files }: Submission): Promise<void> {
  const choices = files.map(({ key, size }) => ({ value: key, label: key, detail: showSize(size) }));
  const search = async (text: string) => matching(choices, text, ({ label }) => [label]);
  const key = await showSearch(ui, { title: t("home.files"), search });
  if (key === undefined) return;
  await showActions(ui, key, [
    { label: t("request.read"), run: () => lookInto(ui, client, record, key) },
    { label: t("request.download"), run: () => download(ui, client, record, key) },
  ]);
}
