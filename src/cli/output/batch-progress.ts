import type { BatchEvent, BatchPhase, BatchPlan } from "../../sdk/batch/types.js";
import { count } from "../../sdk/text.js";
import type { Context } from "../context.js";
import { publishesAny } from "./batch-text.js";
import { Tally } from "./tally.js";

const PLAIN_EVERY_MS = 10_000;
const REDRAW_EVERY_MS = 200;
const ERASE_LINE = "\r\u001b[K";

/** One line on stderr for a whole batch: drawn again and again in a terminal, and printed now and then elsewhere. */
export class BatchProgress {
  readonly #transfers = new Tally();
  #phase: { name: BatchPhase; rows: number; done: number } | undefined;
  readonly #labels: Record<BatchPhase, string> = { checking: "Checking", drafting: "Drafts", releasing: "Submitting" };
  #failed = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly context: Context) {}

  /** Takes the size of all uploads from the plan, so that the time left is that of the whole batch. */
  expect(plan: BatchPlan): void {
    if (publishesAny(plan)) this.#labels.releasing = "Publishing";
    const files = plan.rows.flatMap((row) => row.files.filter(({ action }) => action === "uploaded"));
    this.#transfers.add({ type: "planned", direction: "upload", files });
  }

  add(event: BatchEvent): void {
    if (event.type === "phase") {
      this.#phase = { name: event.phase, rows: event.rows, done: 0 };
      this.#start();
    } else if (event.type === "advanced" && this.#phase) {
      this.#phase.done++;
    } else if (event.type === "row" && "error" in event.result) {
      this.#failed++;
    } else if (event.type === "transfer" && event.transfer.type !== "planned") {
      // Files of different rows often have the same name.
      this.#transfers.add({ ...event.transfer, key: `${event.row}/${event.transfer.key}` });
    }
  }

  /** Takes the line off the screen, until the next phase begins. */
  stop(): void {
    const { out, io } = this.context;
    if (this.#timer && this.#redraws) io.stderr.write(ERASE_LINE);
    clearInterval(this.#timer);
    this.#timer = undefined;
    out.interject = undefined;
  }

  get #redraws(): boolean {
    return this.context.out.redraws && !this.context.io.env.CI;
  }

  #start(): void {
    const { out, io } = this.context;
    if (this.#timer) return;
    if (!this.#redraws) {
      this.#timer = setInterval(() => out.note(this.#text()), PLAIN_EVERY_MS).unref();
      return;
    }
    const draw = () => io.stderr.write(ERASE_LINE + this.#text().slice(0, (io.stderr.columns || 80) - 1));
    this.#timer = setInterval(draw, REDRAW_EVERY_MS).unref();
    out.interject = (text) => io.stderr.write(ERASE_LINE + text);
  }

  #text(): string {
    const { name = "checking", rows = 0, done = 0 } = this.#phase ?? {};
    const parts = [`${this.#labels[name]}: ${done}/${count(rows, "row")}`];
    if (this.#failed > 0) parts.push(`${this.#failed} failed`);
    if (name === "drafting" && this.#transfers.files > 0) parts.push(this.#transfers.summary());
    return parts.join(", ");
  }
}
