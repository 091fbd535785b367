import { formatSize } from "../../sdk/text.js";
import type { TransferEvent } from "../../sdk/transfer/types.js";

export interface ActiveFile {
  key: string;
  size: number;
  bytes: number;
  resumed: number;
  phase: "moving" | "verifying" | "hashing";
}

/** The rate is the average over this long. */
const WINDOW_MS = 10_000;

function formatDuration(seconds: number): string {
  const whole = Math.ceil(seconds);
  if (whole < 60) return `${whole} s`;
  const minutes = Math.round(whole / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Adds up transfer events: what is under way, how far all has come, and how fast. */
export class Tally {
  readonly active = new Map<string, ActiveFile>();
  files = 0;
  filesDone = 0;
  size = 0;
  #bytesOfCompleted = 0;
  /** The bytes that went over the network in this run, including those sent twice. */
  #moved = 0;
  #samples: { at: number; moved: number }[] = [];

  constructor(private readonly now: () => number = () => performance.now()) {}

  get bytes(): number {
    const moving = [...this.active.values()].filter(({ phase }) => phase !== "hashing");
    return moving.reduce((sum, file) => sum + file.bytes, this.#bytesOfCompleted);
  }

  add(event: TransferEvent): void {
    if (event.type === "planned") {
      this.files += event.files.length;
      for (const file of event.files) this.size += file.size;
      this.#samples = [{ at: this.now(), moved: this.#moved }];
      return;
    }
    const { key, size } = event;
    const file = this.active.get(key) ?? { key, size, bytes: 0, resumed: 0, phase: "moving" };
    this.active.set(key, file);
    if (event.type === "progress") {
      const [movedBefore, movedNow] = [file.bytes - file.resumed, event.bytes - event.resumed];
      this.#moved += Math.max(movedNow - movedBefore, 0);
      Object.assign(file, { bytes: event.bytes, resumed: event.resumed, phase: "moving" });
    } else if (event.type === "hashing") {
      Object.assign(file, { bytes: event.bytes, phase: "hashing" });
      if (event.bytes === size) this.active.delete(key);
    } else if (event.type === "verifying") {
      file.phase = "verifying";
    } else if (event.type === "completed") {
      this.active.delete(key);
      this.filesDone++;
      this.#bytesOfCompleted += size;
    } else if (event.type === "failed") {
      this.active.delete(key);
      this.size -= size;
    }
  }

  /** A line such as `1/3 files, 1.2 GB of 4 GB, 21 MB/s, 2 min left`. */
  summary(): string {
    const at = this.now();
    this.#samples.push({ at, moved: this.#moved });
    while (at - (this.#samples[1]?.at ?? at) > WINDOW_MS) this.#samples.shift();
    const first = this.#samples[0] ?? { at, moved: 0 };
    const rate = at > first.at ? ((this.#moved - first.moved) / (at - first.at)) * 1000 : 0;
    const left = this.size - this.bytes;
    const done = `${this.filesDone}/${this.files} files, ${formatSize(this.bytes)} of ${formatSize(this.size)}`;
    return left > 0 && rate >= 1 ? `${done}, ${formatSize(rate)}/s, ${formatDuration(left / rate)} left` : done;
  }
}
