import type { Key } from "../terminal/keys.js";
import { Store } from "./store.js";

/** Something the user can do. The same record serves as a key, a footer entry, a help line, a menu item or a button. */
export interface Binding {
  /** A key's name, or several, of which the first is shown. Without one, it is offered in menus only. */
  key?: string | readonly string[];
  /** Without one, it is neither in the footer nor in the help. */
  label?: string;
  /** Returning `false` passes the key on. What it throws, or its promise rejects with, is shown. */
  run(): unknown;
  /** Why it cannot be done now. */
  disabled?: string;
  /** In the help, but not in the footer. */
  quiet?: boolean;
}

/** What one component does with keys. */
export interface Listener {
  layer: number;
  /** The highest is asked first: a child before its parent, and the newer of two siblings. */
  order: number;
  bindings: readonly Binding[];
  /** Takes whatever types something, so that a typed `q` does not quit. */
  onText?(text: string): void;
  /** Asked after the bindings. Returns whether it took the key. */
  onKey?(key: Key): boolean;
}

/** The layer of the keys that work everywhere. They are asked last. */
export const EVERYWHERE = 0;

export function keysOf({ key }: Pick<Binding, "key">): readonly string[] {
  return typeof key === "string" ? [key] : (key ?? []);
}

const types = (name: string) => name === "space" || [...name].length === 1;

/** Offers each key to the top layer's listeners until one claims it. */
export class Router {
  /** Changes whenever the footer would. */
  readonly revision = new Store(0);
  readonly #listeners = new Map<number, Listener>();

  constructor(private readonly perform: (binding: Binding) => unknown) {}

  set(order: number, listener: Listener | undefined): void {
    const look = (of?: Listener) =>
      JSON.stringify([Boolean(of?.onText), of?.bindings.map((b) => [b.key, b.label, b.disabled, b.quiet])]);
    const changed = look(this.#listeners.get(order)) !== look(listener);
    if (listener) this.#listeners.set(order, listener);
    else this.#listeners.delete(order);
    if (changed) this.revision.set(this.revision.get() + 1);
  }

  /** Takes one key off the queue, or a whole run of text where a field is taking it. */
  dispatch(layer: number, queue: Key[]): void {
    const key = queue.shift();
    if (!key) return;
    for (const { bindings, onText, onKey } of this.#asked(layer)) {
      for (const binding of bindings) {
        if (keysOf(binding).includes(key.name) && this.perform(binding) !== false) return;
      }
      if (onText && key.text !== undefined) {
        const end = queue.findIndex(({ text }) => text === undefined);
        const run = [key, ...queue.splice(0, end < 0 ? queue.length : end)];
        this.perform({ run: () => onText(run.map(({ text }) => text).join("")) });
        return;
      }
      if (onKey && this.perform({ run: () => onKey(key) })) return;
    }
  }

  /** The labelled bindings of a layer, each with only those of its keys that reach it. */
  offered(layer: number): Binding[] {
    const taken = new Set<string>();
    const found: Binding[] = [];
    let typing = false;
    for (const { bindings, onText } of this.#asked(layer)) {
      for (const binding of bindings.filter(({ label }) => label)) {
        const key = keysOf(binding).filter((name) => !taken.has(name) && !(typing && types(name)));
        for (const name of key) taken.add(name);
        found.push({ ...binding, key });
      }
      typing ||= onText !== undefined;
    }
    return found;
  }

  #asked(layer: number): Listener[] {
    const of = (id: number) => [...this.#listeners.values()].filter((listener) => listener.layer === id);
    return [...of(layer).sort((a, b) => b.order - a.order), ...of(EVERYWHERE)];
  }
}
