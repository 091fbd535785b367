// `repo.lock`, which says which files of which versions a project needs. It may come from a stranger.
import path from "node:path";
import * as z from "zod";
import { InputError, StateError } from "../errors.js";
import { serverUrl } from "../http/address.js";
import { readTextFile } from "../metadata/read/text-file.js";
import { writeWhole } from "../state/replace.js";
import { clashesAmong, pathFault, unwritable } from "../transfer/download/paths.js";
import { inKeyOrder } from "../wire/file-keys.js";

export const LOCK_FILE = "repo.lock";
const FORMAT = 1;

const Id = z.string().regex(/^[\w-]+$/);

const PinnedFile = z.object({
  name: z.string(),
  size: z.int().nonnegative(),
  /** The server's. */
  checksum: z.string(),
  sha256: z.string().regex(/^[0-9a-f]{64}$/),
});
export type PinnedFile = z.infer<typeof PinnedFile>;

/** One version of a record in one folder. The keys are written in this order. */
const Pin = z.object({
  folder: z.string(),
  title: z.string().optional(),
  version: z.string().optional(),
  doi: z.string().optional(),
  conceptDoi: z.string().optional(),
  server: z.string().refine((text) => /^https?:\/\/[^\s@?#]+$/.test(text) && URL.canParse(text)),
  id: Id,
  conceptId: Id,
  include: z.array(z.string()).readonly().optional(),
  exclude: z.array(z.string()).readonly().optional(),
  join: z.literal(false).optional(),
  extract: z.boolean().optional(),
  files: z.array(PinnedFile),
});
export type Pin = z.infer<typeof Pin>;

const Lock = z.object({ format: z.literal(FORMAT), records: z.array(Pin) });

/** Where a pinned file belongs, relative to the project. */
export function pathOf({ folder }: Pick<Pin, "folder">, name: string): string {
  return folder === "." ? name : `${folder}/${name}`;
}

/** Refuses paths that would leave the project, and two that would be one file on anybody's disk. */
export function assertSafePaths(paths: string[], lockFile: string): void {
  const all = [...paths, path.basename(lockFile)];
  const clashes = clashesAmong(all, { case: true, accents: true });
  for (const file of paths) {
    const other = clashes.get(file);
    const fault = pathFault(file) ?? (other && `would take the place of ${JSON.stringify(other)}`);
    if (!fault) continue;
    throw new InputError("unsafe_key", `Not fetching ${JSON.stringify(file)}: it ${fault}.`, {
      hint: "Give each record a folder of its own inside the project, or leave that file out of the pin.",
    });
  }
}

export function assertSafePins(pins: Pin[], lockFile: string): void {
  assertSafePaths(
    pins.flatMap((pin) => pin.files.map(({ name }) => pathOf(pin, name))),
    lockFile,
  );
}

function damaged(file: string, reason: string): InputError {
  return new InputError("lock_damaged", `${file} cannot be read as a lock file: ${reason}.`, {
    hint: "Resolve any merge conflict in it, or restore it from version control.",
  });
}

export async function readLock(file: string): Promise<Pin[]> {
  const { text } = await readTextFile(file);
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    throw damaged(file, "it is not JSON");
  }
  if (Object(data).format > FORMAT) {
    throw new StateError("state_too_new", `${file} was written by a newer release.`, { hint: "Upgrade to read it." });
  }
  const { data: lock, error } = Lock.safeParse(data);
  if (!lock) throw damaged(file, `\`${error.issues[0]?.path.join(".") || "format"}\` is missing or wrong`);
  assertSafePins(lock.records, file);
  return lock.records.map((pin) => ({ ...pin, server: serverUrl(pin.server) }));
}

/** The same pins always give the same text, so that a diff shows only what has changed. */
export async function writeLock(file: string, pins: Pin[]): Promise<void> {
  const sortedBy = <T>(items: T[], keyOf: (item: T) => string) =>
    items.toSorted((a, b) => inKeyOrder({ key: keyOf(a) }, { key: keyOf(b) }));
  const records = sortedBy(pins, ({ folder, server, conceptId }) => `${folder} ${server} ${conceptId}`).map((pin) =>
    Pin.parse({ ...pin, files: sortedBy(pin.files, ({ name }) => name) }),
  );
  await writeWhole(file, `${JSON.stringify({ format: FORMAT, records }, null, 2)}\n`).catch((error) => {
    throw unwritable(file, error);
  });
}
