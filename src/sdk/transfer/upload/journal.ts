import { appendFile, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import type { FileEntry } from "../../endpoints/file-entries.js";
import { systemCode } from "../../errors.js";
import type { Session } from "../../session.js";
import { normalKey } from "../../wire/file-keys.js";

const COMMIT_FAILED = "commit failed";
const FLUSH_EVERY_MS = 10_000;

/** The first line names the upload. An entry that was deleted and made again has another id, and so another line. */
function heading(entry: FileEntry, size: number): string {
  return JSON.stringify({ format: 1, entry: entry.file_id ?? entry.created, size });
}

/**
 * Notes which parts of one file the server has taken, because no call lists them. After the heading and the part size
 * comes a line `NUMBER DIGEST` for each part, with its MD5 or its CRC in hex. A line counts only if that part of the
 * source still has that digest, so a damaged line or a changed source costs only the one part.
 */
export class Journal {
  readonly #file: string;
  #parts = new Map<number, string>();
  #flushedAt = Date.now();
  /** How many runs had sent every part, and could not commit. */
  failedCommits = 0;

  constructor(
    private readonly session: Session,
    draftId: string,
    private readonly key: string,
  ) {
    this.#file = `${session.state.pathOf("journals", [draftId, normalKey(key)])}.log`;
  }

  /** Reads what an earlier run noted of this entry. Returns its part size, or `undefined` if it cannot be resumed. */
  async resume(entry: FileEntry, size: number): Promise<number | undefined> {
    const text = await readFile(this.#file, "utf8").catch((error) => {
      if (systemCode(error) !== "ENOENT") throw this.session.state.unusable(error);
    });
    if (text === undefined) return undefined;
    const [first, second, ...lines] = text.split("\n");
    const partSize = Number(second);
    const serverPartSize = entry.transfer?.part_size ?? partSize;
    const isSameUpload = first === heading(entry, size) && partSize > 0 && partSize === serverPartSize;
    if (!isSameUpload) {
      const why = entry.size === size ? "The journal of its parts is damaged or out of date" : "Its size has changed";
      this.session.notify({ code: "restart", message: `${this.key} starts again. ${why}.`, params: { key: this.key } });
      return undefined;
    }
    const noted = lines.map((line) => /^(\d+) ([0-9a-f]{32}|[0-9a-f]{8})$/.exec(line));
    this.#parts = new Map(noted.flatMap((line) => (line?.[2] ? [[Number(line[1]), line[2]]] : [])));
    this.failedCommits = lines.filter((line) => line === COMMIT_FAILED).length;
    return partSize;
  }

  async begin(entry: FileEntry, size: number, partSize: number): Promise<void> {
    this.#parts.clear();
    this.failedCommits = 0;
    await this.#writing(async () => {
      await mkdir(path.dirname(this.#file), { recursive: true, mode: 0o700 });
      await writeFile(this.#file, `${heading(entry, size)}\n${partSize}`, { mode: 0o600 });
    });
  }

  /** The digest that a part had when it was sent. */
  sent(part: number): string | undefined {
    return this.#parts.get(part);
  }

  add(part: number, digest: string): Promise<void> {
    this.#parts.set(part, digest);
    return this.#append(`${part} ${digest}`);
  }

  addFailedCommit(): Promise<void> {
    return this.#append(COMMIT_FAILED);
  }

  discard(): Promise<void> {
    return this.#writing(() => rm(this.#file, { force: true }));
  }

  /**
   * The line break is written first, so that a half-written line cannot spoil the next. Lines are flushed only now and
   * then, since nothing but a power cut can lose them.
   */
  #append(line: string): Promise<void> {
    const flush = Date.now() - this.#flushedAt > FLUSH_EVERY_MS;
    if (flush) this.#flushedAt = Date.now();
    return this.#writing(() => appendFile(this.#file, `\n${line}`, { mode: 0o600, flush }));
  }

  #writing(write: () => Promise<void>): Promise<void> {
    return write().catch((error) => {
      throw this.session.state.unusable(error);
    });
  }
}
