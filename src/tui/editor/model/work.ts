import type { RecordInput } from "../../../sdk/metadata/types.js";
import type { DoiChoice } from "../../../sdk/rules/doi.js";
import type { Access, RecordBody } from "../../../sdk/wire/metadata.js";
import { isSame, type Path, valueAt, withValue } from "./paths.js";

/** A record file's `share`, with its people and groups as lists like every other. */
export type ShareLists = Record<string, { name: string; permission: string; expires?: string }[]>;

/** All that the user edits: the record, and what a record file says beside it. */
export type Work = RecordBody & Pick<RecordInput, "record" | "community"> & { doi?: DoiChoice; share?: ShareLists };

export function bodyOf({ metadata, custom_fields, access, pids, files }: Work): RecordBody {
  return { metadata, custom_fields, access, pids, files };
}

export function accessOf(work: Work): Access {
  return work.access ?? { record: "public", files: "public" };
}

export function edited(work: Work, path: Path, value: unknown): Work {
  const next = withValue(work, path, value);
  return next.metadata ? next : { ...next, metadata: {} };
}

/** These merge key by key. `access` merges whole, since a mix of two people's choices could open what both had restricted. */
const SPLIT = ["metadata", "custom_fields", "pids", "files", "share"];

/** The fields of these works. A field changes, merges and conflicts as a whole, such as `metadata.creators`. */
function fieldsOf(...works: Work[]): Path[] {
  const paths = works.flatMap((work) =>
    Object.entries(work).flatMap(([name, value]) =>
      SPLIT.includes(name) ? Object.keys(value ?? {}).map((key) => `${name}.${key}`) : [name],
    ),
  );
  return [...new Set(paths)];
}

export function changedFields(from: Work, to: Work): Path[] {
  return from === to ? [] : fieldsOf(from, to).filter((path) => !isSame(valueAt(from, path), valueAt(to, path)));
}

/** `work` with these fields as `source` has them. */
export function withFieldsFrom(work: Work, source: Work, paths: readonly Path[]): Work {
  return paths.reduce((result, path) => edited(result, path, valueAt(source, path)), work);
}

export interface Merged {
  /** Both sides' changes, with mine where they clash. */
  work: Work;
  /** What only they changed. */
  taken: Path[];
  /** What both changed, differently. The user decides these. */
  conflicts: Path[];
}

/** Joins two lines of work that both started from `base`. */
export function merge(base: Work, mine: Work, theirs: Work): Merged {
  const myChanges = changedFields(base, mine);
  const differing = changedFields(base, theirs).filter((path) => !isSame(valueAt(mine, path), valueAt(theirs, path)));
  return {
    work: withFieldsFrom(theirs, mine, myChanges),
    taken: differing.filter((path) => !myChanges.includes(path)),
    conflicts: differing.filter((path) => myChanges.includes(path)),
  };
}
