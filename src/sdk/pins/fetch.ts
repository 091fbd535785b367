// The three ways to use a lock file: match it, take one file from it, and add a record to it.
import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import path from "node:path";
import { method, option } from "../advice.js";
import { fileInAddress, parseRef, type RecordRef } from "../endpoints/record-ref.js";
import { InputError, NotFoundError, systemCode } from "../errors.js";
import type { Session } from "../session.js";
import { listSome } from "../text.js";
import { pathFault, unwritable } from "../transfer/download/paths.js";
import { Cache } from "./cache.js";
import type { PinChoices } from "./download.js";
import { assertSafePins, LOCK_FILE, type Pin, type PinnedFile, pathOf, readLock, writeLock } from "./lock-file.js";
import { isUnpacked, placePins } from "./place.js";
import { Project } from "./project.js";
import type { FetchOptions, FetchResult, PathOptions, PinChange, PinOptions } from "./types.js";

/** Runs `work` as the only process in this project, so that the jobs of `make -j` take turns. */
async function inProject<T>(options: FetchOptions, work: (project: Project) => Promise<T>): Promise<T> {
  if (options.offline && options.update) throw new InputError("usage", "The newest versions cannot be found offline.");
  const { lock: lockFile = LOCK_FILE, cacheDir, signal } = options;
  try {
    const project = new Project(await realpath(path.dirname(lockFile)), lockFile, new Cache(cacheDir), options);
    // Files that are in place can be checked even where the cache cannot be written.
    const turn = await project.cache.lock(project.name, signal).catch((error) => {
      if (!systemCode(error)?.startsWith("E")) throw error;
    });
    try {
      await project.recall();
      return await work(project);
    } finally {
      await project.memorise();
      await turn?.release();
    }
  } catch (error) {
    throw unwritable(Object(error).path ?? lockFile, error);
  }
}

function existingPins({ lock = LOCK_FILE }: PathOptions): Promise<Pin[]> {
  if (existsSync(lock)) return readLock(lock);
  throw new InputError("no_such_file", `There is no ${lock} here.`, { hint: `${method("pin")} makes one.` });
}

function changeBetween(before: Pin | undefined, { files, ...to }: Pin): PinChange[] {
  const { files: oldFiles = [], ...from } = before ?? {};
  const [oldContent, newContent] = [oldFiles, files].map(
    (list) => new Map(list.map(({ name, sha256 }) => [name, sha256])),
  );
  const namesOf = (list: PinnedFile[], test: (file: PinnedFile) => unknown) =>
    list.filter(test).map(({ name }) => name);
  const added = namesOf(files, ({ name }) => !oldContent?.has(name));
  const changed = namesOf(files, ({ name, sha256 }) => oldContent?.has(name) && oldContent.get(name) !== sha256);
  const removed = namesOf(oldFiles, ({ name }) => !newContent?.has(name));
  const isSame = before?.id === to.id && added.length + changed.length + removed.length === 0;
  return isSame ? [] : [{ from: before && (from as PinChange["to"]), to, added, changed, removed }];
}

async function savePins(project: Project, pins: Pin[]): Promise<void> {
  assertSafePins(pins, project.lockFile);
  await writeLock(project.lockFile, pins);
}

export async function fetchAll(options: FetchOptions): Promise<FetchResult> {
  return inProject(options, async (project) => {
    const pins = await existingPins(options);
    const changes: PinChange[] = [];
    for (const [i, pin] of options.update ? pins.entries() : []) {
      const { newestVersion, pinOf } = await import("./download.js");
      pins[i] = await pinOf(project, await newestVersion(pin, options), pin, pin, options);
      changes.push(...changeBetween(pin, pins[i]));
    }
    if (changes.length > 0) await savePins(project, pins);
    return { lock: project.lockFile, changes, files: await placePins(project, pins, options) };
  });
}

export async function fetchOne(name: string, options: PathOptions): Promise<string> {
  return inProject(options, async (project) => {
    const pins = await existingPins(options);
    const wanted = path.posix.normalize(name.replaceAll(path.sep, "/"));
    const all = pins.flatMap((pin) => pin.files.map((pinned) => ({ pin, pinned, file: pathOf(pin, pinned.name) })));
    const atPath = all.filter(({ file }) => file === wanted);
    const byName = all.filter(({ pinned }) => pinned.name === wanted);
    const inZip = all.filter(
      ({ pin, pinned, file }) => isUnpacked(pin, pinned) && wanted.startsWith(file.replace(/\.zip$/i, "/")),
    );
    const matches = [atPath, byName, inZip].find((list) => list.length > 0) ?? [];
    if (matches.length > 1) {
      const message = `Several pinned files are called ${name}: ${listSome(matches.map(({ file }) => file))}.`;
      throw new InputError("several_files", message, { hint: "Name one by its path in the project." });
    }
    const [match] = matches;
    const files = await placePins(project, pins, { ...options, only: (_, pinned) => pinned === match?.pinned });
    const file = matches === inZip ? wanted : match?.file;
    if (files.some((one) => one.path === file)) return path.join(project.root, file ?? "");
    throw new NotFoundError("no_such_file", `${project.lockFile} pins no file ${name}.`, {
      hint: all.length > 0 ? `It has ${listSome(all.map((one) => one.file))}.` : undefined,
    });
  });
}

