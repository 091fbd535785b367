import { type ComparisonProfile, fieldValues } from "../metadata/compare.js";
import { fieldsOf } from "../metadata/sections.js";
import type { RecordBody } from "../wire/metadata.js";

export interface ChangedField {
  field: string;
  /** Each side in the server's form; `null` where it has nothing. */
  server: unknown;
  file: unknown;
}

export interface FieldChange extends ChangedField {
  /** The two sides as a record file would have them, each line led by `-` (server), `+` (file) or a space. */
  lines: string[];
}

/** What saving `wanted` over `held` would change, after the server's normalising. With no `held`, all is new. */
export function changedFields(held: RecordBody | undefined, wanted: RecordBody, profile: ComparisonProfile) {
  const [before, after] = [held ? fieldValues(held, profile) : {}, fieldValues(wanted, profile)];
  const [theirs, ours] = [new Map(held ? fieldsOf(held) : []), new Map(fieldsOf(wanted))];
  return Object.keys({ ...before, ...after })
    .filter((field) => before[field] !== after[field])
    .map(
      (field): ChangedField => ({
        field,
        server: (field in before ? theirs.get(field) : null) ?? null,
        file: (field in after ? ours.get(field) : null) ?? null,
      }),
    );
}

async function asText(field: string, value: unknown): Promise<string> {
  if (value === null) return "";
  const { shortRecord } = await import("../metadata/write.js");
  const [section = "", ...key] = field.split(".");
  const part = { metadata: {}, [section]: { [key.join(".")]: value } } as RecordBody;
  // A record file omits default values and writes `access` as one block, so those are shown as plain values.
  const { yaml } = section === "access" ? { yaml: "" } : await shortRecord(part);
  return yaml || `${field}: ${typeof value === "string" ? value : JSON.stringify(value)}\n`;
}

/** Adds the lines that show each change to a person. */
export async function withLines(changes: readonly ChangedField[]): Promise<FieldChange[]> {
  const { diffLines } = await import("../metadata/values/line-diff.js");
  const described: FieldChange[] = [];
  for (const change of changes) {
    const { field, server, file } = change;
    described.push({ ...change, lines: diffLines(await asText(field, server), await asText(field, file)) });
  }
  return described;
}
