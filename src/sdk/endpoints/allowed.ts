import { enforce, type Refusal } from "../rules/refusal.js";
import type { CallOptions, Session } from "../session.js";
import type { RepoRecord } from "../wire/record.js";
import { locate, type Side } from "./locate.js";
import type { RecordRef } from "./record-ref.js";

type Rule = (record: RepoRecord) => Refusal | undefined;

/** Reads the record afresh, and returns it if `rule` allows it. Of a record under correction it reads the first side. */
export async function freshAllowedRecord(
  session: Session,
  ref: RecordRef,
  rule: Rule,
  options: CallOptions,
  sides: readonly Side[] = ["draft", "published"],
): Promise<RepoRecord> {
  const record = await locate(session, ref, sides, options);
  enforce(rule(record));
  return record;
}

/** Returns the record if `rule` allows it. The caller's copy may be out of date, so it is read again before a refusal. */
export async function allowedRecord(
  session: Session,
  ref: RecordRef,
  rule: Rule,
  options: CallOptions,
): Promise<RepoRecord> {
  return typeof ref !== "string" && !rule(ref) ? ref : freshAllowedRecord(session, ref, rule, options);
}
