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
  /** Is shown a paste before any field is. Returns whether it took it. */
  onPaste?(text: string): boolean;
  /** Asked after the bindings. Returns whether it took the key. */
  onKey?(key: Key): boolean;
  /** Which characters `onKey` takes as typing, so that the footer does not offer them as shortcuts. */
  wouldType?(name: string): boolean;
}

/** A cell, counted from the top left corner of the part that is clicked. */
export interface Cell {
  column: number;
  row: number;
}

/** What one component does with the mouse. */
export interface MouseHandlers {
  /** Returning `"enter"` or `"space"` also presses that key, once the screen shows what the click has focused. */
  onClick?(cell: Cell): unknown;
  /** The mouse has moved here with its button held. Letting go comes as the key `release`. */
  onDrag?(cell: Cell): unknown;
  /** `rows` is -1 for up and 1 for down. Returning `false` passes the turn on, as the key `wheelup` or `wheeldown`. */
  onWheel?(rows: number): unknown;
}

export interface MouseTarget extends MouseHandlers {
  layer: number;
  /** Where on the screen it is drawn now. */
  area(): Cell & { width: number; height: number };
}

/** The layer of the keys that work everywhere. They are asked last. */
export const EVERYWHERE = 0;

export function keysOf({ key }: Pick<Binding, "key">): readonly string[] {
  return typeof key === "string" ? [key] : (key ?? []);
}

const MOUSE_HANDLERS: Record<string, keyof MouseHandlers> = { click: "onClick", drag: "onDrag" };

const isTypingKey = (name: string) => name === "space" || [...name].length === 1;

/** Differs between two listeners exactly when the footer would. */
function footerFingerprint(listener: Listener | undefined): string {
  const bindings = listener?.bindings.map(({ key, label, disabled, quiet }) => [key, label, disabled, quiet]);
  return JSON.stringify([Boolean(listener?.onText), listener?.wouldType?.("a"), listener?.wouldType?.("1"), bindings]);
}

/** Offers each key to the top layer's listeners until one claims it. */
export class Router {
  /** Changes whenever the footer would. */
  readonly revision = new Store(0);
  readonly mouseTargets = new Set<MouseTarget>();
  readonly #listeners = new Map<number, Listener>();

  constructor(private readonly perform: (binding: Binding) => unknown) {}

  set(order: number, listener: Listener | undefined): void {
    const changed = footerFingerprint(this.#listeners.get(order)) !== footerFingerprint(listener);
    if (listener) this.#listeners.set(order, listener);
    else this.#listeners.delete(order);
    if (changed) this.revision.set(this.revision.get() + 1);
  }

  /** Takes one key off the queue, or a whole run of text where a field is taking it. */
  dispatch(layer: number, queue: Key[]): void {
    const key = queue.shift();
    if (!key) return;
    if (key.at && this.#dispatchMouse(layer, key, key.at, queue)) return;
    const takesPaste = ({ onPaste }: Listener) => onPaste && this.perform({ run: () => onPaste(key.text ?? "") });
    if (key.name === "paste" && this.#asked(layer).some(takesPaste)) return;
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
    const typists: ((name: string) => boolean)[] = [];
    for (const { bindings, onText, wouldType } of this.#asked(layer)) {
      for (const binding of bindings.filter(({ label }) => label)) {
        const isTyped = (name: string) => isTypingKey(name) && typists.some((wouldType) => wouldType(name));
        const key = keysOf(binding).filter((name) => !taken.has(name) && !isTyped(name));
        for (const name of key) taken.add(name);
        found.push({ ...binding, key });
      }
      if (onText) typists.push(() => true);
      if (wouldType) typists.push(wouldType);
    }
    return found;
  }

  /** Gives a click or a turn of the wheel to the smallest part under the mouse that takes it. */
  #dispatchMouse(layer: number, { name }: Key, at: Cell, queue: Key[]): boolean {
    const [hit] = [...this.mouseTargets]
      .filter((target) => target.layer === layer && target[MOUSE_HANDLERS[name] ?? "onWheel"])
      .map((target) => ({ target, ...target.area() }))
      .filter(({ column, width }) => at.column >= column && at.column < column + width)
      .filter(({ row, height }) => at.row >= row && at.row < row + height)
      .sort((a, b) => a.width * a.height - b.width * b.height);
    if (!hit) return false;
    if (name.startsWith("wheel"))
      return this.perform({ run: () => hit.target.onWheel?.(name === "wheelup" ? -1 : 1) }) !== false;
    const cell = { column: at.column - hit.column, row: at.row - hit.row };
    const outcome = this.perform({ run: () => hit.target[name === "drag" ? "onDrag" : "onClick"]?.(cell) });
    if (outcome === "enter" || outcome === "space") queue.unshift({ name: outcome });
    return true;
  }

  #asked(layer: number): Listener[] {
    const of = (id: number) => [...this.#listeners.values()].filter((listener) => listener.layer === id);
    return [...of(layer).sort((a, b) => b.order - a.order), ...of(EVERYWHERE)];
  }
}
