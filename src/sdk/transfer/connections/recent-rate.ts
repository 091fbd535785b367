/** Bytes count less and less over about this time. It is long enough to even out what the sockets take at once. */
const MEMORY_MS = 2000;

/** The bytes a second that have moved lately. It starts from nothing, so at first it errs on the low side. */
export class RecentRate {
  #bytes = 0;
  #countedAt = performance.now();

  add(bytes: number): void {
    const now = performance.now();
    this.#bytes = this.#bytes * Math.exp((this.#countedAt - now) / MEMORY_MS) + bytes;
    this.#countedAt = now;
  }

  perSecond(): number {
    this.add(0);
    return (this.#bytes / MEMORY_MS) * 1000;
  }
}
