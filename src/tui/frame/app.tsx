import { stripVTControlCharacters } from "node:util";
import { Box, type DOMElement } from "ink";
import { memo, useCallback, useEffect, useMemo } from "react";
import { t } from "../i18n.js";
import { Paragraph, POINTER } from "../parts/text.js";
import { Footer, MessageLine } from "./footer.js";
import { showHelp } from "./help.js";
import { LayerContext, UiContext, useKeys, useLatest, useScreenSize, useUi } from "./hooks.js";
import { useStore } from "./store.js";
import type { Layer, Ui } from "./ui.js";

const SMALLEST_WINDOW = { columns: 40, rows: 12 };

/** A line of the screen as it is drawn behind a dialog: dim, and without a second cursor. */
function asBackdrop(line: string): string {
  return `\u001b[2m${stripVTControlCharacters(line).replaceAll(POINTER, "›")}\u001b[22m`;
}

export function App({ ui }: { ui: Ui }) {
  return (
    <UiContext value={ui}>
      <Stack />
      <DrawnSignal />
    </UiContext>
  );
}

function toggleMouse(ui: Ui): void {
  ui.terminal.mouse = !ui.terminal.mouse;
  ui.flash(t(ui.terminal.mouse ? "frame.mouseOn" : "frame.mouseOff"), "info");
}

function Stack() {
  const ui = useUi();
  const layers = useStore(ui.layers);
  const { columns, rows } = useStore(ui.size);
  const { height } = useScreenSize();
  useKeys([
    { key: ["?", "f1"], label: t("frame.help"), run: () => showHelp(ui) },
    { key: "f2", label: t("frame.mouse"), quiet: true, run: () => toggleMouse(ui) },
    { key: "ctrl+l", label: t("frame.redraw"), quiet: true, run: () => ui.terminal.redraw() },
    { key: "ctrl+z", label: t("frame.suspend"), quiet: true, run: () => ui.terminal.background() },
    { key: "ctrl+c", label: t("frame.quit"), quiet: true, run: () => ui.quit() },
  ]);
  const fits = columns >= SMALLEST_WINDOW.columns && rows >= SMALLEST_WINDOW.rows;
  const screen = layers.findLast(({ kind }) => kind === "screen");
  return (
    <Box width={columns} height={Math.max(rows - 1, 1)} flexDirection="column">
      {!fits && <Paragraph>{t("frame.tooSmall", SMALLEST_WINDOW)}</Paragraph>}
      <Box display={fits ? "flex" : "none"} flexDirection="column" flexGrow={1}>
        <Box height={height + 1} flexShrink={0}>
          {layers.map((layer) => {
            const top = layer === layers.at(-1);
            return <LayerView key={layer.id} layer={layer} top={top} shown={fits && (top || layer === screen)} />;
          })}
          <MessageLine />
        </Box>
        <Footer />
      </Box>
    </Box>
  );
}

const LayerView = memo(({ layer, top, shown }: { layer: Layer; top: boolean; shown: boolean }) => {
  const context = useMemo(() => ({ id: layer.id, top, shown }), [layer, top, shown]);
  const isOnTop = useLatest(top);
  // Ink passes every line of text below a node through that node's transform, but has a prop for it only on `Text`.
  const dimWhileCovered = useCallback(
    (node: DOMElement | null) => {
      if (node) node.internal_transform = (line) => (isOnTop.current ? line : asBackdrop(line));
    },
    [isOnTop],
  );
  return (
    <Box
      ref={dimWhileCovered}
      position="absolute"
      display={shown ? "flex" : "none"}
      flexDirection="column"
      {...useScreenSize()}
    >
      <LayerContext value={context}>{layer.node}</LayerContext>
    </Box>
  );
});

/** React draws this with every update that was pending, and runs its effect last. */
function DrawnSignal() {
  const resolve = useStore(useUi().drawn);
  useEffect(() => resolve?.(), [resolve]);
  return null;
}
