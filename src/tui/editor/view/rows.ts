import type { Problem } from "../../../sdk/errors.js";
import type { Binding } from "../../frame/router.js";
import { t } from "../../i18n.js";
import type { Look } from "../../parts/text.js";
import { showText } from "../../parts/text-screen.js";
import type { EditorContext } from "../context.js";
import { checkAlone, recordList } from "../dialogs/edited-list.js";
import { showItemForm } from "../dialogs/item-form.js";
import { editList } from "../dialogs/list.js";
import { editRichText, editRichTextOutside } from "../dialogs/rich-text.js";
import { pickTerm } from "../dialogs/search.js";
import type { Command } from "../flows/commands.js";
import { takesAsPeople } from "../flows/people.js";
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
  /** What Space does, and Enter too on a button or a choice. A row with neither this nor `typed` is a note. */
  enter?: Binding;
  /** Edited in place. */
  typed?: FieldOf<"text">;
  /** For a field that is filled in through a dialog: opens that with what was typed. */
  start?(text: string): unknown;
  /** Returns whether it took a paste as more than typing. */
  paste?(text: string): boolean;
  /** For a list: its entries on at most so many lines, and a last line that counts the rest. */
  linesUpTo?(most: number): string[];
  /** Shows the whole value to someone who may not change it. */
  view?(): unknown;
  keys?: (Binding | false | undefined)[];
  /** A button knows by itself when it is disabled, and one click presses it. */
  isButton?: boolean;
  /** Leaves a blank line above. */
  gap?: boolean;
}

export const isFocusable = (row: Row) => Boolean(row.enter ?? row.typed ?? row.problems?.length);

/** Whether a row holds a value that is typed or searched for, as opposed to a button, a choice or a note. */
export const isField = (row: Row) => Boolean(row.typed ?? row.start ?? row.view);

/** Gives `true` once the field is filled in, so that the cursor can go on. */
async function open(context: EditorContext, field: Field, typed?: string): Promise<unknown> {
  const { editor } = context;
  const [title, { path }] = [labelOf(field), field];
  switch (field.kind) {
    case "html":
      return editRichText(context, field, typed);
    case "flag":
      return editor.set(path, !valueAt(editor.work, path));
    case "list":
      return editList(context, field, recordList(context, path), typed);
    case "term": {
      const picked = await pickTerm(context, title, field, typed);
      if (picked) editor.set(path, picked.value);
      return picked !== undefined;
    }
    case "group":
      return showItemForm(context, {
        title,
        fields: field.fields,
        item: valueAt(editor.work, path) ?? {},
        check: (item) => checkAlone(context, path, item),
        keep: (next) => editor.set(path, next),
        asKept: (value) => ({ path, value }),
        typed,
        editList,
      });
    default:
      return undefined;
  }
}

/** The row for a user who may only look: a field opens to be read, and whatever would change it tells why it cannot. */
export function readOnlyRow(row: Row, disabled: string): Row {
  if (row.isButton || !(row.enter ?? row.typed)) return row;
  const enter = row.view
    ? { label: t("editor:browser.open"), run: row.view }
    : { label: t("home.edit"), run: () => {}, disabled };
  return { ...row, enter, typed: undefined, start: undefined, paste: undefined, hint: undefined, keys: [] };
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

function hintFor(field: Field): string {
  const isPeople = field.kind === "list" && field.item.special === "party";
  const how = field.kind === "list" ? t("editor:list.typeToAdd") : undefined;
  return (
    [hintOf(field), how, isPeople && t("editor:people.paste")].filter(Boolean).join(" ") || t("editor:form.justType")
  );
}

export function fieldRow(context: EditorContext, field: Field): Row {
  const { work, terms, state } = context.editor;
  const { path, kind } = field;
  const text = kind === "list" ? undefined : valueText(field, work, terms).slice(0, 600).replace(/\s+/g, " ");
  const linesUpTo = field.kind === "list" ? (most?: number) => listLines(field, work, terms, most) : undefined;
  const wholeValue = () => linesUpTo?.(Number.POSITIVE_INFINITY) ?? [valueText(field, work, terms)];
  const isNeededForDoi = path === "metadata.publisher" && context.editor.doiChoice === "managed";
  const isPeople = field.kind === "list" && field.item.special === "party";
  return {
    label: labelOf(field),
    required: field.required || isNeededForDoi,
    changed: !isSame(valueAt(work, path), valueAt(state.base, path)),
    lines: linesUpTo?.() ?? (text ? [text] : []),
    linesUpTo,
    wrap: kind === "list" ? 1 : 3,
    path,
    hint: hintFor(field),
    typed: field.kind === "text" ? field : undefined,
    start: kind === "text" || kind === "flag" ? undefined : (typed) => open(context, field, typed),
    paste: isPeople ? (pasted) => takesAsPeople(context, field, recordList(context, path), pasted) : undefined,
    view: context.editor.readOnly && (() => showText(context.ui, labelOf(field), wholeValue())),
    enter: kind === "text" ? undefined : { label: t("home.edit"), run: () => open(context, field) },
    keys: [
      kind === "html" && {
        key: "ctrl+o",
        label: t("frame.openEditor"),
        run: () => editRichTextOutside(context, field),
      },
      kind !== "text" && clearKey(context, path),
    ],
  };
}

/** The rows with their lists made longer, from the top, until `free` more lines are used. */
export function withLongerLists(rows: readonly Row[], free: number): Row[] {
  let left = free;
  return rows.map((row) => {
    if (!row.linesUpTo || left <= 0) return row;
    const room = row.lines.length + left;
    const all = row.linesUpTo(room);
    const lines = all.length > room ? row.linesUpTo(room - 1) : all;
    left = room - lines.length;
    return { ...row, lines };
  });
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

/** A choice that cannot be made has a dash in its box, unless it is the one that holds now. */
export function choiceRow(mark: string, text: string, binding: Omit<Binding, "label">, more?: Partial<Row>): Row {
  return {
    lines: [`${binding.disabled ? mark.replace(" ", "–") : mark} ${text}`],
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
