import { Box, Text, type TextProps } from "ink";
import { useEffect, useState } from "react";
import { drawableLine } from "../drawable.js";
import { useBox } from "../frame/hooks.js";
import { type Binding, keysOf } from "../frame/router.js";
import type { Tone } from "../frame/ui.js";
import { t } from "../i18n.js";
import { wrapText } from "./measure.js";

export type Look = Tone | "accent" | "muted" | "strong";

/** Every tone has a mark, so that nothing is told by colour alone. */
export const SYMBOLS: Record<Tone, string> = { success: "✓", info: "•", warning: "!", error: "✗" };
export const POINTER = "❯";

const STYLES: Record<Look, TextProps> = {
  success: { color: "green" },
  info: { color: "cyan" },
  warning: { color: "yellow" },
  error: { color: "red" },
  accent: { color: "cyan", bold: true },
  muted: { dimColor: true },
  strong: { bold: true },
};

/** The props of a `Text` with this look. */
export function styleOf(look: Look | undefined): TextProps {
  return look ? STYLES[look] : {};
}

/** One row of safe text, cut at the edge. */
export function Line({ children = "", look }: { children?: string; look?: Look }) {
  return (
    <Box height={1} flexShrink={0}>
      <Text {...styleOf(look)} wrap="truncate">
        {drawableLine(children)}
      </Text>
    </Box>
  );
}

/** Safe text, wrapped to the column that it stands in, on at most `rows` rows. */
export function Paragraph({ children, look, rows }: { children: string; look?: Look; rows?: number }) {
  const { ref, width } = useBox();
  return (
    <Box ref={ref} width="100%" flexShrink={0}>
      <Text {...styleOf(look)}>{width > 0 ? wrapText(children, width, rows).join("\n") : " "}</Text>
    </Box>
  );
}

/** A paragraph behind its tone's mark. */
export function Banner({ children, tone, rows }: { children: string; tone: Tone; rows?: number }) {
  return (
    <Box flexShrink={0}>
      <Box width={2} flexShrink={0}>
        <Text {...styleOf(tone)}>{SYMBOLS[tone]}</Text>
      </Box>
      <Box flexGrow={1} flexBasis={0}>
        <Paragraph look={tone} rows={rows}>
          {children}
        </Paragraph>
      </Box>
    </Box>
  );
}

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

export function useSpinner(spinning: boolean): string {
  const [step, setStep] = useState(0);
  useEffect(() => {
    const timer = spinning ? setInterval(() => setStep((last) => last + 1), 200) : undefined;
    return () => clearInterval(timer);
  }, [spinning]);
  return SPINNER.charAt(step % SPINNER.length);
}

const KEY_CAPS: Record<string, string> = {
  up: "↑",
  down: "↓",
  left: "←",
  right: "→",
  escape: "Esc",
  delete: "Del",
  pageup: "PgUp",
  pagedown: "PgDn",
};

/** A binding's first key as a keyboard prints it. */
export function keyLabel(binding: Pick<Binding, "key">): string {
  const [name = ""] = keysOf(binding);
  if (name.length <= 1) return name;
  const cap = (part: string) =>
    part === "space" ? t("frame.space") : (KEY_CAPS[part] ?? part.charAt(0).toUpperCase() + part.slice(1));
  return name.startsWith("ctrl+") ? `^${cap(name.slice(5))}` : name.split("+").map(cap).join("+");
}
