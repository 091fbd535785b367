import { Box } from "ink";
import { useState } from "react";
import { useKeys } from "../frame/hooks.js";
import type { Ui } from "../frame/ui.js";
import { t } from "../i18n.js";
import { Buttons, buttonRows } from "./buttons.js";
import { Checkbox, checkboxRows } from "./form-field.js";
import { MouseArea } from "./mouse-area.js";
import { Dialog, useRoom } from "./page.js";
import { type TextBlock, TextView, wrapBlocks } from "./text-view.js";

export interface Question<T> {
  title: string;
  /** It scrolls where it is long. */
  text?: readonly TextBlock[];
  /** All must be ticked before any answer can be given. */
  checks?: readonly string[];
  answers: readonly { value: T; label: string }[];
  /** Starts on Cancel, so that a stray Enter does no harm. */
  danger?: boolean;
}

function Body<T>({ text = [], checks = [], answers, danger, close }: Question<T> & { close(value?: T): void }) {
  const room = useRoom();
  const [ticked, setTicked] = useState(() => checks.map(() => false));
  const disabled = ticked.every(Boolean) ? undefined : t("frame.tickAll");
  const buttons = [
    ...answers.map(({ value, label }) => ({ label, disabled, run: () => close(value) })),
    { label: t("frame.cancel"), run: () => close() },
  ];
  const stops = checks.length + buttons.length;
  const [focus, setFocus] = useState(danger && checks.length === 0 ? stops - 1 : 0);
  useKeys([
    { key: ["tab", "down"], run: () => setFocus((focus + 1) % stops) },
    { key: ["shift+tab", "up"], run: () => setFocus((focus + stops - 1) % stops) },
  ]);
  const checkRows = checks.reduce((sum, label) => sum + checkboxRows(label, room.width), checks.length > 0 ? 1 : 0);
  const free = room.height - checkRows - buttonRows(buttons, room.width) - 1;
  const height = Math.min(wrapBlocks(text, room.width - 1).length, Math.max(free, 1));
  return (
    <Box flexDirection="column" rowGap={1}>
      {text.length > 0 && <TextView blocks={text} height={height} />}
      {checks.length > 0 && (
        <Box flexDirection="column">
          {checks.map((label, at) => (
            <MouseArea
              key={at}
              onClick={() => {
                setFocus(at);
                return "enter";
              }}
            >
              <Checkbox
                label={label}
                value={ticked[at] ?? false}
                onChange={(value) => setTicked(ticked.with(at, value))}
                active={focus === at}
              />
            </MouseArea>
          ))}
        </Box>
      )}
      <Buttons
        buttons={buttons}
        index={focus < checks.length ? undefined : focus - checks.length}
        onIndex={(at) => setFocus(checks.length + at)}
      />
    </Box>
  );
}

/** Asks a question whose answers are buttons. Cancel and Esc give `undefined`. */
export function ask<T>(ui: Ui, question: Question<T>): Promise<T | undefined> {
  if (ui.plain) return ui.plain.ask(question);
  return ui.dialog<T>((close) => (
    <Dialog title={question.title} onClose={close}>
      <Body {...question} close={close} />
    </Dialog>
  ));
}

/** Asks whether to go ahead. `action` labels the button that does. */
export async function confirm(ui: Ui, options: Omit<Question<true>, "answers"> & { action: string }): Promise<boolean> {
  return (await ask(ui, { ...options, answers: [{ value: true, label: options.action }] })) ?? false;
}

/** Asks whether what was typed into a dialog may be thrown away. */
export function confirmDiscard(ui: Ui, title: string): Promise<boolean> {
  return confirm(ui, { title, text: [t("editor:form.abandon")], action: t("editor:leave.discard") });
}
