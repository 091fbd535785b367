import { existsSync, statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { creatorsOf } from "../metadata/identity.js";
import type { Session, WritingSession } from "../session.js";
import type { RepoRecord } from "../wire/record.js";
import { type Intent, namedBody } from "./inspect/intent.js";
import { digest } from "./memory.js";
import type { FoundBy } from "./types.js";

const KIND = "deposits";

const Bookmark = z.object({
  /** Missing while the draft is being created. */
  id: z.string().optional(),
  conceptId: z.string().optional(),
  at: z.number(),
  title: z.string(),
  files: z.string(),
  creators: z.string().optional(),
  /** The real paths of the data. */
  paths: z.array(z.string()).optional(),
  /** Set if the user never named the record nor asked for a new one, so that it may be a duplicate. */
  guessed: z.boolean().optional(),
});

/** Which record some paths went to, with digests of the title, the creators and the file list that they had. */
export type Bookmark = z.infer<typeof Bookmark>;

/** A record that an input may mean, because an earlier run noted so. */
export interface Lead {
  by: FoundBy;
  /** Missing where that run died while it was creating the draft. */
  id?: string;
  bookmark?: Bookmark;
  /** True if only the names and sizes of the files are known to match. */
  needsSameContent?: boolean;
}

export function fingerprint(intent: Intent): Required<Pick<Bookmark, "title" | "files" | "creators">> {
  const body = namedBody(intent);
  const list = intent.files.map(({ key, size }) => `${key}\0${size}`).sort();
  return {
    title: digest(body.metadata.title ?? ""),
    files: digest(list.join("\0")),
    creators: digest(creatorsOf(body)),
  };
}

/** The data's paths come first. The record files' paths serve a run that has no data yet, such as one that reserves a DOI. */
export function bookmarkKeys(user: string, { places }: Pick<Intent, "places">): string[][] {
  return Object.entries(places).flatMap(([kind, paths]) => (paths.length > 0 ? [[user, kind, ...paths]] : []));
}

/** A file or folder keeps its inode and its time of birth when it is renamed. Inodes alone are soon used again. */
function inodeKey(user: string, { places }: Intent): string[] | undefined {
  const stats = places.data.map((path) => statSync(path, { throwIfNoEntry: false }));
  if (stats.length === 0 || !stats.every((stat) => stat?.birthtimeMs)) return undefined;
  return [user, "inodes", ...stats.map((stat) => `${stat?.ino} ${stat?.birthtimeMs}`).sort()];
}

function contentKey(user: string, intent: Intent): string[] | undefined {
  const { data, meta } = intent.places;
  return data.length > 0 && meta.length > 0 ? [user, "content", fingerprint(intent).files, ...meta] : undefined;
}

export async function readBookmark(session: Session, user: string, intent: Pick<Intent, "places">) {
  for (const key of bookmarkKeys(user, intent)) {
    const bookmark = await session.state.read(KIND, key, Bookmark);
    if (bookmark) return bookmark;
  }
  return undefined;
}

async function readIfPathsAreGone(session: Session, key: string[] | undefined): Promise<Bookmark | undefined> {
  const bookmark = key && (await session.state.read(KIND, key, Bookmark));
  return bookmark?.paths?.some((path) => !existsSync(path)) ? bookmark : undefined;
}

/** Where these paths went before. Failing that, where the same files went from paths that are gone. */
export async function leadFromBookmarks(session: Session, user: string, intent: Intent): Promise<Lead | undefined> {
  const own = await readBookmark(session, user, intent);
  if (own) return { by: "paths", id: own.id, bookmark: own };
  const renamed = await readIfPathsAreGone(session, inodeKey(user, intent));
  const moved = renamed ?? (await readIfPathsAreGone(session, contentKey(user, intent)));
  return moved && { by: "moved", id: moved.id, bookmark: moved, needsSameContent: !renamed };
}

/** Notes which record these paths go to. Without a record, it notes that one is about to be created. */
export async function writeBookmark(
  session: WritingSession,
  user: string,
  intent: Intent,
  { record, guessed }: { record?: RepoRecord; guessed: boolean },
): Promise<void> {
  const [key, provisionalKey] = bookmarkKeys(user, intent);
  if (!key) return;
  const ids = { id: record?.id, conceptId: record?.parent.id };
  const bookmark: Bookmark = { ...ids, at: Date.now(), ...fingerprint(intent), paths: intent.places.data, guessed };
  const keys = record ? [key, inodeKey(user, intent), contentKey(user, intent)] : [key];
  const writeIfNew = async (each: string[]) => {
    const earlier = record && (await session.state.read(KIND, each, Bookmark));
    if (!isDeepStrictEqual({ ...earlier, at: bookmark.at }, bookmark)) await session.state.write(KIND, each, bookmark);
  };
  await Promise.all(keys.map((each) => each && writeIfNew(each)));
  if (!provisionalKey || !record) return;
  const provisional = await session.state.read(KIND, provisionalKey, Bookmark);
  if (provisional?.conceptId === record.parent.id) await session.state.remove(KIND, provisionalKey);
}
