import { locate, sessionFor } from "../../endpoints/locate.js";
import type { RecordRef } from "../../endpoints/record-ref.js";
import { AbortedError, throwIfAborted } from "../../errors.js";
import { enforce } from "../../rules/refusal.js";
import type { CallOptions, Session, WritingSession } from "../../session.js";
import { type Lock, takeLock, whileHeld } from "../../state/lock.js";
import { normalKey } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";
import { lockedFilesRefusal } from "./locked-files.js";

/** The calls of this process that are at work on one draft. */
interface Holders {
  lock: Promise<Lock>;
  /** Ends the wait for the lock once no call wants it. */
  unwanted: AbortController;
  calls: Set<{ keys: Set<string>; done: Promise<unknown> }>;
}

const held = new Map<string, Holders>();

function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(new AbortedError());
    signal?.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

/**
 * Runs `work` while no other process changes the draft's files. Calls in this process share the lock, and wait for each
 * other only where they name the same key.
 */
export async function withDraftFiles<T>(
  session: Session,
  draft: RepoRecord,
  keys: readonly string[],
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  throwIfAborted(signal);
  const name = ["files", draft.id];
  const id = session.state.pathOf("locks", name);
  const unwanted = new AbortController();
  const holders: Holders = held.get(id) ?? { lock: takeLock(session, name, unwanted), unwanted, calls: new Set() };
  held.set(id, holders);
  const ownKeys = new Set(keys.map(normalKey));
  const overlapping = [...holders.calls].filter((other) => [...ownKeys].some((key) => other.keys.has(key)));
  const turn = Promise.allSettled(overlapping.map((other) => other.done)).then(() => holders.lock);
  const call = { keys: ownKeys, done: unlessAborted(turn, signal).then((lock) => whileHeld(lock, work, signal)) };
  holders.calls.add(call);
  try {
    return await call.done;
  } finally {
    holders.calls.delete(call);
    if (holders.calls.size === 0) {
      held.delete(id);
      holders.unwanted.abort();
      await (await holders.lock.catch(() => undefined))?.release();
    }
  }
}

/** Reads the draft afresh, and throws unless its files can change. */
export async function readChangeableDraft(
  clientSession: WritingSession,
  ref: RecordRef,
  options: CallOptions,
): Promise<{ session: WritingSession; draft: RepoRecord }> {
  const session = sessionFor(clientSession, ref);
  const draft = await locate(session, ref, ["draft", "published"], options);
  enforce(await lockedFilesRefusal(session, draft, options));
  return { session, draft };
}
