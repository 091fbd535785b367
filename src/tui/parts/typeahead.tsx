import { Box, Text } from "ink";
import { useState } from "react";
import { useKeys, useUi } from "../frame/hooks.js";
import type { Ui } from "../frame/ui.js";
import { t } from "../i18n.js";
import { errorText } from "../wording.js";
import { type Column, List } from "./list.js";
import type { Choice } from "./menu.js";
import { MouseArea } from "./mouse-area.js";
import { Dialog, useRoom } from "./page.js";
import { Banner, Paragraph, styleOf, useSpinner } from "./text.js";
import { TextField } from "./text-field.js";
import { useLoad, useWhenLoaded } from "./use-load.js";

export const TYPING_PAUSE_MS = 200;
const ABOUT_ROWS = 4;
const TALLEST_SEARCH = 30;

interface SearchBoxProps {
  value: string;
  onChange(value: string): void;
  loading?: boolean;
  placeholder?: string;
  active?: boolean;
  separator?: string;
  /** Called when it is clicked. */
  onFocus?(): void;
}

export function SearchBox({
  loading = false,
  onFocus,
  placeholder = t("frame.typeToSearch"),
  ...field
}: SearchBoxProps) {
  const spinner = useSpinner(loading);
  return (
    <MouseArea height={1} flexShrink={0} onClick={onFocus}>
      <Box width={2} flexShrink={0}>
        <Text {...styleOf("accent")}>{loading ? spinner : "/"}</Text>
      </Box>
      <Box flexGrow={1} flexBasis={0}>
        <TextField {...field} placeholder={placeholder} />
      </Box>
    </MouseArea>
  );
}

export interface TypeaheadProps<T> {
  /** Also called with no text. `detail` makes a second column. */
  search(query: string, signal: AbortSignal): Promise<readonly Choice<T>[]>;
  /** A last choice made from the typed text itself. It is offered when the search fails too. */
  custom?(query: string): Choice<T> | undefined;
  /** A first choice made from the typed text, which Enter takes before any answer. */
  preferred?(query: string): Choice<T> | undefined;
  /** Told of every change to the typed text. */
  onType?(text: string): void;
  /** What a pasted line break becomes. */
  separator?: string;
  onFocus?(): void;
  onChoose(value: T, box: { clear(): void }): unknown;
  /** What Enter does while nothing is typed, in place of choosing. */
  onEmpty?(): void;
  /** Whether Tab takes the choice for what is typed, as Enter does. */
  tabChooses?: boolean;
  /** Draws a checkbox before each choice. */
  ticked?(value: T): boolean;
  /** More about the choice under the cursor, below the list. */
  about?(value: T): string;
  /** Searches again when it changes: the chosen tab, say. */
  scope?: string;
  initial?: string;
  placeholder?: string;
  /** Shown when a search finds nothing. */
  empty?: string;
  active?: boolean;
  /** Of the list. Default: the free room. */
  height?: number;
}

/** A search box over its answers. Enter never takes an answer to older text: it waits for the current one. */
export function Typeahead<T>(props: TypeaheadProps<T>) {
  const { search, custom, onChoose, ticked, scope, active = true } = props;
  const ui = useUi();
  const roomy = useRoom().height >= 3 * ABOUT_ROWS;
  const [text, setText] = useState(props.initial ?? "");
  const [index, setIndex] = useState(0);
  const query = text.trim();
  const found = useLoad((signal) => search(query, signal), [query, scope], query ? TYPING_PAUSE_MS : 0);
  const own = query ? custom?.(query) : undefined;
  const choices = [props.preferred?.(query), ...(found.value ?? []), own].filter((choice) => choice !== undefined);
  const type = (value: string) => {
    setText(value);
    props.onType?.(value);
    setIndex(0);
  };
  const choose = () => {
    if (!query && props.onEmpty) return props.onEmpty();
    const choice = choices[Math.min(index, choices.length - 1)];
    if (choice) ui.perform({ ...choice, run: () => onChoose(choice.value, { clear: () => type("") }) });
  };
  const run = useWhenLoaded(found.loading, choose);
  useKeys(
    [
      {
        key: props.tabChooses && query ? ["enter", "tab"] : "enter",
        label: t(ticked ? "frame.toggle" : "frame.choose"),
        run,
      },
    ],
    { active },
  );
  const look = ({ disabled }: Choice<T>) => (disabled ? "muted" : undefined);
  const tickBox = ({ value, disabled }: Choice<T>) => {
    if (!ticked) return "";
    if (disabled) return " -  ";
    return ticked(value) ? "[x] " : "[ ] ";
  };
  const columns: Column<Choice<T>>[] = [
    { cell: (choice) => tickBox(choice) + choice.label, look },
    { cell: ({ detail, disabled }) => disabled ?? detail ?? "", width: "grow", look: () => "muted" },
  ];
  const detailed = choices.some(({ detail, disabled }) => detail ?? disabled);
  const nothingFound = query && !found.error ? (props.empty ?? t("frame.noMatch")) : "";
  const empty = found.loading ? t("frame.searching") : nothingFound;
  return (
    <Box flexDirection="column" flexGrow={props.height === undefined ? 1 : 0}>
      <SearchBox
        value={text}
        onChange={type}
        loading={found.loading}
        placeholder={props.placeholder}
        separator={props.separator}
        active={active}
        onFocus={props.onFocus}
      />
      {found.error !== undefined && (
        <Banner tone="error" rows={2}>
          {errorText(found.error)}
        </Banner>
      )}
      <List
        items={choices}
        columns={detailed ? columns : columns.slice(0, 1)}
        index={index}
        onIndex={setIndex}
        active={active}
        empty={empty}
        height={props.height}
        onFocus={props.onFocus}
      />
      {props.about && roomy && (
        <Box height={ABOUT_ROWS + 1} paddingTop={1} flexShrink={0}>
          <Paragraph look="muted" rows={ABOUT_ROWS}>
            {choices[index] ? props.about(choices[index].value) : ""}
          </Paragraph>
        </Box>
      )}
    </Box>
  );
}

export type SearchOptions<T> = Omit<TypeaheadProps<T>, "onChoose"> & { title: string };

/** Asks for one value by searching. Esc keeps what was typed where that can stand as it is, and else gives `undefined`. */
export function showSearch<T>(ui: Ui, options: SearchOptions<T>): Promise<T | undefined> {
  if (ui.plain) return ui.plain.search(options);
  const { title, ...search } = options;
  let typed = search.initial?.trim() ?? "";
  const onType = (text: string) => {
    typed = text.trim();
  };
  return ui.dialog<T>((close) => (
    <Dialog
      title={title}
      onClose={() => close(typed ? search.custom?.(typed)?.value : undefined)}
      height={TALLEST_SEARCH}
    >
      <Typeahead {...search} tabChooses onType={onType} onChoose={(value) => close(value)} />
    </Dialog>
  ));
}
