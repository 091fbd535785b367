import { Box } from "ink";
import { useRef, useState } from "react";
import { useKeys, useUi } from "../frame/hooks.js";
import type { Ui } from "../frame/ui.js";
import { t } from "../i18n.js";
import { fillIn } from "../plain/fill-in.js";
import { errorText } from "../wording.js";
import { Buttons, buttonRows } from "./buttons.js";
import { confirmDiscard } from "./confirm.js";
import { errorsOf, FieldView, type FormErrors, type FormField, fieldRows, LONG_ROWS } from "./form-field.js";
import { clamp, widthOf, wrapText } from "./measure.js";
import { MouseArea } from "./mouse-area.js";
import { Dialog, useRoom } from "./page.js";
import { Banner, Line, Paragraph } from "./text.js";
import { type TextBlock, TextView, wrapBlocks } from "./text-view.js";

export interface FormAction<V> {
  label: string;
  /** Runs once the values are valid. What it throws is shown in the form, which keeps all that was typed. */
  run(values: V, form: { reset(values: V): void }): unknown;
  disabled?(values: V): string | undefined;
  /** It cannot be taken back, so only its own button runs it, and no shortcut. */
  irreversible?: boolean;
}

export interface FormProps<V> {
  initial: V;
  /** Entries that are `false` or `undefined` are left out. */
  fields(values: V): readonly (FormField<V> | false | undefined)[];
  /** Beyond `required`. */
  validate?(values: V): FormErrors<V>;
  /** The buttons. Unless the first is irreversible, Ctrl+S presses it, as does Enter in a last field of one line. */
  actions: readonly FormAction<V>[];
  onCancel(): unknown;
  onChange?(values: V): void;
  /** Takes the focus when it moves past either end, where the form shares its dialog with something else. */
  onLeave?(): void;
  /** Called when a field is clicked, where the form shares its dialog. */
  onFocus?(): void;
  /** Above the fields. */
  intro?: readonly TextBlock[];
  /** Heads the message of a failed action. */
  failure?: string;
  /** The field that has the focus at first, and after a reset. Default: the first. */
  startAt?: keyof V;
  /** Shows what is wrong with `initial` from the start. */
  checkAtOnce?: boolean;
  active?: boolean;
  /** The most rows that it may take. Default: the room of the dialog or page. */
  height?: number;
}

const NOTE_ROWS = 3;
const LEAST_INTRO_ROWS = 3;

const rowsOf = (text: string | undefined, width: number, most: number) =>
  text ? wrapText(text, width, most).length : 0;

/** The rows that each part of a form would like, and how many there are above the buttons. */
interface WantedRows {
  available: number;
  fields: readonly number[];
  intro: number;
  help: number;
  failure: number;
}

/** In a tiny terminal the help gives way first, then the intro, so that every field can be shown whole. */
function shareOutRows({ available, fields, intro, help, failure }: WantedRows) {
  const allFields = fields.reduce((sum, rows) => sum + rows, 0);
  const besideTallestField = available - Math.max(0, ...fields);
  const leastIntro = intro > 0 ? clamp(besideTallestField - 1, 1, LEAST_INTRO_ROWS) : 0;
  const introGap = besideTallestField > 1 ? 1 : 0;
  const withGap = (rows: number, gap = 1) => (rows > 0 ? rows + gap : 0);
  const noteRows = failure || clamp(besideTallestField - withGap(leastIntro) - 1, 0, help);
  const aboveNote = available - withGap(noteRows);
  const introRows = Math.min(intro, Math.max(aboveNote - allFields - 1, leastIntro));
  const fieldRoom = Math.min(allFields, Math.max(aboveNote - withGap(introRows, introGap), 1));
  return { introRows, introGap, fieldRoom, noteRows };
}

/** The run of fields that fits in `room` rows and holds the one at `focus`. */
function useFieldWindow(heights: readonly number[], focus: number, room: number): [first: number, end: number] {
  const first = useRef(0);
  const rows = (from: number, to: number) => heights.slice(from, to).reduce((sum, height) => sum + height, 0);
  const at = Math.min(focus, heights.length - 1);
  first.current = rows(0, heights.length) <= room ? 0 : clamp(first.current, 0, at);
  while (first.current < at && rows(first.current, at + 1) > room) first.current++;
  let end = at + 1;
  while (end < heights.length && rows(first.current, end + 1) <= room) end++;
  return [first.current, end];
}

