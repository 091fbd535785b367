import { z } from "zod";
import { InputError } from "../../errors.js";
import type { Session } from "../../session.js";
import { formatSize } from "../../text.js";
import type { LocalFile, TransferOptions } from "../types.js";
import { LARGEST_FILE, partSizeFor, SMALLEST_PART } from "./parts.js";

const Learned = z.object({ at: z.number(), noMultipart: z.boolean().optional(), cap: z.number().optional() });

/** Servers get upgraded, so what one refused is tried again after this long. */
const REMEMBERED_MS = 30 * 86_400_000;

/** What the server takes: the profile's facts, and what its refusals have taught us, in this run and earlier ones. */
export class ServerLimits {
  /** Only the profile or a 413 in this run is reason enough not to try. */
  #certainCap: number;
  #unsaved = false;

  private constructor(
    private readonly session: Session,
    private readonly options: TransferOptions,
    private readonly learned: Omit<z.infer<typeof Learned>, "at">,
  ) {
    this.#certainCap = session.profile.maxRequestSize ?? Number.POSITIVE_INFINITY;
  }

  static async load(session: Session, options: TransferOptions): Promise<ServerLimits> {
    const saved = await session.state.read("limits", [], Learned);
    return new ServerLimits(session, options, saved && Date.now() - saved.at < REMEMBERED_MS ? saved : {});
  }

  get multipart(): boolean {
    return this.session.profile.multipart && !this.learned.noMultipart;
  }

  /** Whether parts of this size, chosen by an earlier run, may go on. */
  allowsParts(partSize: number): boolean {
    const { transfer } = this.options;
    return (transfer === "multipart" || (transfer !== "single" && this.multipart)) && partSize <= this.#certainCap;
  }

  noteMultipart(works: boolean): void {
    this.#unsaved ||= works === Boolean(this.learned.noMultipart);
    this.learned.noMultipart = !works;
  }

  /** A request of this size was a 413. The real cap is unknown, so the next try is half of it. */
  noteTooLarge(bytes: number): void {
    this.#certainCap = Math.min(this.#certainCap, bytes - 1);
    this.learned.cap = Math.min(this.learned.cap ?? bytes, Math.floor(bytes / 2));
    this.#unsaved = true;
  }

  /** Call it once the other way has worked, since a 403 can also be a missing right. */
  async save(): Promise<void> {
    if (!this.#unsaved) return;
    this.#unsaved = false;
    await this.session.state.write("limits", [], { ...this.learned, at: Date.now() });
  }

  /** The file's part size, or `undefined` for one stream. Throws where no request that could carry it is allowed. */
  plan({ key, size }: LocalFile): number | undefined {
    if (size > LARGEST_FILE) {
      throw new InputError("too_large", `${key} is larger than 5 TiB, the most that one file can be.`, {
        hint: "Store it as pieces with --split SIZE.",
      });
    }
    const cap = Math.min(this.#certainCap, this.learned.cap ?? size);
    const partSize = partSizeFor(size, { ...this.options, multipart: this.multipart, cap });
    const request = Math.min(partSize ?? size, size);
    if (request <= this.#certainCap) return partSize;
    const forced = this.options.transfer === "single" && this.multipart && size > SMALLEST_PART;
    const parts = forced ? "" : this.multipart ? ", and parts cannot be smaller" : ", and it takes no parts";
    const message = `${key} needs a request of ${formatSize(request)}. The server refuses that much at once${parts}.`;
    throw new InputError("too_large", message, {
      hint:
        `${forced ? "Leave out `--transfer single`, store" : "Store"} it as smaller pieces with --split SIZE, ` +
        "or ask the server's operators to allow larger requests.",
      params: { key },
    });
  }
}
