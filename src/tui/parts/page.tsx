import { Box, Text } from "ink";
import { createContext, type ReactNode, useContext } from "react";
import { useBox, useKeys, useOnTop, useScreenSize } from "../frame/hooks.js";
import { t } from "../i18n.js";
import { clip, fit, widthOf } from "./measure.js";
import { styleOf } from "./text.js";

/** A whole screen: a title bar with `aside` at its right, and the rest for `children`, as a column. */
export function Page({ title, aside = "", children }: { title: string; aside?: string; children?: ReactNode }) {
  const { width, height } = useScreenSize();
  const right = clip(aside, Math.floor(width / 2));
  return (
    <Box flexDirection="column" width={width} height={height}>
      <Box height={1} flexShrink={0}>
        <Text inverse>
          <Text bold> {fit(title, width - widthOf(right) - 4)}</Text>
          {`  ${right} `}
        </Text>
      </Box>
      <Box flexDirection="column" height={height - 1} overflowY="hidden">
        {children}
      </Box>
    </Box>
  );
}

interface PanelProps {
  title?: string;
  /** At the right of the top border: a count, say. */
  aside?: string;
  /** Draws a heavy border, which shows without colour too. */
  focused?: boolean;
  /** With neither of these, it takes its share of the free room. `height="content"` is as tall as what it holds. */
  width?: number;
  height?: number | "content";
  children?: ReactNode;
}

/** A bordered column with its title in the border. */
export function Panel({ title = "", aside = "", width, height, children, ...props }: PanelProps) {
  const focused = useOnTop() && props.focused;
  const box = useBox();
  const [left, line, right] = focused ? "┏━┓" : "╭─╮";
  const end = aside && ` ${clip(aside, Math.floor(box.width / 2))} `;
  const start = title && ` ${clip(title, box.width - widthOf(end) - 6)} `;
  const border = focused ? { color: "cyan" } : { dimColor: true };
  const rule = line?.repeat(Math.max(box.width - widthOf(start + end) - 4, 0));
  const size = width === undefined && height === undefined ? { flexGrow: 1, flexBasis: 0 } : { flexShrink: 0 };
  return (
    <Box
      ref={box.ref}
      flexDirection="column"
      width={width}
      height={height === "content" ? undefined : height}
      {...size}
    >
      <Box
        flexDirection="column"
        flexGrow={1}
        flexBasis={height === "content" ? undefined : 0}
        paddingX={1}
        borderStyle={focused ? "bold" : "round"}
        borderColor={focused ? "cyan" : undefined}
        borderDimColor={!focused}
      >
        {children}
      </Box>
      {/* Drawn over the top border. Ink forgets `borderTop={false}` when the border's style changes. */}
      <Box position="absolute" width={box.width}>
        <Text wrap="truncate">
          <Text {...border}>{`${left}${line}`}</Text>
          <Text {...styleOf(focused ? "accent" : "strong")}>{start}</Text>
          <Text {...border}>{`${rule}${end}${line}${right}`}</Text>
        </Text>
      </Box>
    </Box>
  );
}

const RoomContext = createContext<{ width: number; height: number } | undefined>(undefined);

/** The most that the content of the dialog around, or else of a panel that fills the page, can take. */
export function useRoom(): { width: number; height: number } {
  const { width, height } = useScreenSize();
  return useContext(RoomContext) ?? { width: width - 4, height: height - 3 };
}

interface DialogProps {
  title: string;
  aside?: string;
  /** Bound to Esc. */
  onClose(): unknown;
  /** What the footer calls Esc. Default: Close. */
  closeLabel?: string;
  width?: number;
  /** Default: as tall as its content. It never outgrows the screen, so a large number means "all there is". */
  height?: number;
  children?: ReactNode;
}

/** A box in the middle of the screen, for `ui.dialog`. */
export function Dialog({ title, aside, onClose, closeLabel, width = 76, height, children }: DialogProps) {
  const screen = useScreenSize();
  useKeys([{ key: "escape", label: closeLabel ?? t("frame.close"), run: () => void onClose() }]);
  const outer = { width: Math.min(width, screen.width - 2), height: Math.min(height ?? screen.height, screen.height) };
  // Ink draws only text, so spaces must cover the screen behind. The box cuts them to its own height.
  // They cover whole rows, since the ends of lines would stand beside the dialog as scraps.
  const blank = Array.from({ length: screen.height }, () => " ".repeat(screen.width)).join("\n");
  return (
    <Box flexDirection="column" justifyContent="center" alignItems="center" {...screen}>
      <Box justifyContent="center" alignItems="flex-start" overflowY="hidden" width={screen.width}>
        <Box position="absolute" width={screen.width} height={screen.height}>
          <Text>{blank}</Text>
        </Box>
        <Panel title={title} aside={aside} focused width={outer.width} height={height ? outer.height : "content"}>
          <RoomContext value={{ width: outer.width - 4, height: outer.height - 2 }}>{children}</RoomContext>
        </Panel>
      </Box>
    </Box>
  );
}
