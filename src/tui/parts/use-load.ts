import { useEffect, useRef, useState } from "react";
import { useLatest, useUi } from "../frame/hooks.js";
import { t } from "../i18n.js";

export interface Loaded<T> {
  /** The last answer. It stays while the next one loads. */
  value?: T;
  error?: unknown;
  /** True from the moment that `deps` change, so once it is false, `value` belongs to the current `deps`. */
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

/** Gives a handler that runs `action` at once or, while `loading`, holds all keys and runs it on what has arrived. */
export function useWhenLoaded(loading: boolean, action: () => unknown): () => unknown {
  const ui = useUi();
  const [release, setRelease] = useState<() => void>();
  useEffect(() => {
    if (!release || loading) return;
    setRelease(undefined);
    release();
    ui.perform({ run: action });
  });
  const wait = (signal: AbortSignal) =>
    new Promise<void>((resolve) => {
      setRelease(() => resolve);
      signal.addEventListener("abort", () => resolve(setRelease(undefined)));
    });
  return () => (loading ? ui.busy(t("frame.loading"), wait) : action());
}

/** How long the server's search index may take to show a write. */
const INDEX_LAG_MS = 1500;

/** Gives a function that reloads after a write: now, and again once the search index has caught up. */
export function useRefresh(reload: () => void): () => void {
  const latest = useLatest(reload);
  const timer = useRef<NodeJS.Timeout>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  return () => {
    latest.current();
    clearTimeout(timer.current);
    timer.current = setTimeout(() => latest.current(), INDEX_LAG_MS);
  };
}
