// Makes a project's folders match its pins, from what is in place, from the cache, and only then from a server.
import { chmod, constants, copyFile, rm, stat, writeFile } from "node:fs/promises";
import { option } from "../advice.js";
import { AbortedError, NetworkError, RepoError, StateError, systemCode } from "../errors.js";
import type { Session } from "../session.js";
import { listSome } from "../text.js";
import { totalSize } from "../transfer/size.js";
import { sha256Of } from "./cache.js";
import { type Pin, type PinnedFile, pathOf } from "./lock-file.js";
import type { Project } from "./project.js";
import type { FetchedFile, PathOptions } from "./types.js";

export interface PlaceOptions extends PathOptions {
  /** Limits the work to these files. Nothing is removed then. */
  only?(pin: Pin, file: PinnedFile): boolean;
  /** The session for a pin that the user has just named, perhaps by a secret link. */
  sessionFor?(pin: Pin): Promise<Session | undefined>;
}

export interface Placing {
  project: Project;
  options: PlaceOptions;
  /** Every path that the pins and their zips take. */
  wanted: Set<string>;
  files: FetchedFile[];
  changedByUser: string[];
}

export const isUnpacked = (pin: Pin, { name }: PinnedFile) => Boolean(pin.extract) && /[^/]\.zip$/i.test(name);

/**
 * The project gets a copy and never a link, so that an edit cannot reach the cache. The copy itself is verified, and
 * a damaged file leaves the cache.
 */
async function copyFromCache({ project, options, files }: Placing, pin: Pin, pinned: PinnedFile): Promise<boolean> {
  const { size, sha256 } = pinned;
  const [file, cached] = [pathOf(pin, pinned.name), project.cache.pathOf(sha256)];
  if ((await stat(cached).catch(() => undefined))?.size !== size) return false;
  const wasWritten = await project.write(file, async (temporary) => {
    // A copy would be as private as the cache. It gets the mode that any new file has here.
    await writeFile(temporary, "", { flag: "wx" });
    const { mode } = await stat(temporary);
    const isCopied = await copyFile(cached, temporary, constants.COPYFILE_FICLONE).then(
      () => true,
      (error) => (systemCode(error) === "ENOENT" ? false : Promise.reject(error)),
    );
    await chmod(temporary, mode);
    return isCopied && (await sha256Of(temporary, options.signal)) === sha256;
  });
  if (!wasWritten) return rm(cached, { force: true }).then(() => false);
  await project.remember(file, sha256, { wasWritten });
  files.push({ path: file, size, action: project.downloaded.has(sha256) ? "downloaded" : "copied" });
  return true;
}

async function download(placing: Placing, pin: Pin, missing: PinnedFile[]): Promise<void> {
  const { project, options } = placing;
  if (options.offline) {
    const names = listSome(missing.map(({ name }) => pathOf(pin, name)));
    throw new NetworkError("not_cached", `Neither in place nor in the cache: ${names}.`, {
      hint: `Run it once without ${option("offline")}.`,
    });
  }
  const { downloadPinned, sessionOf } = await import("./download.js");
  const session = (await options.sessionFor?.(pin)) ?? (await sessionOf(pin.server, options));
  await downloadPinned(project.cache, pin, missing, session, options);
  for (const pinned of missing) {
    project.downloaded.add(pinned.sha256);
    if (await copyFromCache(placing, pin, pinned)) continue;
    throw new StateError("changed_meanwhile", `${pinned.name} left the cache before it was copied.`, {
      hint: "Run it again.",
    });
  }
}

async function placePin(placing: Placing, pin: Pin): Promise<void> {
  const { project, options, files, changedByUser } = placing;
  const chosen = pin.files.filter((pinned) => options.only?.(pin, pinned) ?? true);
  const toWrite: PinnedFile[] = [];
  for (const pinned of chosen) {
    const file = pathOf(pin, pinned.name);
    const content = await project.contentOf(file);
    if (content === pinned.sha256) {
      await project.remember(file, content);
      files.push({ path: file, size: pinned.size, action: "kept" });
    } else if (project.mayReplace(file, content)) toWrite.push(pinned);
    else changedByUser.push(file);
  }
  await project.assertRoomFor(totalSize(toWrite));
  const missing: PinnedFile[] = [];
  for (const pinned of toWrite) if (!(await copyFromCache(placing, pin, pinned))) missing.push(pinned);
  if (missing.length > 0) await download(placing, pin, missing);
  for (const pinned of chosen.filter((one) => isUnpacked(pin, one))) {
    const file = pathOf(pin, pinned.name);
    if (!changedByUser.includes(file)) await (await import("./extract.js")).extractZip(placing, file, pinned.sha256);
  }
}

/** One record that fails does not stop the others. */
export async function placePins(project: Project, pins: Pin[], options: PlaceOptions): Promise<FetchedFile[]> {
  const wanted = new Set(pins.flatMap((pin) => pin.files.map(({ name }) => pathOf(pin, name))));
  const placing: Placing = { project, options, wanted, files: [], changedByUser: [] };
  const failures: RepoError[] = [];
  for (const pin of pins) {
    await placePin(placing, pin).catch((error) => {
      if (!(error instanceof RepoError) || error instanceof AbortedError) throw error;
      failures.push(error);
    });
  }
  const { files, changedByUser } = placing;
  if (failures[0]) throw failures.find(({ code }) => code === "pin_differs") ?? failures[0];
  if (changedByUser.length > 0) {
    throw new StateError("file_exists", `Changed here, and so left as it is: ${listSome(changedByUser)}.`, {
      hint: `Move your version away, or add ${option("overwrite")} to replace it with the pinned one.`,
    });
  }
  const removed = options.only ? [] : await project.removeOthers(wanted);
  return [...files, ...removed.map((path): FetchedFile => ({ path, size: 0, action: "removed" }))];
}
