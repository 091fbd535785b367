import { Box, Text } from "ink";
import { t } from "../i18n.js";
import { fit, widthOf, wrapText } from "../parts/measure.js";
import { keyLabel, SYMBOLS, styleOf, useSpinner } from "../parts/text.js";
import { useScreenSize, useUi } from "./hooks.js";
import { type Binding, keysOf } from "./router.js";
import { useStore } from "./store.js";

const MAX_MESSAGE_ROWS = 4;
const GAP = 2;

/** The running task or the last message. A long one grows upwards, over the screen. */
export function MessageLine() {
  const ui = useUi();
  const message = useStore(ui.message);
  const task = useStore(ui.tasks).at(-1);
  const countdown = useStore(ui.countdown);
  const waiting = task !== undefined || countdown !== undefined;
  const spinner = useSpinner(waiting);
  const { width, height } = useScreenSize();
  const text = [countdown ?? task?.label, message?.text].filter(Boolean).join("\n");
  if (!text) return null;
  const tone = message?.tone ?? "info";
  const lines = wrapText(text, width - 4, MAX_MESSAGE_ROWS);
  const symbol = waiting ? spinner : SYMBOLS[tone];
  const marked = lines.map((line, row) => fit(` ${row === 0 ? symbol : " "} ${line}`, width));
  return (
    <Box position="absolute" marginTop={height + 1 - lines.length}>
      <Text {...styleOf(tone)}>{marked.join("\n")}</Text>
    </Box>
  );
}

/** The keys that work now, as many as fit. The way out and the help always do. */
export function Footer() {
  const ui = useUi();
  useStore(ui.router.revision);
  useStore(ui.layers);
  useStore(ui.tasks);
  const { width } = useScreenSize();
  const offered: Omit<Binding, "run">[] = ui.isHeld
    ? [{ key: "ctrl+c", label: t("frame.stop") }]
    : ui.router.offered(ui.topLayer).filter((binding) => !binding.quiet && keysOf(binding).length > 0);
  const entries = offered.map((binding) => ({
    ...binding,
    name: keyLabel(binding),
    essential: keysOf(binding).some((key) => key === "escape" || key === "f1"),
  }));
  let room = width - 1 + GAP;
  const fitting = [
    ...entries.filter(({ essential }) => essential),
    ...entries.filter(({ essential }) => !essential),
  ].filter((entry) => {
    const needed = widthOf(`${entry.name} ${entry.label}`) + GAP + (entry.disabled ? 2 : 0);
    if (needed > room) return false;
    room -= needed;
    return true;
  });
  return (
    <Box height={1} paddingLeft={1} columnGap={GAP} flexShrink={0}>
      {[...fitting.filter(({ essential }) => !essential), ...fitting.filter(({ essential }) => essential)].map(
        ({ name, label, disabled }) => (
          <Text key={name} dimColor={Boolean(disabled)} wrap="truncate">
            {disabled ? (
              `(${name} ${label})`
            ) : (
              <>
                <Text {...styleOf("accent")}>{name}</Text> {label}
              </>
            )}
          </Text>
        ),
      )}
    </Box>
  );
}
