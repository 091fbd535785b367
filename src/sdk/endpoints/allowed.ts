import { enforce, type Refusal } from "../rules/index.js";
import type { CallOptions, Session } from "../session.js";
import type { RepoRecord } from "../wire/record.js";
import { locate, type RecordRef } from "./locate.js";

/** Returns the record if `rule` allows it. The caller's copy may be out of date, so it is read again before a refusal. */
export async function allowedRecord(
  session: Session,
  ref: RecordRef,
  rule: (record: RepoRecord) => Refusal | undefined,
  options: CallOptions,
): Promise<RepoRecord> {
  if (typeof ref !== "string" && !rule(ref)) return ref;
  const record = await locate(session, ref, ["draft", "published"], options);
  enforce(rule(record));
  return record;
}
