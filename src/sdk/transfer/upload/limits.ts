import * as z from "zod";
import { option } from "../../advice.js";
import { InputError } from "../../errors.js";
import type { Session } from "../../session.js";
import { formatSize } from "../../text.js";
import { MiB, totalSize } from "../size.js";
import type { LocalFile } from "../sources/types.js";
import type { TransferOptions } from "../types.js";
import { LARGEST_FILE, partSizeFor, SMALLEST_PART } from "./parts.js";
import { splitAdvice } from "./split-advice.js";

const Learned = z.object({
  at: z.number(),
  noMultipart: z.boolean().optional(),
  cap: z.number().optional(),
  isLineGood: z.boolean().optional(),
});

/** Servers get upgraded, so what one refused is tried again after this long. */
const REMEMBERED_MS = 30 * 86_400_000;
/** A part that comes from a URL is held in memory until it is sent. */
const LARGEST_REMOTE_PART = 8 * MiB;

/** What the server takes: the profile's settings, and what its refusals have taught us in this run and earlier ones. */
export class ServerLimits {
  /** The largest request that is not known to fail. Only the profile or a 413 in this run sets it. */
  #certainCap: number;
  #unsaved = false;
  /** Set where parts are given up for this run alone. */
  #avoidsParts = false;
  readonly #sizeOfAll: number;

  private constructor(
    private readonly session: Session,
    private readonly files: readonly LocalFile[],
    private readonly options: TransferOptions,
    private readonly learned: Omit<z.infer<typeof Learned>, "at">,
  ) {
    this.#certainCap = session.profile.maxRequestSize ?? Number.POSITIVE_INFINITY;
    this.#sizeOfAll = totalSize(files.filter(({ size }) => size > SMALLEST_PART));
  }

  /** The limits for an upload of these files. */
  static async load(session: Session, files: readonly LocalFile[], options: TransferOptions): Promise<ServerLimits> {
    const saved = await session.state.read("limits", [], Learned);
    return new ServerLimits(session, files, options, saved && Date.now() - saved.at < REMEMBERED_MS ? saved : {});
  }

  get multipart(): boolean {
    return this.session.profile.multipart && !this.learned.noMultipart && !this.#avoidsParts;
  }

  /** Whether parts of this size, which were chosen earlier, may still be sent. */
  allowsParts(partSize: number): boolean {
    const { transfer = "auto" } = this.options;
    const partsWanted = transfer === "multipart" || (transfer === "auto" && this.multipart);
    return partsWanted && partSize <= this.#certainCap;
  }

  /** Sends no parts in this run, and remembers nothing of it. */
  avoidParts(): void {
    this.#avoidsParts = true;
  }

  noteMultipart(works: boolean): void {
    const workedSoFar = !this.learned.noMultipart;
    this.#unsaved ||= works !== workedSoFar;
    this.learned.noMultipart = !works;
  }

  /** The size of a file's parts is fixed before the first is sent, so only later uploads can profit from this. */
  noteLine(isGood: boolean): void {
    this.#unsaved ||= isGood !== Boolean(this.learned.isLineGood);
    this.learned.isLineGood = isGood;
  }

  /** Notes that a request of this size was a 413. The real cap is unknown, so the next try is half of it. */
  noteTooLarge(bytes: number): void {
    this.#certainCap = Math.min(this.#certainCap, bytes - 1);
    this.learned.cap = Math.min(this.learned.cap ?? bytes, Math.floor(bytes / 2));
    this.#unsaved = true;
  }

  /** Call it only once another way has worked, since a 403 can also mean a missing right. */
  async save(): Promise<void> {
    if (!this.#unsaved) return;
    this.#unsaved = false;
    await this.session.state.writeCache("limits", [], { ...this.learned, at: Date.now() });
  }

  /** Whether some request that could carry this file, or its parts, is still allowed. */
  canCarry(file: LocalFile): boolean {
    return file.size <= LARGEST_FILE && this.#requestSize(file) <= this.#certainCap;
  }

  /** The file's part size, or `undefined` for one stream. It throws if the file cannot be carried. */
  plan(file: LocalFile): number | undefined {
    if (this.canCarry(file)) return this.#partSize(file);
    throw this.tooLarge(file, Math.min(this.#certainCap, LARGEST_FILE));
  }

  /** The error for a file that cannot be carried, on a server that takes requests of `acceptedSize`. */
  tooLarge(file: LocalFile, acceptedSize: number): InputError {
    const { key, size } = file;
    const split = splitAdvice(this.session.profile, this.files, acceptedSize);
    if (size > LARGEST_FILE) {
      const message = `${key} is larger than 5 TiB, the most that one file can be.`;
      return new InputError("too_large", message, { hint: split.hint, params: { key, ...split.params } });
    }
    const partsWouldDo = this.options.transfer === "single" && this.multipart && size > SMALLEST_PART;
    const whyNotParts = this.multipart ? ", and parts cannot be smaller" : ", and it takes no parts";
    const refusal = `The server refuses that much at once${partsWouldDo ? "" : whyNotParts}.`;
    return new InputError("too_large", `${key} needs a request of ${formatSize(this.#requestSize(file))}. ${refusal}`, {
      hint: `${split.hint}${partsWouldDo ? ` Or leave out ${option("transfer")}, so that it goes in parts.` : ""}`,
      params: { key, ...split.params, ...(partsWouldDo && { transfer: "single" }) },
    });
  }

  #requestSize(file: LocalFile): number {
    return Math.min(this.#partSize(file) ?? file.size, file.size);
  }

  #partSize({ size, remote }: LocalFile): number | undefined {
    const cap = Math.min(this.#certainCap, this.learned.cap ?? size);
    const sizing = {
      ...this.options,
      multipart: this.multipart,
      cap,
      sizeOfAll: this.#sizeOfAll,
      isLineGood: this.learned.isLineGood,
    };
    const partSize = partSizeFor(size, sizing);
    return partSize && remote ? partSizeFor(size, { ...sizing, cap: Math.min(cap, LARGEST_REMOTE_PART) }) : partSize;
  }
}
