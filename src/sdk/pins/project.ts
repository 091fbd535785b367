// The folder that holds a lock file, and what this machine remembers about the pinned files in it.
import { randomUUID } from "node:crypto";
import type { BigIntStats } from "node:fs";
import { lstat, readFile, realpath, rm, rmdir, statfs } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { option } from "../advice.js";
import { InputError } from "../errors.js";
import { renameFile, writeWhole } from "../state/replace.js";
import { formatSize } from "../text.js";
import { pathFault, placeFor, unsafeKey } from "../transfer/download/paths.js";
import { PARTIAL_SUFFIX } from "../transfer/sources/left-out.js";
import { parentsOf } from "../wire/file-keys.js";
import { type Cache, nameFor, sha256Of } from "./cache.js";
import type { PathOptions } from "./types.js";

const DEFAULT_MAX_SIZE = 50e9;

/** A file that was seen to have pinned content. */
const Known = z.object({
  /** Its size, times and inode then. While they are the same, it is not read again. */
  stamp: z.string(),
  sha256: z.string(),
  /** Whether a fetch wrote it. Only such a file is ever removed. */
  isOurs: z.boolean(),
  /** For a member of a zip, that zip's SHA-256. */
  zip: z.string().optional(),
});
type Known = z.infer<typeof Known>;
const Memory = z.object({ format: z.literal(1), files: z.array(z.tuple([z.string(), Known])) });

const stampOf = ({ size, mtimeNs, ctimeNs, ino }: BigIntStats) => [size, mtimeNs, ctimeNs, ino].join();

/** What a link or a folder in a file's place counts as. It is never anything's SHA-256. */
const NO_PLAIN_FILE = "no plain file";

export class Project {
  #known = new Map<string, Known>();
  #bytesPlanned = 0;
  /** The SHA-256 of each file that this run has downloaded. */
  readonly downloaded = new Set<string>();
  /** Names this project's lock and memory in the cache. */
  readonly name: string;

  constructor(
    readonly root: string,
    readonly lockFile: string,
    readonly cache: Cache,
    private readonly options: PathOptions,
  ) {
    this.name = nameFor(path.join(root, path.basename(lockFile)));
  }

  /** Without its memory a project is only slower, and more careful: every file is read, and none is replaced unasked. */
  async recall(): Promise<void> {
    const text = readFile(path.join(this.cache.dir, "projects", `${this.name}.json`), "utf8");
    const memory = await text.then((json) => Memory.parse(JSON.parse(json))).catch(() => undefined);
    this.#known = new Map(memory?.files);
  }

  async memorise(): Promise<void> {
    const text = JSON.stringify({ format: 1, files: [...this.#known] });
    const written = this.cache.folder("projects").then((dir) => writeWhole(path.join(dir, `${this.name}.json`), text));
    await written.catch(() => {});
  }

  known(file: string): Known | undefined {
    return this.#known.get(file);
  }

  /** The SHA-256 of what is at this path now, or `undefined` if nothing is. */
  async contentOf(file: string): Promise<string | undefined> {
    const stats = await lstat(path.join(this.root, file), { bigint: true }).catch(() => undefined);
    if (!stats?.isFile()) return stats && NO_PLAIN_FILE;
    const known = this.#known.get(file);
    return known?.stamp === stampOf(stats) ? known.sha256 : sha256Of(path.join(this.root, file), this.options.signal);
  }

  /** Whether `content` may give way: it is what an earlier pin had here, or the user has allowed it. */
  mayReplace(file: string, content: string | undefined): boolean {
    return content === undefined || content === this.#known.get(file)?.sha256 || Boolean(this.options.overwrite);
  }

  /** Notes that a file has pinned content. */
  async remember(
    file: string,
    sha256: string,
    { zip, wasWritten = false }: { zip?: string; wasWritten?: boolean } = {},
  ) {
    const stamp = stampOf(await lstat(path.join(this.root, file), { bigint: true }));
    this.#known.set(file, { stamp, sha256, zip, isOurs: wasWritten || Boolean(this.#known.get(file)?.isOurs) });
  }

  assertWithinLimit(bytes: number): void {
    const { maxSize = DEFAULT_MAX_SIZE } = this.options;
    if (bytes <= maxSize) return;
    throw new InputError(
      "too_large",
      `This would write ${formatSize(bytes)}, and the limit is ${formatSize(maxSize)}.`,
      {
        hint: `If you expect that much, raise ${option("maxSize")}.`,
      },
    );
  }

  /** Stops before `bytes` more would pass the limit, or fill the disk. */
  async assertRoomFor(bytes: number): Promise<void> {
    this.#bytesPlanned += bytes;
    this.assertWithinLimit(this.#bytesPlanned);
    await assertFreeSpace(this.root, bytes);
  }

  /** Makes the folders above a file. No link may lead them out of the project, or into its `.git`. */
  async #placeFor(file: string): Promise<string> {
    for (const folder of parentsOf(file)) {
      const real = await realpath(path.join(this.root, folder)).catch(() => undefined);
      const inside = real && path.relative(this.root, real).replaceAll(path.sep, "/");
      if (inside && pathFault(inside)) throw unsafeKey(file, "would follow a link out of the project, or into `.git`");
    }
    return placeFor(this.root, file);
  }

  /** Lets `fill` write beside the file. What it wrote takes the file's place if it returns true. */
  async write(file: string, fill: (temporary: string) => Promise<boolean>): Promise<boolean> {
    const destination = await this.#placeFor(file);
    const temporary = path.join(path.dirname(destination), `.${randomUUID()}${PARTIAL_SUFFIX}`);
    try {
      const isWanted = await fill(temporary);
      if (isWanted) await renameFile(temporary, destination);
      return isWanted;
    } finally {
      await rm(temporary, { force: true });
    }
  }

  /** Removes the files that a fetch wrote, that are no longer `wanted`, and that nobody has changed. */
  async removeOthers(wanted: ReadonlySet<string>): Promise<string[]> {
    const removed: string[] = [];
    for (const [file, { sha256, isOurs }] of this.#known) {
      if (wanted.has(file)) continue;
      if (isOurs && (await this.contentOf(file)) === sha256) {
        await rm(await this.#placeFor(file));
        for (const folder of parentsOf(file).sort().reverse())
          await rmdir(path.join(this.root, folder)).catch(() => {});
        removed.push(file);
      }
      this.#known.delete(file);
    }
    return removed;
  }
}

export async function assertFreeSpace(dir: string, bytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(dir);
  if (bytes <= bavail * bsize) return;
  throw new InputError(
    "disk_full",
    `${dir} needs room for ${formatSize(bytes)}, and has ${formatSize(bavail * bsize)}.`,
    {
      hint: "Make room, then run it again.",
    },
  );
}
