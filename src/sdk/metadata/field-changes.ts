import * as z from "zod";
import { object, oneOrMore, text, texts } from "../arguments.js";
import type { RecordSource } from "./types.js";

export const FieldChanges = z.object({
  /** `KEY=VALUE` for each field to set. */
  set: texts.optional(),
  /** `KEY=VALUE` for each entry to add to a list, unless the list has it. */
  add: texts.optional(),
  /** `KEY=VALUE` for the entries to remove from a list: all that have what the value names. */
  remove: texts.optional(),
});
export type FieldChanges = z.infer<typeof FieldChanges>;

export const RecordSources = oneOrMore(
  z.union([text, object<Exclude<RecordSource, string>>()]),
  "the path of a record file, or a record as an object",
);
