import { useEffect, useState } from "react";
import type { Problem } from "../../../sdk/errors.js";
import { inferScheme, schemeLabel } from "../../../sdk/metadata/values/identifiers.js";
import { useQuitGuard } from "../../frame/hooks.js";
import { Store } from "../../frame/store.js";
import { t } from "../../i18n.js";
import { confirmDiscard } from "../../parts/confirm.js";
import { Form, showForm } from "../../parts/form.js";
import type { FormErrors, FormField } from "../../parts/form-field.js";
import { Dialog } from "../../parts/page.js";
import type { EditorContext } from "../context.js";
import { choiceText, hintOf, labelOf, valueText } from "../model/field-text.js";
import type { Field, FieldOf } from "../model/fields.js";
import { isOrganisation } from "../model/form-fields.js";
import {
  htmlOf,
  isShown,
  itemOf,
  type RichText,
  richTextOf,
  type Values,
  valuesOf,
  withSplitName,
} from "../model/item-values.js";
import { isSame, isWithin, joinPath, listAt, type Path, textAt, valueAt, withValue } from "../model/paths.js";
import { problemText } from "../model/problems.js";
import { type EditedList, problemsBelow } from "./edited-list.js";
import { namesMode, pickParty, pickTerm } from "./search.js";

const ADDED_MS = 2000;

export interface ItemForm {
  title: string;
  fields: readonly Field[];
  item: unknown;
  /** What is wrong with an item, by paths from the item. */
  check(item: unknown): Problem[];
  keep(item: unknown): void;
  /** The field that `keep` would change, and to what. */
  asKept(item: unknown): { path: Path; value: unknown };
  /** Offers "save and add another", which starts again from this. */
  blank?: unknown;
  party?: boolean;
  /** What was typed to open the form. */
  typed?: string;
  /** Opens a list inside the item, such as a person's affiliations. */
  editList(context: EditorContext, field: FieldOf<"list">, list: EditedList, typed?: string): Promise<void>;
}

/** The form's field that a problem is shown under. */
function ownerOf(fields: readonly Field[], item: unknown, path: Path): Field | undefined {
  const holds = (field: Field) => {
    const scheme = field.kind === "text" && typeof field.format === "object" ? field.format.scheme : undefined;
    if (scheme === undefined) return field.path === "" || isWithin(path, field.path);
    const index = listAt(item, field.path).findIndex((identifier) => textAt(identifier, "scheme") === scheme);
    return isWithin(path, joinPath(field.path, index));
  };
  return fields.findLast(holds) ?? (path === "" ? fields[0] : undefined);
}

/** A list inside a form. What is changed in it reaches the record only when the form is saved. */
function listInForm(form: ItemForm, { path }: FieldOf<"list">, item: unknown): EditedList {
  const items = new Store(listAt(item, path));
  return {
    items,
    change: (next) => items.set(next),
    check: (entry) => problemsBelow(form.check(withValue(item, path, [entry])), joinPath(path, 0)),
    asKept: (next) => form.asKept(withValue(item, path, next)),
  };
}

function formField(
  context: EditorContext,
  form: ItemForm,
  field: Field,
  item: unknown,
  richText: RichText,
): FormField<Values> {
  const { name, required } = field;
  const common = { name, required, label: labelOf(field), help: hintOf(field) };
  const shown = valueText(field, item, context.editor.terms);
  switch (field.kind) {
    case "html":
      return {
        ...common,
        kind: "long",
        rows: 6,
        extension: richText.format,
        help: t(`editor:prose.${richText.format}`),
      };
    case "choice":
      return {
        ...common,
        kind: "choice",
        choices: field.options.map((value) => ({ value, label: choiceText(value) })),
      };
    case "flag":
      return { ...common, kind: "check" };
    case "scheme": {
      const found = inferScheme(textAt(item, "identifier"));
      const automatic = found
        ? t("editor:form.recognised", { scheme: schemeLabel(found) })
        : t("editor:form.automatic");
      const schemes = [...new Set([...field.schemes, textAt(item, field.path)])].filter(Boolean);
      const choices = [
        { value: "", label: automatic },
        ...schemes.map((value) => ({ value, label: schemeLabel(value) })),
      ];
      return { ...common, required: false, kind: "choice", choices };
    }
    case "term": {
      const pick = async (typed?: string) => {
        const funder = field.source === "awards" ? textAt(item, "funder.id") || undefined : undefined;
        const picked = await pickTerm(context, common.label, { ...field, funder }, typed);
        const { id, name: title } = picked?.entry?.funder ?? {};
        if (id && title) context.editor.terms.names.set(`funders ${id}`, title);
        // An award brings its funder along.
        return picked && { [name]: picked.value, ...(id && { funder: { id } }) };
      };
      return { ...common, kind: "pick", shown, pick, clear: { [name]: undefined } };
    }
    case "list": {
      const pick = async (typed?: string) => {
        const list = listInForm(form, field, item);
        await form.editList(context, field, list, typed);
        return { [name]: list.items.get() };
      };
      return { ...common, kind: "pick", shown, pick, clear: { [name]: undefined } };
    }
    default:
      return { ...common, kind: "text" };
  }
}

