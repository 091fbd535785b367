import type { Access, DoiChoice, RecordBody, RecordInput } from "../../../sdk/index.js";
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

/** These merge key by key. `access` does not: half of one choice and half of another could open what both closed. */
const SPLIT = ["metadata", "custom_fields", "pids", "files", "share"];

/** The pieces that change, merge and conflict as one, such as `metadata.creators`. */
function unitsOf(...works: Work[]): Path[] {
  const units = works.flatMap((work) =>
    Object.entries(work).flatMap(([name, value]) =>
      SPLIT.includes(name) ? Object.keys(value ?? {}).map((key) => `${name}.${key}`) : [name],
    ),
  );
  return [...new Set(units)];
}

export function changedUnits(from: Work, to: Work): Path[] {
  return from === to ? [] : unitsOf(from, to).filter((unit) => !isSame(valueAt(from, unit), valueAt(to, unit)));
}

/** `work` with these units as `source` has them. */
export function taking(work: Work, source: Work, units: readonly Path[]): Work {
  return units.reduce((result, unit) => edited(result, unit, valueAt(source, unit)), work);
}

export interface Merged {
  /** Both sides' changes, with mine where they clash. */
  work: Work;
  /** What only they changed. */
  taken: Path[];
  /** What both changed, differently. The user decides these. */
  clashes: Path[];
}

/** Joins two lines of work that both started from `base`. */
export function merge(base: Work, mine: Work, theirs: Work): Merged {
  const myUnits = changedUnits(base, mine);
  const differing = changedUnits(base, theirs).filter((unit) => !isSame(valueAt(mine, unit), valueAt(theirs, unit)));
  return {
    work: taking(theirs, mine, myUnits),
    taken: differing.filter((unit) => !myUnits.includes(unit)),
    clashes: differing.filter((unit) => myUnits.includes(unit)),
  };
}
