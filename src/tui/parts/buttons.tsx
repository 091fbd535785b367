import { Box, Text } from "ink";
import { useKeys, useOnTop, useUi } from "../frame/hooks.js";
import type { Binding } from "../frame/router.js";
import { t } from "../i18n.js";
import { clamp, clip, widthOf } from "./measure.js";
import { MouseArea } from "./mouse-area.js";
import { useRoom } from "./page.js";
import { POINTER } from "./text.js";

export type Button = Pick<Binding, "run" | "disabled"> & { label: string };

interface ButtonsProps {
  buttons: readonly Button[];
  /** The one in focus. Without it, the row takes no keys. */
  index?: number;
  onIndex(index: number): void;
}

const CHROME = 5;

/** How many rows these buttons take in `width` columns. */
export function buttonRows(buttons: readonly { label: string }[], width: number): number {
  let [rows, used] = [1, 0];
  for (const { label } of buttons) {
    const needed = widthOf(label) + CHROME;
    [rows, used] = used > 0 && used + needed > width ? [rows + 1, needed + 1] : [rows, used + needed + 1];
  }
  return rows;
}

/** A row of buttons that wraps. A disabled one has round brackets, and Enter on it tells why. */
export function Buttons({ buttons, index, onIndex }: ButtonsProps) {
  const ui = useUi();
  const { width } = useRoom();
  const onTop = useOnTop();
  const at = clamp(index ?? 0, 0, buttons.length - 1);
  const focused = buttons[at];
  const go = (to: number) => to in buttons && void onIndex(to);
  useKeys(
    [
      { key: "left", run: () => go(at - 1) },
      { key: "right", run: () => go(at + 1) },
      focused && { key: ["enter", "space"], label: t("frame.choose"), run: () => void ui.perform(focused) },
    ],
    { active: index !== undefined },
  );
  return (
    <Box flexWrap="wrap" columnGap={1} flexShrink={0}>
      {buttons.map((button, place) => {
        const { label, disabled } = button;
        const here = onTop && index !== undefined && place === at;
        const text = clip(label, width - CHROME);
        return (
          <MouseArea key={place} onClick={() => void ui.perform(button)}>
            <Text dimColor={Boolean(disabled)}>
              {here ? POINTER : " "}
              <Text inverse={here}>{disabled ? `( ${text} )` : `[ ${text} ]`}</Text>
            </Text>
          </MouseArea>
        );
      })}
    </Box>
  );
}
