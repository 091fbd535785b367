import { Box, Text } from "ink";
import { useBox, useKeys } from "../frame/hooks.js";
import { showNumber, t } from "../i18n.js";
import { clip, widthOf } from "./measure.js";
import { MouseArea } from "./mouse-area.js";
import { styleOf } from "./text.js";

interface TabsProps<Id> {
  tabs: readonly { id: Id; label: string; count?: number }[];
  value: Id;
  onChange(id: NoInfer<Id>): void;
  /** `tab` leaves the arrows to a text field. Default: `arrows`. */
  keys?: "arrows" | "tab" | "both";
  active?: boolean;
}

/** One row of tabs. The chosen one is in brackets. */
export function Tabs<Id extends string>({ tabs, value, onChange, keys = "arrows", active = true }: TabsProps<Id>) {
  const { ref, width } = useBox();
  const move = (by: number) => {
    const next = tabs.at((tabs.findIndex(({ id }) => id === value) + by) % tabs.length);
    if (next) onChange(next.id);
  };
  const pick = (arrow: string, tab: string) => ({ arrows: [arrow], tab: [tab], both: [tab, arrow] })[keys];
  useKeys(
    [
      { key: pick("right", "tab"), label: t("frame.nextTab"), quiet: keys !== "tab", run: () => move(1) },
      { key: pick("left", "shift+tab"), run: () => move(-1) },
    ],
    { active },
  );
  const labels = tabs.map(({ label, count }) => (count === undefined ? label : `${label} (${showNumber(count)})`));
  const most = widthOf(labels.join("   ")) + 2 <= width ? width : Math.floor(width / tabs.length) - 3;
  return (
    <Box ref={ref} height={1} width="100%" flexShrink={0} columnGap={1}>
      {tabs.map(({ id }, index) => (
        <MouseArea key={id} onClick={() => onChange(id)}>
          <Text {...styleOf(id === value ? "accent" : undefined)} wrap="truncate">
            {id === value ? `[${clip(labels[index] ?? "", most)}]` : ` ${clip(labels[index] ?? "", most)} `}
          </Text>
        </MouseArea>
      ))}
    </Box>
  );
}
