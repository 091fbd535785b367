import { type DOMElement, measureElement } from "ink";
import { createContext, type RefObject, useContext, useLayoutEffect, useRef, useState } from "react";
import { type Binding, EVERYWHERE, type Listener, type MouseHandlers } from "./router.js";
import { useStore } from "./store.js";
import type { Ui } from "./ui.js";

export const UiContext = createContext<Ui | undefined>(undefined);
export const LayerContext = createContext({ id: EVERYWHERE, top: true, shown: true });

/** The rows that no screen gets: the message line, the footer, and the terminal's last. */
const RESERVED_ROWS = 3;

export function useUi(): Ui {
  const ui = useContext(UiContext);
  if (!ui) throw new Error("This part needs an <App> around it.");
  return ui;
}

/** The room that a screen has. It follows a resize. */
export function useScreenSize(): { width: number; height: number } {
  const { columns, rows } = useStore(useUi().size);
  return { width: columns, height: Math.max(rows - RESERVED_ROWS, 1) };
}

/** Whether this screen or dialog is the one that gets the keys. */
export function useOnTop(): boolean {
  return useContext(LayerContext).top;
}

let lastOrder = 0;

/** Binds keys while `active`. Entries that are `false` or `undefined` are left out. */
export function useKeys(
  bindings: readonly (Binding | false | undefined)[],
  {
    active = true,
    ...handlers
  }: Pick<Listener, "onText" | "onPaste" | "onKey" | "wouldType"> & { active?: boolean } = {},
): void {
  const { router } = useUi();
  const layer = useContext(LayerContext).id;
  const [order] = useState(() => ++lastOrder);
  useLayoutEffect(() => {
    const given = bindings.filter((binding) => typeof binding === "object");
    router.set(order, active ? { layer, order, bindings: given, ...handlers } : undefined);
  });
  useLayoutEffect(() => () => router.set(order, undefined), [router, order]);
}

function areaOf(element: DOMElement | null) {
  const layout = element?.yogaNode?.getComputedLayout();
  const area = { column: 0, row: 0, width: layout?.width ?? 0, height: layout?.height ?? 0 };
  for (let node: DOMElement | undefined = element ?? undefined; node; node = node.parentNode) {
    area.column += node.yogaNode?.getComputedLeft() ?? 0;
    area.row += node.yogaNode?.getComputedTop() ?? 0;
  }
  return area;
}

/** Takes clicks and the wheel over the `Box` that has `ref`, whether or not it is in focus. */
export function useMouse(ref: RefObject<DOMElement | null>, handlers: MouseHandlers): void {
  const { mouseTargets } = useUi().router;
  const layer = useContext(LayerContext).id;
  useLayoutEffect(() => {
    const target = { layer, area: () => areaOf(ref.current), ...handlers };
    mouseTargets.add(target);
    return () => void mouseTargets.delete(target);
  });
}

/** Has `mayQuit` asked before Ctrl+C ends the program, even while another screen is on top. */
export function useQuitGuard(mayQuit: () => boolean | Promise<boolean>): void {
  const { guards } = useUi();
  const latest = useLatest(mayQuit);
  useLayoutEffect(() => {
    const guard = () => latest.current();
    guards.add(guard);
    return () => void guards.delete(guard);
  }, [guards, latest]);
}

/** The newest value, for a callback that outlives the render that made it. */
export function useLatest<T>(value: T): { readonly current: T } {
  const ref = useRef(value);
  ref.current = value;
  return ref;
}

/** The size that the layout gave to the `Box` that takes `ref`. That size must not depend on the box's content. */
export function useBox() {
  const ref = useRef<DOMElement>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  const { shown } = useContext(LayerContext);
  useScreenSize();
  useLayoutEffect(() => {
    if (!ref.current || !shown) return;
    const { width, height } = measureElement(ref.current);
    if (width > 0 && (width !== size.width || height !== size.height)) setSize({ width, height });
  });
  return { ref, ...size };
}
