import { realpath } from "node:fs/promises";
import * as z from "zod";
import { option } from "../advice.js";
import { flag, text } from "../arguments.js";
import { locate } from "../endpoints/locate.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import { ifFound, StateError } from "../errors.js";
import { applyPatch, toBody } from "../metadata/body.js";
import type { RecordInput } from "../metadata/types.js";
import { readRecordFileIfAny, writeRecordFile } from "../metadata/write.js";
import { CallOptions, type Session, type WritingSession } from "../session.js";
import type { RepoRecord } from "../wire/record.js";
import { markSeen } from "./memory.js";

export const PullOptions = z.object({
  ...CallOptions.shape,
  /** The YAML or JSON file to write or update. Default: `record.yaml`. */
  output: text.optional(),
  /** Takes what is published even where the record has a draft. */
  published: flag.optional(),
  /** Writes into a file that belongs to another record. */
  overwrite: flag.optional(),
});
export type PullOptions = z.infer<typeof PullOptions>;

export interface PullResult {
  id: string;
  file: string;
  created: boolean;
}

/** Whether a file's `record:` names some version of `record`. */
async function isAbout(session: Session, named: string, record: RepoRecord, options: CallOptions): Promise<boolean> {
  if (named === record.id || named === record.parent.id) return true;
  return (await ifFound(locate(session, named, ["draft", "published"], options)))?.parent.id === record.parent.id;
}

/** Stops a pull from replacing the values of another record's file. */
function assertReplaceable(file: string, before: RecordInput, record: RepoRecord, options: PullOptions): void {
  const { title } = applyPatch({ metadata: {} }, before.patch).metadata;
  const hasOtherTitle = title !== undefined && title !== record.metadata.title;
  // A file that the user has named is only protected by its `record:`, and the default file by its title too.
  const isAnotherRecords = before.record !== undefined || (hasOtherTitle && options.output === undefined);
  if (options.overwrite || !isAnotherRecords) return;
  const about = before.record === undefined ? `"${title}"` : `record ${before.record}`;
  throw new StateError("other_record", `${file} is about ${about}, not about record ${record.id}.`, {
    hint: `Name another file with ${option("output")}, or add ${option("overwrite")} to replace its values.`,
  });
}

/** Writes a record's metadata into a record file. A file that is there keeps its comments and its order. */
export async function pullRecord(session: WritingSession, ref: RecordRef, options: PullOptions): Promise<PullResult> {
  const { output: file = "record.yaml", published } = options;
  const record = await locate(session, ref, published ? ["published"] : ["draft", "published"], options);
  const before = await readRecordFileIfAny(file);
  const isOurs = before?.record !== undefined && (await isAbout(session, before.record, record, options));
  if (before && !isOurs) assertReplaceable(file, before, record, options);
  // The id of another version would no longer say which version the file describes.
  const namesOtherVersion = /^[\w-]+$/.test(before?.record ?? "") && before?.record !== record.parent.id;
  await writeRecordFile(file, toBody(record), { record: isOurs && !namesOtherVersion ? undefined : record.id });
  await markSeen(session, record, await realpath(file));
  return { id: record.id, file, created: !before };
}
