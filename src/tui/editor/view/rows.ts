import type { Problem } from "../../../sdk/errors.js";
import type { Binding } from "../../frame/router.js";
import { t } from "../../i18n.js";
import type { Look } from "../../parts/text.js";
import type { EditorContext } from "../context.js";
import { checkAlone, recordList } from "../dialogs/edited-list.js";
import { showItemForm } from "../dialogs/item-form.js";
import { editItem, editList } from "../dialogs/list.js";
import { editRichText, editRichTextOutside } from "../dialogs/rich-text.js";
import { pickTerm } from "../dialogs/search.js";
import type { Command } from "../flows/commands.js";
import { hintOf, labelOf, listLines, valueText } from "../model/field-text.js";
import type { Field, FieldOf } from "../model/fields.js";
import { isEmpty, isSame, type Path, valueAt } from "../model/paths.js";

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
  /** Takes typing that starts with no Enter before it. A field that is edited in place needs no `start`. */
  typing?: { startsWith: RegExp; start?(text: string): unknown };
  keys?: (Binding | false | undefined)[];
  /** A button knows by itself when it is disabled, and one click presses it. */
  isButton?: boolean;
  /** Leaves a blank line above. */
  gap?: boolean;
}

export const isFocusable = (row: Row) => Boolean(row.enter ?? row.typed ?? row.problems?.length);

// Shortcuts are digits, signs and small ASCII letters. They give way where there is nothing to do but type.
const ANY_CHARACTER = /^[^?\s]/;
const ANY_LETTER = /^\p{L}/u;
const NO_SHORTCUT = /^(?![a-z])\p{L}/u;

function open(context: EditorContext, field: Field, typed?: string): unknown {
  const { editor } = context;
  const [title, { path }] = [labelOf(field), field];
  switch (field.kind) {
    case "html":
      return editRichText(context, field, typed);
    case "flag":
      return editor.set(path, !valueAt(editor.work, path));
    case "list":
      return editList(context, field, recordList(context, path), typed);
    case "term":
      return pickTerm(context, title, field, typed).then((picked) => picked && editor.set(path, picked.value));
    case "group":
      return showItemForm(context, {
        title,
        fields: field.fields,
        item: valueAt(editor.work, path) ?? {},
        check: (item) => checkAlone(context, path, item),
        keep: (next) => editor.set(path, next),
        asKept: (value) => ({ path, value }),
        editList,
      });
    default:
      return undefined;
  }
}

function typingOn(context: EditorContext, field: Field): Row["typing"] {
  const isBlank = isEmpty(valueAt(context.editor.work, field.path));
  const start = (text: string) => open(context, field, text);
  if (field.kind === "text") return { startsWith: isBlank ? ANY_CHARACTER : NO_SHORTCUT };
  if (field.kind === "html") return isBlank ? { startsWith: ANY_CHARACTER, start } : undefined;
  if (field.kind === "term") return { startsWith: ANY_LETTER, start };
  const isPicked = field.kind === "list" && field.item.source !== undefined;
  return isPicked ? { startsWith: isBlank ? ANY_LETTER : NO_SHORTCUT, start } : undefined;
}

/** The row for a user who may only look: whatever would change it tells why it cannot. */
export function readOnlyRow(row: Row, disabled: string): Row {
  if (row.isButton || !(row.enter ?? row.typed)) return row;
  const enter = { label: t("home.edit"), run: () => {}, ...row.enter, disabled };
  return { ...row, enter, typed: undefined, typing: undefined, keys: [] };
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
  const typing = typingOn(context, field);
  const takesShortcuts = !typing?.startsWith.test("a");
  const isNeededForDoi = path === "metadata.publisher" && context.editor.doiChoice === "managed";
  return {
    label: labelOf(field),
    required: field.required || isNeededForDoi,
    typing,
    changed: !isSame(valueAt(work, path), valueAt(state.base, path)),
    lines: field.kind === "list" ? listLines(field, work, terms) : text ? [text] : [],
    wrap: kind === "list" ? 1 : 3,
    path,
    hint: [hintOf(field), !takesShortcuts && t("editor:form.justType")].filter(Boolean).join(" "),
    typed: field.kind === "text" ? field : undefined,
    enter: kind === "text" ? undefined : { label: t("home.edit"), run: () => open(context, field) },
    keys: [
      field.kind === "list" &&
        takesShortcuts && {
          key: "a",
          label: t("editor:list.add"),
          run: () => editItem(context, field, recordList(context, path)),
        },
      kind === "html" && {
        key: takesShortcuts ? ["e", "ctrl+o"] : "ctrl+o",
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
      isButton: true,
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
