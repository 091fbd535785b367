import { Box, Text } from "ink";
import SelectInput from "ink-select-input";
import { useRef, useState } from "react";
import { useKeys, useOnTop, useScreenSize, useUi } from "../frame/hooks.js";
import { type Binding, keysOf } from "../frame/router.js";
import type { Ui } from "../frame/ui.js";
import { t } from "../i18n.js";
import type { Key } from "../terminal/keys.js";
import { List } from "./list.js";
import { matching } from "./matching.js";
import { clamp, fit, widthOf, wrapText } from "./measure.js";
import { MouseArea } from "./mouse-area.js";
import { Dialog } from "./page.js";
import { keyLabel, Paragraph, POINTER } from "./text.js";
import { useWidget } from "./text-field.js";

export interface Choice<T> {
  value: T;
  label: string;
  /** Shown under the menu while the cursor is on it. */
  detail?: string;
  /** Why it cannot be chosen. */
  disabled?: string;
  key?: Binding["key"];
}

interface MenuProps<T> {
  choices: readonly Choice<T>[];
  onChoose(value: T): void;
  /** The value that the cursor starts on. */
  current?: T;
  /** Under the menu, where a choice has no detail. */
  note?: string;
  width: number;
  /** The most rows that it may take. */
  height: number;
}

/** What is disabled stands in brackets, which show without colour too. */
const labelOf = ({ label, disabled }: Choice<unknown>) => (disabled ? `(${label})` : label);
/** A menu's own keys, which a choice's shortcut must not take. */
const OWN_KEYS = /^(up|down|pageup|pagedown|home|end|enter|escape)$/;

/** After this long with no key, typing starts a new search. */
const SEARCH_PAUSE_MS = 1000;

const NoIndicator = () => null;

function Item({ label, isSelected }: { label: string; isSelected?: boolean }) {
  const showsCursor = useOnTop() && isSelected;
  return (
    <Text inverse={showsCursor} dimColor={!isSelected && label.startsWith("(")}>
      {showsCursor ? POINTER : " "} {label}
    </Text>
  );
}

/** A fixed set of choices. One that is too long for its room scrolls. */
export function Menu<T>({ choices, onChoose, current, note = "", width, height }: MenuProps<T>) {
  const ui = useUi();
  const send = useWidget();
  const onTop = useOnTop();
  const [index, setIndex] = useState(() =>
    Math.max(
      choices.findIndex(({ value }) => value === current),
      0,
    ),
  );
  const choose = (choice: Choice<T> | undefined) =>
    choice && ui.perform({ disabled: choice.disabled, run: () => void onChoose(choice.value) });
  const about = (choice: Choice<T> | undefined) => choice?.disabled ?? choice?.detail ?? note;
  const rowsAbout = (choice: Choice<T>) => (about(choice) ? wrapText(about(choice), width, 3).length + 1 : 0);
  const noteRows = Math.max(0, ...choices.map(rowsAbout));
  // Ink's menu cannot be told to move its cursor, so it is made anew after each jump.
  const [jumps, setJumps] = useState(0);
  const jumpTo = (to: number) => {
    setIndex(clamp(to, 0, choices.length - 1));
    setJumps(jumps + 1);
  };
  const typed = useRef({ text: "", at: 0 });
  const search = ({ text }: Key) => {
    const hasShortcuts = choices.some(({ key }) => key !== undefined);
    if (text === undefined || text === "?" || hasShortcuts) return false;
    const earlier = Date.now() - typed.current.at < SEARCH_PAUSE_MS ? typed.current.text : "";
    typed.current = { text: earlier + text, at: Date.now() };
    const [found] = matching(choices, typed.current.text, ({ label }) => [label]);
    if (found) jumpTo(choices.indexOf(found));
    return true;
  };
  const rows = Math.max(height - noteRows, 1);
  const scrolls = choices.length > rows;
  useKeys(
    [
      { key: "enter", label: t("frame.choose"), run: () => choose(choices[index]) },
      { key: ["home", "pageup"], run: () => jumpTo(0) },
      { key: ["end", "pagedown"], run: () => jumpTo(choices.length - 1) },
      ...choices.map((choice) => ({
        key: keysOf(choice).filter((key) => !OWN_KEYS.test(key)),
        run: () => choose(choice),
      })),
    ],
    { onKey: (key) => (["up", "down"].includes(key.name) ? !scrolls && send(key.sent) : search(key)) },
  );
  const keyWidth = Math.max(0, ...choices.map((choice) => widthOf(keyLabel(choice))));
  const row = (choice: Choice<T>) =>
    `${fit(labelOf(choice), width - keyWidth - 4)} ${fit(keyLabel(choice), keyWidth, "right")}`;
  return (
    <Box flexDirection="column" flexShrink={0}>
      {scrolls ? (
        <List
          items={choices}
          columns={[{ cell: row, width: "grow", look: ({ disabled }) => (disabled ? "muted" : undefined) }]}
          index={index}
          onIndex={setIndex}
          height={rows}
        />
      ) : (
        <MouseArea onClick={({ row }) => choose(choices[row])} onWheel={(by) => jumpTo(index + by)}>
          <SelectInput
            key={jumps}
            items={choices.map((choice, value) => ({ value, label: `${row(choice)} ` }))}
            initialIndex={index}
            isFocused={onTop}
            indicatorComponent={NoIndicator}
            itemComponent={Item}
            onHighlight={({ value }) => setIndex(value)}
          />
        </MouseArea>
      )}
      {noteRows > 0 && (
        <Box height={noteRows} paddingTop={1}>
          <Paragraph look={choices[index]?.disabled ? "warning" : "muted"} rows={noteRows - 1}>
            {about(choices[index])}
          </Paragraph>
        </Box>
      )}
    </Box>
  );
}

type MenuOptions<T> = Pick<MenuProps<T>, "choices" | "current" | "note"> & { title: string };

function MenuDialog<T>({ title, close, ...menu }: MenuOptions<T> & { close(value?: T): void }) {
  const screen = useScreenSize();
  const widest = Math.max(
    widthOf(title),
    ...menu.choices.map((choice) => widthOf(labelOf(choice) + keyLabel(choice)) + 2),
  );
  const explained = menu.note || menu.choices.some(({ detail, disabled }) => detail ?? disabled);
  const width = Math.min(clamp(widest + 10, explained ? 60 : 36, 76), screen.width - 2);
  return (
    <Dialog title={title} onClose={close} width={width}>
      <Menu {...menu} onChoose={close} width={width - 4} height={screen.height - 2} />
    </Dialog>
  );
}

/** Asks for one of a few values. Esc gives `undefined`. */
export function showMenu<T>(ui: Ui, options: MenuOptions<T>): Promise<T | undefined> {
  if (ui.plain) return ui.plain.choose(options.title, options.choices);
  return ui.dialog<T>((close) => <MenuDialog {...options} close={close} />);
}

type Offered = readonly (Binding | false | undefined)[];

export function actionChoices(bindings: Offered): Choice<Binding>[] {
  return bindings
    .filter((binding) => typeof binding === "object")
    .flatMap((value) => (value.label ? [{ value, label: value.label, key: value.key, disabled: value.disabled }] : []));
}

/** Offers labelled bindings as a menu, and runs the one that is chosen. */
export async function showActions(ui: Ui, title: string, bindings: Offered, note?: string): Promise<void> {
  const chosen = await showMenu(ui, { title, choices: actionChoices(bindings), note });
  await chosen?.run();
}
