import type { Problem } from "../../../sdk/index.js";
import { type Binding, type Look, t } from "../../parts/index.js";
import type { EditorContext } from "../context.js";
import { checkAt, showItemForm } from "../dialogs/item-form.js";
import { type EditedList, editItem, editList } from "../dialogs/list.js";
import { editRichText, editRichTextOutside } from "../dialogs/rich-text.js";
import { pickTerm } from "../dialogs/search.js";
import type { Command } from "../flows/commands.js";
import { hintOf, labelOf, listLines, valueText } from "../model/field-text.js";
import type { Field, FieldOf } from "../model/fields.js";
import { isEmpty, isSame, listAt, type Path, valueAt } from "../model/paths.js";

/** One entry of a section: a field, a choice, a button or a note. */
export interface Row {
  /** In a column of its own. Without one, the lines take the whole width. */
  label?: string;
  required?: boolean;
  changed?: boolean;
  lines: string[];
  /** How many rows each line may wrap to. Default: 1. */
  wrap?: number;
  look?: Look;
  /** The problems within it are shown under it. */
  path?: Path;
  problems?: Problem[];
  /** Under the section, while the cursor is on it. */
  hint?: string;
  /** What Enter does. A row with neither this nor `typed` is a note, which the cursor skips. */
  enter?: Binding;
  /** Edited in place. */
  typed?: FieldOf<"text">;
  keys?: (Binding | false | undefined)[];
  /** Leaves a blank line above. */
  gap?: boolean;
}

export const isFocusable = (row: Row) => Boolean(row.enter ?? row.typed ?? row.problems?.length);

const NOTHING: readonly unknown[] = [];

function editedList({ editor }: EditorContext, { path }: Field): EditedList {
  const get = () => (listAt(editor.work, path).length > 0 ? listAt(editor.work, path) : NOTHING);
  return { items: { get, subscribe: editor.store.subscribe }, change: (items) => editor.set(path, items) };
}

function open(context: EditorContext, field: Field): Promise<void> | undefined {
  const { editor } = context;
  const [title, { path }] = [labelOf(field), field];
  switch (field.kind) {
    case "html":
      return editRichText(context, field);
    case "list":
      return editList(context, field, editedList(context, field));
    case "term":
      return pickTerm(context, title, field).then((picked) => picked && editor.set(path, picked.value));
    case "group": {
      const item = valueAt(editor.work, path) ?? {};
      return showItemForm(context, {
        title,
        fields: field.fields,
        item,
        check: checkAt(context, path),
        keep: (next) => editor.set(path, next),
        asKept: (value) => ({ path, value }),
      });
    }
    default:
      return undefined;
  }
}

export function clearKey({ editor }: EditorContext, path: Path): Binding | false {
  return (
    !isEmpty(valueAt(editor.work, path)) && {
      key: "delete",
      label: t("frame.clear"),
      quiet: true,
      run: () => editor.set(path, undefined),
    }
  );
}

export function fieldRow(context: EditorContext, field: Field): Row {
  const { work, terms, state } = context.editor;
  const { path, kind } = field;
  const text = kind === "list" ? undefined : valueText(field, work, terms).slice(0, 600).replace(/\s+/g, " ");
  return {
    label: labelOf(field),
    required: field.required,
    changed: !isSame(valueAt(work, path), valueAt(state.base, path)),
    lines: field.kind === "list" ? listLines(field, work, terms) : text ? [text] : [],
    wrap: kind === "list" ? 1 : 3,
    path,
    hint: hintOf(field),
    typed: field.kind === "text" ? field : undefined,
    enter: kind === "text" ? undefined : { label: t("home.edit"), run: () => open(context, field) },
    keys: [
      field.kind === "list" && {
        key: "a",
        label: t("editor:list.add"),
        run: () => editItem(context, field, editedList(context, field)),
      },
      kind === "html" && {
        key: ["e", "ctrl+o"],
        label: t("frame.openEditor"),
        run: () => editRichTextOutside(context, field),
      },
      clearKey(context, path),
    ],
  };
}

/** A disabled button has round brackets, which show without colour too. */
export function buttonRows(...commands: (Command | false | undefined)[]): Row[] {
  return commands
    .filter((command) => typeof command === "object")
    .map((command) => ({
      lines: [command.disabled ? `( ${command.label} )` : `[ ${command.label} ]`],
      look: command.disabled ? "muted" : undefined,
      hint: command.about,
      enter: { label: t("frame.choose"), run: command.run, disabled: command.disabled },
    }));
}

export function choiceRow(mark: string, text: string, binding: Omit<Binding, "label">, more?: Partial<Row>): Row {
  return {
    lines: [binding.disabled ? `${mark} (${text})` : `${mark} ${text}`],
    look: binding.disabled ? "muted" : undefined,
    enter: { ...binding, label: t("frame.choose") },
    ...more,
  };
}

export const radio = (on: boolean) => (on ? "(•)" : "( )");
export const checkbox = (on: boolean) => (on ? "[x]" : "[ ]");

export function noteRow(text: string, look: Look = "muted", more?: Partial<Row>): Row {
  return { lines: [text], wrap: 4, look, ...more };
}

/** The rows, the first of them after a blank line. */
export function afterGap(rows: Row[]): Row[] {
  return rows.map((row, at) => (at === 0 ? { ...row, gap: true } : row));
}
