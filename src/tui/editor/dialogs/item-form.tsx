import { useEffect, useState } from "react";
import type { Problem } from "../../../sdk/errors.js";
import { inferScheme, schemeLabel } from "../../../sdk/metadata/values/identifiers.js";
import { useQuitGuard } from "../../frame/hooks.js";
import { Store } from "../../frame/store.js";
import { t } from "../../i18n.js";
import { confirmDiscard } from "../../parts/confirm.js";
import { Form, type FormErrors } from "../../parts/form.js";
import type { FormField } from "../../parts/form-field.js";
import { Dialog } from "../../parts/page.js";
import type { EditorContext } from "../context.js";
import { choiceText, hintOf, labelOf, valueText } from "../model/field-text.js";
import type { Field, FieldOf } from "../model/fields.js";
import { isOrganisation } from "../model/form-fields.js";
import { htmlOf, isShown, itemOf, type RichText, richTextOf, type Values, valuesOf } from "../model/item-values.js";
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
        await form.editList(context, field, list, field.item.source ? typed : undefined);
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

interface ItemDialogProps {
  context: EditorContext;
  form: ItemForm;
  richText: RichText;
  close(): void;
}

function ItemDialog({ context, form, richText: firstText, close }: ItemDialogProps) {
  const { title, fields, check, keep, blank } = form;
  const long = fields.find(({ kind }) => kind === "html");
  const start = (item: unknown, richText: RichText) => ({
    item,
    richText,
    values: { ...valuesOf(fields, item), ...(long && { [long.name]: richText.text }) },
  });
  const [origin, setOrigin] = useState(() => start(form.item, firstText));
  const [typed, setTyped] = useState<Values>(origin.values);
  const [added, setAdded] = useState(0);
  useEffect(() => {
    const timer = added ? setTimeout(() => setAdded(0), ADDED_MS) : undefined;
    return () => clearTimeout(timer);
  }, [added]);

  const draftOf = (values: Values) => itemOf(fields, origin.item, values);
  const finished = async (values: Values) => {
    if (!long) return draftOf(values);
    const text = String(values[long.name]);
    const html =
      text === origin.richText.text ? valueAt(origin.item, long.path) : await htmlOf(text, origin.richText.format);
    return draftOf({ ...values, [long.name]: html });
  };
  const touched = !isSame(typed, origin.values);
  useEffect(() => {
    const { typing } = context.editor;
    let current = true;
    if (!touched) typing.set(undefined);
    else context.ui.perform({ run: () => finished(typed).then((item) => current && typing.set(form.asKept(item))) });
    return () => {
      current = false;
    };
  });
  const validate = (values: Values) => {
    const item = draftOf(values);
    const errors: FormErrors<Values> = {};
    const shown = fields.filter((field) => isShown(field, item));
    for (const problem of check(item).filter(({ severity }) => severity === "error")) {
      const owner = ownerOf(shown, item, problem.field);
      if (owner) errors[owner.name] ??= problemText(problem);
    }
    return errors;
  };
  const formFields = (values: Values) => {
    const item = draftOf(values);
    const shown = fields
      .filter((field) => isShown(field, item))
      .map((field) => formField(context, form, field, item, origin.richText));
    return form.party ? withLookUp(context, shown, fields, item) : shown;
  };
  const done = async (values: Values) => {
    keep(await finished(values));
    close();
  };
  const another = async (values: Values, { reset }: { reset(values: Values): void }) => {
    keep(await finished(values));
    const next = start(blank, { text: "", format: "md" });
    setOrigin(next);
    reset(next.values);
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
  return (
    <Dialog title={title} onClose={cancel} width={90}>
      <Form<Values>
        initial={origin.values}
        fields={formFields}
        validate={validate}
        actions={actions}
        onChange={setTyped}
        onCancel={cancel}
        checkAtOnce={blank === undefined}
      />
    </Dialog>
  );
}

export async function showItemForm(context: EditorContext, form: ItemForm): Promise<void> {
  const long = form.fields.find(({ kind }) => kind === "html");
  const richText = await context.ui.busy("", () => richTextOf(long ? textAt(form.item, long.path) : ""));
  await context.ui.dialog((close) => <ItemDialog context={context} form={form} richText={richText} close={close} />);
  context.editor.typing.set(undefined);
}
