import { useEffect, useState } from "react";
import { useLatest } from "../frame/hooks.js";

export interface Loaded<T> {
  /** The last answer. It stays while the next one loads. */
  value?: T;
  error?: unknown;
  /** True from the moment that `deps` change, so a `value` that is not loading is for today's `deps`. */
  loading: boolean;
  reload(): void;
  /** Puts in what a write returned, without asking again. */
  set(value: T): void;
}

/** Loads when `deps` (plain data) change, after `delayMs` of quiet. An older request is aborted and its answer dropped. */
export function useLoad<T>(
  load: (signal: AbortSignal) => Promise<T>,
  deps: readonly unknown[],
  delayMs = 0,
): Loaded<T> {
  const [round, setRound] = useState(0);
  const [state, setState] = useState<{ asked?: string; value?: T; error?: unknown }>({});
  const asked = JSON.stringify([round, deps]);
  const latest = useLatest({ load, delayMs });
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const timer = setTimeout(async () => {
      try {
        const value = await latest.current.load(signal);
        if (!signal.aborted) setState({ asked, value });
      } catch (error) {
        if (!signal.aborted) setState({ asked, error });
      }
    }, latest.current.delayMs);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [asked, latest]);
  const loading = state.asked !== asked;
  return {
    value: state.value,
    error: loading ? undefined : state.error,
    loading,
    reload: () => setRound((last) => last + 1),
    set: (value) => setState((last) => ({ asked: last.asked, value })),
  };
}
