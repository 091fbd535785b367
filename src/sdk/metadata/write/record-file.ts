import { access, constants, mkdir, realpath, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import { method } from "../../advice.js";
import { InputError, systemCode } from "../../errors.js";
import { writeWhole } from "../../state/replace.js";
import type { RecordBody } from "../../wire/metadata.js";
import { formatOf } from "../formats/detect.js";
import { Findings } from "../messages.js";
import { isJson, parseText, withPlainSpaces } from "../read/parse.js";
import { readTextFile } from "../read/text-file.js";
import { isBranch, isNull, plain } from "../read/tree.js";
import { readRecord } from "../read.js";
import type { RecordExtras, RecordInput } from "../types.js";
import { editYaml } from "./edit-yaml.js";
import { BLANK_FILE, type Edit, type ExistingFile, planEdits, planRecordId } from "./edits.js";

async function editJson(text: string, edits: Edit[]): Promise<string> {
  const { applyEdits, modify } = await import("jsonc-parser");
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.startsWith("\t"), tabSize: indent.length, eol: "\n" };
  return edits.reduce(
    (json, edit) => applyEdits(json, modify(json, edit.path, edit.value, { formattingOptions })),
    text,
  );
}

/** What a file holds, or `undefined` if that is nothing but comments. */
async function contentOf(file: string, text: string): Promise<(ExistingFile & { input: RecordInput }) | undefined> {
  const tree = await parseText(text, file, new Findings());
  if (isNull(tree)) return undefined;
  const format = isBranch(tree) ? formatOf(tree, file) : undefined;
  if (format) {
    throw new InputError("foreign_format", `${file} is in the format of ${format}, which is read but never written.`, {
      hint: `Write to record.yaml instead. ${method("initRecordFile")} makes one from this file.`,
    });
  }
  return { input: await readRecord([file]), data: plain(tree) as ExistingFile["data"] };
}

function unwritable(file: string, cause: unknown): InputError {
  return new InputError("unwritable_file", `Cannot write ${file} (${systemCode(cause)}).`, {
    hint: "Check the path, and that you may write there.",
    cause,
  });
}

/** Replaces a file in one step. What is no plain file, such as `/dev/stdout`, is simply written to. */
export async function replaceFile(file: string, text: string): Promise<void> {
  try {
    const old = await stat(file).catch(() => undefined);
    if (old && !old.isFile()) return await writeFile(file, text);
    await mkdir(path.dirname(file), { recursive: true });
    await writeWhole(file, text);
  } catch (error) {
    throw unwritable(file, error);
  }
}

/** A file's text, or `undefined` where there is no such file yet. */
export async function textIfAny(file: string): Promise<string | undefined> {
  const found = await stat(file).catch(() => undefined);
  return found && (found.isFile() || found.isDirectory()) ? (await readTextFile(file)).text : undefined;
}

export async function inputIfAny(file: string): Promise<RecordInput | undefined> {
  return (await contentOf(file, (await textIfAny(file)) ?? ""))?.input;
}

async function editFile(file: string, plan: (existing: ExistingFile) => Edit[] | Promise<Edit[]>): Promise<void> {
  const original = await textIfAny(file);
  const text = withPlainSpaces(original?.replace(/\r\n?/g, "\n") ?? "");
  const edits = await plan((await contentOf(file, text)) ?? BLANK_FILE);
  if (original !== undefined && edits.length === 0) return;
  const json = text.trim() ? isJson(text, file) : /\.json$/i.test(file);
  const edited = json ? await editJson(text.trim() ? text : "{}\n", edits) : editYaml(text, edits);
  await replaceFile(file, original?.includes("\r\n") ? edited.replaceAll("\n", "\r\n") : edited);
}

export function updateRecordFile(file: string, body: RecordBody, extras: RecordExtras): Promise<void> {
  return editFile(file, (existing) => planEdits(existing, body, extras));
}

export function setRecordId(file: string, id: string): Promise<void> {
  return editFile(file, (existing) => planRecordId(existing, id));
}

/** Throws unless `file` is a record file on disk that this user may replace. */
export async function assertEditable(file: string): Promise<void> {
  await inputIfAny(file);
  try {
    await access(path.dirname(await realpath(file)), constants.W_OK);
  } catch (error) {
    throw unwritable(file, error);
  }
}