/** A folder as the lock spells it. It is given relative to the project. */
function folderInProject(folder: string, { lock = LOCK_FILE }: PathOptions): string {
  const root = path.dirname(path.resolve(lock));
  const inside = path.relative(root, path.resolve(root, folder)).replaceAll(path.sep, "/") || ".";
  if (inside === "." || !pathFault(inside)) return inside;
  throw new InputError("usage", `${folder} is not a folder inside the project.`, {
    hint: "Name one below the folder of the lock file, so that the lock works on every machine.",
  });
}

function choicesOf(ref: RecordRef, folder: string, options: PinOptions, earlier?: Pin): PinChoices {
  const { exclude, join, extract } = options;
  const key = fileInAddress(ref)?.key;
  const include = key === undefined ? options.include : [key];
  const filters = include || exclude ? { include, exclude } : { include: earlier?.include, exclude: earlier?.exclude };
  return { folder, ...filters, join: join === false ? join : earlier?.join, extract: extract ?? earlier?.extract };
}

/** The pin in this folder that a reference names, by its version or by all versions. */
function pinNamed(pins: Pin[], ref: RecordRef, folder: string, server: string | undefined): Pin | undefined {
  const parsed = typeof ref === "string" ? parseRef(ref) : { id: ref.id };
  return pins.find((pin) => {
    if (pin.folder !== folder) return false;
    if ("doi" in parsed)
      return [pin.doi, pin.conceptDoi].some((doi) => doi?.toLowerCase() === parsed.doi.toLowerCase());
    return (server === undefined || server === pin.server) && [pin.id, pin.conceptId].includes(parsed.id);
  });
}

const sameChoices = (...both: PinChoices[]) =>
  new Set(both.map(({ include, exclude, join, extract }) => JSON.stringify([include, exclude, join, Boolean(extract)])))
    .size === 1;

/** The server of the record that is to be pinned. Finding it can take a request, so that waits until it is needed. */
export interface Origin {
  server?: string;
  session(): Promise<Session>;
}

/** Pins a record. Naming one that is pinned already moves nothing, and needs no server while its files are at hand. */
export async function addPin(
  origin: Origin,
  ref: RecordRef,
  typedFolder: string,
  options: PinOptions,
): Promise<FetchResult> {
  const folder = folderInProject(typedFolder, options);
  return inProject(options, async (project) => {
    const lock = project.lockFile;
    const pins = existsSync(lock) ? await readLock(lock) : [];
    const named = pinNamed(pins, ref, folder, origin.server);
    const keepsVersion = named && !options.update && [undefined, named.version].includes(options.version);
    const linkToken = typeof ref === "string" ? Object(parseRef(ref)).linkToken : undefined;
    const sessionFor = async (pin: Pin) => {
      if (pin !== named || !linkToken) return undefined;
      const session = await origin.session();
      return { ...session, http: session.http.withLinkToken(linkToken) };
    };
    if (keepsVersion && sameChoices(named, choicesOf(ref, folder, options, named))) {
      return { lock, changes: [], files: await placePins(project, pins, { ...options, sessionFor }) };
    }
    if (options.offline) {
      throw new InputError("usage", "A pin cannot be made or changed offline.", {
        hint: `Leave out ${option("offline")}.`,
      });
    }
    const { pinOf, versionToPin } = await import("./download.js");
    const { session, record } = await versionToPin(
      await origin.session(),
      ref,
      keepsVersion ? named : undefined,
      options,
    );
    const earlier = pinNamed(pins, record.parent.id, folder, session.http.url);
    const choices = choicesOf(ref, folder, options, earlier);
    const pin = await pinOf(project, { session, record }, choices, earlier, options);
    const next = [...pins.filter((other) => other !== earlier), pin];
    await savePins(project, next);
    const files = await placePins(project, next, {
      ...options,
      sessionFor: async (one) => (one === pin ? session : undefined),
    });
    return { lock, changes: changeBetween(earlier, pin), files };
  });
}
