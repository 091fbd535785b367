import { Box, Text } from "ink";
import { useKeys, useUi } from "../frame/hooks.js";
import { t } from "../i18n.js";
import { matching } from "./matching.js";
import { clip, fit, wrapText } from "./measure.js";
import { type Choice, showMenu } from "./menu.js";
import { useRoom } from "./page.js";
import { POINTER, styleOf } from "./text.js";
import { ShortField, TextField } from "./text-field.js";
import { showSearch } from "./typeahead.js";

/** One field of a form whose values are `V`. `text`, `short`, `long` and `secret` hold strings, and `check` a boolean. */
export type FormField<V> = {
  name: keyof V & string;
  label: string;
  /** Shown under the form while the field is in focus. */
  help?: string;
  required?: boolean;
  /** Why it cannot be changed. */
  disabled?: string;
} & (
  | { kind: "text"; placeholder?: string }
  | { kind: "long"; placeholder?: string; rows?: number; extension?: string }
  /** One word, such as a day. */
  | { kind: "short"; placeholder?: string }
  | { kind: "secret" }
  | { kind: "check" }
  | { kind: "choice"; choices: readonly Choice<unknown>[] }
  /** Space or typing runs `pick`, which opens a dialog of its own and returns the values that it changes. */
  | {
      kind: "pick";
      shown: string;
      placeholder?: string;
      pick(typed?: string): Promise<Partial<V> | undefined>;
      clear?: Partial<V>;
    }
);

export type FormErrors<V> = Partial<Record<keyof V, string | undefined>>;

export function errorsOf<V>(
  fields: readonly FormField<V>[],
  values: V,
  validate?: (values: V) => FormErrors<V>,
): FormErrors<V> {
  const errors: FormErrors<V> = { ...validate?.(values) };
  for (const field of fields) {
    const value = field.kind === "pick" ? field.shown : values[field.name];
    if (field.required && (value === false || !String(value ?? "").trim())) {
      errors[field.name] ??= t(field.kind === "check" ? "frame.mustTick" : "frame.required");
    }
  }
  return errors;
}

export const LONG_ROWS = 3;
const BOX_WIDTH = 6;

export function checkboxRows(label: string, width: number): number {
  return wrapText(label, width - BOX_WIDTH).length;
}

export function fieldRows<V>(field: FormField<V>, width: number): number {
  if (field.kind === "check") return checkboxRows(field.label, width);
  return field.kind === "long" ? (field.rows ?? LONG_ROWS) : 1;
}

interface CheckboxProps {
  label: string;
  value: boolean;
  onChange(value: boolean): void;
  active: boolean;
  disabled?: string;
}

export function Checkbox({ label, value, onChange, active, disabled }: CheckboxProps) {
  useKeys([{ key: ["enter", "space"], label: t("frame.toggle"), disabled, run: () => onChange(!value) }], { active });
  const lines = wrapText(label, useRoom().width - BOX_WIDTH).join(`\n${" ".repeat(BOX_WIDTH)}`);
  return (
    <Box flexShrink={0}>
      <Text {...styleOf(disabled ? "muted" : active ? "accent" : undefined)}>
        {`${active ? POINTER : " "} [${value ? "x" : " "}] ${lines}`}
      </Text>
    </Box>
  );
}

interface FieldProps<V> {
  field: FormField<V>;
  values: V;
  change(patch: Partial<V>): void;
  /** Called when a choice has been made in a dialog. */
  onChosen(): void;
  active: boolean;
  labelWidth: number;
}

/** A field that opens something on Space or typing, and is left once a choice is made. The arrows step through a short list in place. */
function Chooser<V>({ field, values, change, onChosen, active, labelWidth }: FieldProps<V>) {
  const ui = useUi();
  const width = useRoom().width - labelWidth - 6;
  const { name, label, disabled } = field;
  const choices = field.kind === "choice" ? field.choices : [];
  const set = (value: unknown) => value !== undefined && change({ [name]: value } as Partial<V>);
  const step = (by: number) => {
    const open = choices.filter((choice) => !choice.disabled);
    set(open.at((open.findIndex(({ value }) => value === values[name]) + by) % open.length)?.value);
  };
  const pickChoice = (initial?: string) => {
    const search = async (text: string) => matching(choices, text, (choice) => [choice.label]);
    return initial
      ? showSearch(ui, { title: label, initial, search })
      : showMenu(ui, { title: label, choices, current: values[name] });
  };
  const open = async (typed?: string) => {
    const chosen = await (field.kind === "pick" ? field.pick(typed) : pickChoice(typed));
    if (chosen === undefined) return;
    change(field.kind === "pick" ? (chosen as Partial<V>) : ({ [name]: chosen } as Partial<V>));
    onChosen();
  };
  const onText = disabled ? undefined : (text: string) => void ui.perform({ run: () => open(text) });
  const clear = field.kind === "pick" && field.shown ? field.clear : undefined;
  useKeys(
    [
      { key: "space", label: t("frame.change"), disabled, run: () => open() },
      choices.length > 0 && { key: "right", disabled, run: () => step(1) },
      choices.length > 0 && { key: "left", disabled, run: () => step(-1) },
      clear && { key: ["delete", "backspace"], label: t("frame.clear"), disabled, run: () => change(clear) },
    ],
    { active, onText },
  );
  const typed = ["text", "short", "long"].includes(field.kind) ? String(values[name] ?? "") : "";
  const shown =
    field.kind === "pick" ? field.shown : (choices.find(({ value }) => value === values[name])?.label ?? typed);
  return (
    <Text dimColor={!shown || Boolean(disabled)}>
      {clip(shown || (field.kind === "pick" && field.placeholder) || "—", width)}
      {!disabled && " ▾"}
    </Text>
  );
}

export function FieldView<V>(props: FieldProps<V>) {
  const { field, values, change, active, labelWidth } = props;
  const onChange = (value: unknown) => change({ [field.name]: value } as Partial<V>);
  if (field.kind === "check") {
    const value = Boolean(values[field.name]);
    return <Checkbox label={field.label} disabled={field.disabled} value={value} onChange={onChange} active={active} />;
  }
  const text = { value: String(values[field.name] ?? ""), onChange, active };
  const typed = !field.disabled && field.kind !== "choice" && field.kind !== "pick";
  const rows = fieldRows(field, 0);
  return (
    <Box flexShrink={0} height={rows}>
      <Box width={labelWidth + 4} flexShrink={0}>
        <Text {...styleOf(field.disabled ? "muted" : active ? "accent" : undefined)}>
          {`${active ? POINTER : " "} ${fit(field.label + (field.required ? " *" : ""), labelWidth)}`}
        </Text>
      </Box>
      <Box position="absolute" marginLeft={labelWidth + 3}>
        <Text dimColor>{Array(rows).fill("│").join("\n")}</Text>
      </Box>
      <Box flexGrow={1} flexBasis={0} paddingLeft={1}>
        {!typed && <Chooser {...props} labelWidth={labelWidth + 1} />}
        {typed && field.kind === "secret" && <ShortField {...text} masked />}
        {typed && field.kind === "short" && <ShortField {...text} placeholder={field.placeholder} />}
        {typed && field.kind === "text" && <TextField {...text} placeholder={field.placeholder} />}
        {typed && field.kind === "long" && (
          <TextField {...text} placeholder={field.placeholder} rows={rows} extension={field.extension} />
        )}
      </Box>
    </Box>
  );
}
