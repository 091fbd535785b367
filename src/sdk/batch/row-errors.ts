// The engine's errors, as a table reports them.

import type { ErrorCode } from "../codes/registry.js";
import type { Prepared } from "../deposit/plan/prepare.js";
import { NetworkError, type RepoError, StateError } from "../errors.js";
import { groupBy } from "../group-by.js";
import type { Row } from "./rows.js";
import type { Cause, TableProblems } from "./table-problems.js";

const ROW_DOUBTS: Partial<Record<ErrorCode, ErrorCode>> = {
  other_deposit: "row_differs",
  ambiguous_record: "row_ambiguous",
  record_deleted: "row_record_deleted",
};

const SETTLE =
  "In the row's `record` column, put the id of the record that it should change, or `new` for a record of its own.";

/** A row settles a doubt in a column, where a deposit does so with an option. */
export function forRow(error: RepoError): RepoError {
  const { message, params, recordId } = error;
  const doubt = ROW_DOUBTS[error.code];
  if (doubt) return Object.assign(new StateError(doubt, message, { hint: SETTLE, params }), { recordId });
  if (error.code !== "index_behind") return error;
  return Object.assign(new NetworkError("row_not_indexed", message, { hint: "Run the batch again later." }), {
    recordId,
  });
}

/**
 * Adds the mistakes that the engine has found to the table's. It returns the rows that are right in themselves, but whose
 * record is in doubt or cannot be changed as it stands. Those fail, and do not stop the others.
 */
export function reportMistakes({ planned, inputs }: Prepared<Row>, problems: TableProblems) {
  for (const { source, plan } of planned) problems.add(source, plan.warnings);
  // Pulled rows can stand for several versions of one record.
  const subjectOf = ({ found, intent }: Row) => (intent.inPlace ? found?.record.id : found?.record.parent.id);
  const named = inputs.filter(({ found }) => found?.by === "name");
  for (const [first, ...later] of groupBy(named, subjectOf).values()) {
    const message = `Row ${first?.source.number} names the same record, or another version of it. Keep one of the two.`;
    for (const { source } of later) problems.addMessage(source, message);
  }
  return inputs.filter((row) => {
    const { error, found, source } = row;
    const isAboutItsRecord = error instanceof StateError && (found || error.code in ROW_DOUBTS);
    if (error && !isAboutItsRecord) problems.addError(source, error, causeOf(error, row));
    return isAboutItsRecord;
  });
}

/** The server's checks name the value that they did not find or may not use, and that leads back to its cell. */
function causeOf({ code, message }: RepoError, { source, intent: { input } }: Row): Cause {
  if (/quota|files|access_conflict/.test(code)) return { field: "paths", ...source.pathsPlace };
  const { record, community, share = {} } = input;
  const values = [
    ...Object.keys(share.people ?? {}).map((name) => ({ field: `share.people.${name}`, value: name })),
    ...Object.keys(share.groups ?? {}).map((name) => ({ field: `share.groups.${name}`, value: name })),
    { field: "record", value: record },
    { field: "community", value: community },
  ];
  const named = values.find(({ value }) => value && message.includes(value))?.field;
  const field = named ?? (community && /communit/i.test(code + message) ? "community" : undefined);
  return field === undefined ? { field: "" } : { field, ...input.locate(field) };
}