/** Fields and buttons, walked with Tab or the arrows. It scrolls where they do not fit. */
export function Form<V extends object>(props: FormProps<V>) {
  const { initial, actions, intro = [], active = true } = props;
  const ui = useUi();
  const room = useRoom();
  const [values, setValues] = useState(initial);
  const startOf = (start: V) =>
    Math.max(
      props
        .fields(start)
        .filter((field) => typeof field === "object")
        .findIndex(({ name }) => name === props.startAt),
      0,
    );
  const [wanted, setFocus] = useState(() => startOf(initial));
  const [checked, setChecked] = useState(props.checkAtOnce ?? false);
  const [failure, setFailure] = useState<string>();
  const height = props.height ?? room.height;
  const fields = props
    .fields(values)
    .filter((field) => typeof field === "object")
    .map((field) =>
      field.kind === "long" ? { ...field, rows: clamp(field.rows ?? LONG_ROWS, 1, height - 4) } : field,
    );
  const errors: FormErrors<V> = checked ? errorsOf(fields, values, props.validate) : {};

  const update = (next: V) => {
    setValues(next);
    setFailure(undefined);
    props.onChange?.(next);
  };
  const reset = (next: V) => {
    update(next);
    setChecked(false);
    setFocus(startOf(next));
  };
  const submit = async (action: FormAction<V>) => {
    const found = errorsOf(fields, values, props.validate);
    const wrong = fields.findIndex(({ name }) => found[name]);
    setChecked(true);
    setFailure(undefined);
    if (wrong >= 0) return setFocus(wrong);
    try {
      await action.run(values, { reset });
    } catch (error) {
      setFailure([props.failure, errorText(error)].filter(Boolean).join(" "));
    }
  };
  const buttons = [
    ...actions.map((action) => ({
      label: action.label,
      disabled: action.disabled?.(values),
      run: () => submit(action),
    })),
    { label: t("frame.cancel"), disabled: undefined, run: props.onCancel },
  ];
  const saveButton = actions[0]?.irreversible ? undefined : buttons[0];
  const stops = fields.length + buttons.length;
  const focus = Math.min(wanted, stops - 1);
  const move = (by: number) => {
    const beyond = focus + by < 0 || focus + by >= stops;
    setFocus(beyond && props.onLeave ? 0 : (focus + by + stops) % stops);
    if (beyond) props.onLeave?.();
  };
  useKeys(
    [
      { key: "tab", label: t("frame.next"), run: () => move(1) },
      { key: "shift+tab", run: () => move(-1) },
      { key: "down", run: () => move(1) },
      { key: "up", run: () => (focus > 0 ? setFocus(Math.min(focus, fields.length) - 1) : move(-1)) },
      { key: "enter", run: () => (saveButton && focus === fields.length - 1 ? ui.perform(saveButton) : move(1)) },
      { key: "wheelup", run: () => setFocus(Math.max(focus - 1, 0)) },
      { key: "wheeldown", run: () => setFocus(Math.min(focus + 1, fields.length)) },
    ],
    { active },
  );
  // This works from whatever shares the dialog with the form, too.
  const onlyByButton = () => ui.flash(t("frame.useButton", { button: actions[0]?.label }), "warning");
  useKeys([{ run: onlyByButton, ...saveButton, key: "ctrl+s" }]);
  const clickField = (at: number) => {
    props.onFocus?.();
    setFocus(at);
    const isTyped = ["text", "short", "long", "secret"].includes(fields[at]?.kind ?? "");
    return isTyped ? undefined : "space";
  };

  const about = (field?: FormField<V>) => field?.disabled ?? field?.help ?? "";
  const heights = fields.map((field) => fieldRows(field, room.width) + rowsOf(errors[field.name], room.width - 6, 2));
  const { introRows, introGap, fieldRoom, noteRows } = shareOutRows({
    available: height - buttonRows(buttons, room.width) - 1,
    fields: heights,
    intro: wrapBlocks(intro, room.width - 1).length,
    help: Math.max(0, ...fields.map((field) => rowsOf(about(field), room.width, NOTE_ROWS))),
    failure: rowsOf(failure, room.width - 2, NOTE_ROWS + 1),
  });
  const [first, end] = useFieldWindow(heights, focus, fieldRoom);
  const labels = fields.map(({ kind, label, required }) =>
    kind === "check" ? 0 : widthOf(label) + (required ? 2 : 0),
  );
  const labelWidth = Math.min(Math.max(0, ...labels), Math.floor(room.width * 0.4));
  return (
    <Box flexDirection="column" flexShrink={0}>
      {introRows > 0 && (
        <Box flexDirection="column" marginBottom={introGap}>
          <TextView blocks={intro} height={introRows} active={active && focus === 0} />
        </Box>
      )}
      <Box flexDirection="column" height={fieldRoom} flexShrink={0} overflowY="hidden">
        {fields.slice(first, end).map((field, row) => (
          <MouseArea key={field.name} flexDirection="column" flexShrink={0} onClick={() => clickField(first + row)}>
            <FieldView
              field={field}
              values={values}
              change={(patch) => update({ ...values, ...patch })}
              onChosen={() => move(1)}
              active={active && first + row === focus}
              labelWidth={labelWidth}
            />
            {errors[field.name] && (
              <Box flexDirection="column" paddingLeft={4}>
                <Banner tone="error" rows={2}>
                  {errors[field.name] ?? ""}
                </Banner>
              </Box>
            )}
          </MouseArea>
        ))}
      </Box>
      <Line look="muted">{`  ${first > 0 ? "↑" : ""}${end < fields.length ? "↓" : ""}`}</Line>
      <Buttons
        buttons={buttons}
        index={active && focus >= fields.length ? focus - fields.length : undefined}
        onIndex={(at) => setFocus(fields.length + at)}
      />
      {noteRows > 0 && (
        <Box flexDirection="column" height={noteRows + 1} paddingTop={1} flexShrink={0}>
          {failure ? (
            <Banner tone="error" rows={noteRows}>
              {failure}
            </Banner>
          ) : (
            <Paragraph look="muted" rows={noteRows}>
              {buttons[focus - fields.length]?.disabled ?? (active ? about(fields[focus]) : "")}
            </Paragraph>
          )}
        </Box>
      )}
    </Box>
  );
}

