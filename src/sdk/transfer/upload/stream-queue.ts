import { AbortedError, throwIfAborted } from "../../errors.js";
import type { Session } from "../../session.js";

/** A stream up to this size fits into the sockets' buffers, so it loses nothing by waiting on the server. */
const SMALL_STREAM = 256 * 1024;

interface Stream {
  large: boolean;
  start(): void;
}

/**
 * The streams to one draft. The server reads one at a time, and the others would hold its request slots and look
 * stalled to us. So a large stream goes alone, and only small ones overlap. They start in the order of asking.
 */
class StreamQueue {
  readonly #waiting: Stream[] = [];
  readonly #running = new Set<Stream>();

  get isIdle(): boolean {
    return this.#waiting.length === 0 && this.#running.size === 0;
  }

  async run<T>(size: number, signal: AbortSignal, send: () => Promise<T>): Promise<T> {
    const stream: Stream = { large: size > SMALL_STREAM, start() {} };
    let leave = () => {};
    try {
      await new Promise<void>((resolve, reject) => {
        stream.start = resolve;
        leave = () => reject(new AbortedError());
        signal.addEventListener("abort", leave);
        this.#waiting.push(stream);
        this.#startWaiting();
      });
      return await send();
    } finally {
      signal.removeEventListener("abort", leave);
      if (!this.#running.delete(stream)) this.#waiting.splice(this.#waiting.indexOf(stream), 1);
      this.#startWaiting();
    }
  }

  #startWaiting(): void {
    for (let next = this.#waiting[0]; next && this.#canStart(next); next = this.#waiting[0]) {
      this.#waiting.shift();
      this.#running.add(next);
      next.start();
    }
  }

  #canStart({ large }: Stream): boolean {
    return this.#running.size === 0 || (!large && ![...this.#running].some((other) => other.large));
  }
}

const queues = new Map<string, StreamQueue>();

/** Runs `send` when it is this stream's turn among all that this process sends to the draft. */
export async function inStreamTurn<T>(
  session: Session,
  draftId: string,
  { size, signal }: { size: number; signal: AbortSignal },
  send: () => Promise<T>,
): Promise<T> {
  throwIfAborted(signal);
  const name = `${session.http.url} ${draftId}`;
  const queue = queues.get(name) ?? new StreamQueue();
  queues.set(name, queue);
  try {
    return await queue.run(size, signal, send);
  } finally {
    if (queue.isIdle && queues.get(name) === queue) queues.delete(name);
  }
}