/** A person's form, with a search under its first field. Where names come from suggestions only, none can be typed. */
function withLookUp(
  context: EditorContext,
  form: FormField<Values>[],
  fields: readonly Field[],
  item: unknown,
): FormField<Values>[] {
  const mode = namesMode(context);
  if (mode === "off") return form;
  const pick = async (typed?: string) => {
    const party = await pickParty(context, isOrganisation(item), typed);
    return party && valuesOf(fields, withValue(party, "role", valueAt(item, "role")));
  };
  const search: FormField<Values> = {
    kind: "pick",
    name: "lookUp",
    label: t("editor:form.lookUp"),
    shown: "",
    placeholder: t("editor:form.lookUpHint"),
    pick,
  };
  const isName = ({ name }: FormField<Values>) => fields.some((field) => field.name === name && field.kind === "text");
  const fixed = form.map((one) =>
    mode === "search_only" && isName(one) ? { ...one, disabled: t("editor:form.searchOnly") } : one,
  );
  return fixed.toSpliced(1, 0, search);
}

/** The fields, the checks and the result of a form that starts from `item`. */
function formFor(context: EditorContext, form: ItemForm, item: unknown, richText: RichText) {
  const { fields, check } = form;
  const long = fields.find(({ kind }) => kind === "html");
  const draftOf = (values: Values) => itemOf(fields, item, values);
  const shownFor = (draft: unknown) => fields.filter((field) => isShown(field, draft));
  const initial: Values = { ...valuesOf(fields, item), ...(long && { [long.name]: richText.text }) };
  return {
    initial,
    fields(values: Values) {
      const draft = draftOf(values);
      const shown = shownFor(draft).map((field) => formField(context, form, field, draft, richText));
      return form.party ? withLookUp(context, shown, fields, draft) : shown;
    },
    validate(values: Values) {
      const draft = draftOf(values);
      const errors: FormErrors<Values> = {};
      for (const problem of check(draft).filter(({ severity }) => severity === "error")) {
        const owner = ownerOf(shownFor(draft), draft, problem.field);
        if (owner) errors[owner.name] ??= problemText(problem);
      }
      return errors;
    },
    async finished(values: Values) {
      if (!long) return isSame(values, initial) ? draftOf(values) : withSplitName(draftOf(values));
      const text = String(values[long.name]);
      const html = text === richText.text ? valueAt(item, long.path) : await htmlOf(text, richText.format);
      return draftOf({ ...values, [long.name]: html });
    },
  };
}

/** A person's form starts at the name, and an identifier that was typed or pasted goes to its own field. */
function firstFieldOf(context: EditorContext, { party, item, typed = "" }: ItemForm): string | undefined {
  if (!party) return /^\d|:/.test(typed) ? "identifier" : undefined;
  if (namesMode(context) === "search_only") return "lookUp";
  return isOrganisation(item) ? "name" : "familyName";
}

interface ItemDialogProps {
  context: EditorContext;
  form: ItemForm;
  richText: RichText;
  close(): void;
}

function ItemDialog({ context, form, richText, close }: ItemDialogProps) {
  const { title, keep, blank } = form;
  const [{ finished, ...current }, setCurrent] = useState(() => formFor(context, form, form.item, richText));
  const [typed, setTyped] = useState<Values>(current.initial);
  const [added, setAdded] = useState(0);
  useEffect(() => {
    const timer = added ? setTimeout(() => setAdded(0), ADDED_MS) : undefined;
    return () => clearTimeout(timer);
  }, [added]);

  const touched = !isSame(typed, current.initial);
  useEffect(() => {
    const { typing } = context.editor;
    let isCurrent = true;
    if (!touched) typing.set(undefined);
    else context.ui.perform({ run: () => finished(typed).then((item) => isCurrent && typing.set(form.asKept(item))) });
    return () => {
      isCurrent = false;
    };
  });
  const done = async (values: Values) => {
    keep(await context.ui.busy("", () => finished(values)));
    close();
  };
  const another = async (values: Values, { reset }: { reset(values: Values): void }) => {
    keep(await context.ui.busy("", () => finished(values)));
    const next = formFor(context, form, blank, { text: "", format: "md" });
    setCurrent(next);
    reset(next.initial);
    setAdded(added + 1);
  };
  const cancel = async () => {
    if (touched && !(await confirmDiscard(context.ui, title))) return false;
    close();
    return true;
  };
  useQuitGuard(cancel);
  const actions = [
    { label: t("frame.save"), run: done },
    ...(blank === undefined ? [] : [{ label: t(added ? "editor:form.added" : "editor:form.another"), run: another }]),
  ];
  // Esc keeps even an entry that is not finished. Its row then says what it lacks.
  return (
    <Dialog
      title={title}
      onClose={() => (touched ? done(typed) : close())}
      closeLabel={t("editor:form.done")}
      width={90}
    >
      <Form<Values>
        {...current}
        actions={actions}
        startAt={firstFieldOf(context, form)}
        onChange={setTyped}
        onCancel={cancel}
        checkAtOnce={blank === undefined}
      />
    </Dialog>
  );
}

export async function showItemForm(context: EditorContext, form: ItemForm): Promise<void> {
  const { ui, editor } = context;
  const long = form.fields.find(({ kind }) => kind === "html");
  const richText = await ui.busy("", () => richTextOf(long ? textAt(form.item, long.path) : ""));
  if (ui.plain) {
    const { finished, ...fields } = formFor(context, form, form.item, richText);
    const values = await showForm(ui, { ...fields, title: form.title, action: t("frame.save") });
    return values && form.keep(await finished(values));
  }
  const closed = ui.dialog((close) => <ItemDialog context={context} form={form} richText={richText} close={close} />);
  if (form.typed) ui.replay({ name: "typed", text: form.typed });
  await closed;
  editor.typing.set(undefined);
}