export interface FormOptions<V> extends Omit<FormProps<V>, "actions" | "onCancel"> {
  title: string;
  /** Labels the button that accepts the values. */
  action: string;
  /** Runs before the dialog closes, which it does only if this succeeds. */
  submit?(values: V): Promise<unknown>;
  disabled?: FormAction<V>["disabled"];
  irreversible?: boolean;
  /** Esc accepts values that were changed and are valid. This is for a form that only fills in fields of the editor. */
  keepsOnEscape?: boolean;
  /** Tells this form from others with the same title, such as the id of what it is about. */
  subject?: string;
}

/** The texts of the forms that were left with Esc, which are back when the same form opens again. */
const setAside = new WeakMap<Ui, Map<string, object>>();

function typedTexts<V>(form: Pick<FormProps<V>, "fields">, values: V): Partial<V> {
  const typed = form
    .fields(values)
    .flatMap((field) => (field && ["text", "short", "long"].includes(field.kind) ? [field.name] : []));
  return Object.fromEntries(typed.map((name) => [name, values[name]])) as Partial<V>;
}

/** Asks for a form's values in a dialog. Cancel gives `undefined`, and asks first if that loses a long text. */
export function showForm<V extends object>(ui: Ui, options: FormOptions<V>): Promise<V | undefined> {
  if (ui.plain) return fillIn(ui.plain, options);
  const { title, action, submit, disabled, irreversible, keepsOnEscape, subject, ...form } = options;
  const texts = setAside.get(ui) ?? new Map<string, object>();
  setAside.set(ui, texts);
  const key = JSON.stringify([title, subject, form.initial]);
  const initial = { ...form.initial, ...texts.get(key) };
  texts.delete(key);
  let values = initial;
  const onChange = (next: V) => {
    values = next;
    form.onChange?.(next);
  };
  const shownFields = () => form.fields(values).filter((field) => typeof field === "object");
  return ui.dialog<V>((close) => {
    const run = async (accepted: V) => {
      await submit?.(accepted);
      close(accepted);
    };
    const leave = () => {
      const isValid = !Object.values(errorsOf(shownFields(), values, form.validate)).some(Boolean);
      if (keepsOnEscape && isValid && values !== initial) return close(values);
      texts.set(key, typedTexts(form, values));
      close();
    };
    const cancel = async () => {
      const hasNewText = shownFields().some(({ kind, name }) => kind === "long" && values[name] !== form.initial[name]);
      if (!hasNewText || (await confirmDiscard(ui, title))) close();
    };
    return (
      <Dialog title={title} onClose={leave}>
        <Form
          {...form}
          initial={initial}
          actions={[{ label: action, run, disabled, irreversible }]}
          onChange={onChange}
          onCancel={cancel}
        />
      </Dialog>
    );
  });
}
