import { useMemo, useState } from "react";
import { type Problem, partyName } from "../../../sdk/index.js";
import {
  Banner,
  type Binding,
  Buttons,
  Dialog,
  Line,
  List,
  matching,
  Paragraph,
  type Store,
  SYMBOLS,
  showNumber,
  showSearch,
  Typeahead,
  t,
  useKeys,
  useStore,
} from "../../parts/index.js";
import type { EditorContext } from "../context.js";
import { itemText, labelOf } from "../model/field-text.js";
import type { FieldOf } from "../model/fields.js";
import { isEmpty, moved, textAt, valueAt } from "../model/paths.js";
import { problemsAt, problemText } from "../model/problems.js";
import { checkAt, showItemForm } from "./item-form.js";
import { openInBrowser } from "./outcome.js";
import { isSameTerm, pickLicence, termSearch } from "./search.js";

/** A list that is being edited: one of the record's, or one inside an item's form. */
export interface EditedList {
  items: Pick<Store<readonly unknown[]>, "get" | "subscribe">;
  change(items: readonly unknown[]): void;
}

type ListField = FieldOf<"list">;

/** The search stays open, so that several can be added in a row. Choosing one again takes it off. */
function Picker({
  context,
  field,
  listing,
  close,
}: {
  context: EditorContext;
  field: ListField;
  listing: EditedList;
  close(): void;
}) {
  const items = useStore(listing.items as Store<readonly unknown[]>);
  const { source, free } = field.item;
  if (!source) return null;
  const has = (value: unknown) => items.some((item) => isSameTerm(item, value));
  return (
    <Dialog
      title={labelOf(field)}
      aside={showNumber(items.length)}
      onClose={close}
      closeLabel={t("editor:form.done")}
      height={16}
    >
      <Typeahead
        {...termSearch(context, { source, free })}
        ticked={({ value }) => has(value)}
        onChoose={({ value }, { clear }) => {
          listing.change(has(value) ? items.filter((item) => !isSameTerm(item, value)) : [...items, value]);
          clear();
        }}
      />
      <Paragraph look="success" rows={2}>
        {items
          .slice(-20)
          .map((item) => `${SYMBOLS.success} ${context.editor.terms.nameOf(source, item)}`)
          .reverse()
          .join("  ")}
      </Paragraph>
    </Dialog>
  );
}

/** Edits the item at `index`, or adds items where there is none. */
export async function editItem(
  context: EditorContext,
  field: ListField,
  listing: EditedList,
  index?: number,
): Promise<void> {
  const { fields, blank = {}, special } = field.item;
  const items = () => listing.items.get();
  const withItem = (item: unknown) => (index === undefined ? [...items(), item] : items().with(index, item));
  const keep = (item: unknown) => {
    if (!isEmpty(item)) listing.change(withItem(item));
  };
  let item = index === undefined ? blank : items()[index];
  if (special === "licence" && (index === undefined || textAt(item, "id"))) {
    const licence = await pickLicence(context);
    if (licence === undefined) return;
    if (licence) return items().some((other) => isSameTerm(other, licence)) ? undefined : keep({ id: licence.id });
    item = blank;
  }
  if (!fields)
    return context.ui.dialog<void>((close) => (
      <Picker context={context} field={field} listing={listing} close={close} />
    ));
  const check = checkAt(context, field.path, (one) => [one]);
  await showItemForm(context, {
    title: labelOf(field),
    fields,
    item,
    check,
    keep,
    asKept: (typed) => ({ path: field.path, value: isEmpty(typed) ? items() : withItem(typed) }),
    blank: index === undefined ? blank : undefined,
    party: special === "party",
  });
}

function byItem(problems: readonly Problem[], field: ListField): Map<number, Problem> {
  const own = problemsAt(problems, field.path).toReversed();
  return new Map(own.map((problem) => [Number.parseInt(problem.field.slice(field.path.length + 1), 10), problem]));
}

function ListDialog({
  context,
  field,
  listing,
  close,
}: {
  context: EditorContext;
  field: ListField;
  listing: EditedList;
  close(): void;
}) {
  const { ui, editor } = context;
  const stored = useStore(listing.items as Store<readonly unknown[]>);
  const { problems: all } = editor;
  const problems = useMemo(() => byItem(all, field), [all, field]);
  const [wanted, setIndex] = useState(() =>
    Math.max(
      stored.findIndex((_, at) => problems.has(at)),
      0,
    ),
  );
  const [button, setButton] = useState(0);
  /** Where the item that is being carried came from. The list changes only when it is put down. */
  const [lifted, setLifted] = useState<number>();
  const index = Math.max(Math.min(wanted, stored.length - 1), 0);
  const items = lifted === undefined ? stored : moved(stored, lifted, index);
  const textOf = (item: unknown) => itemText(field.item, item, editor.terms);

  const add = async () => {
    const before = stored.length;
    await editItem(context, field, listing);
    if (listing.items.get().length > before) setIndex(listing.items.get().length - 1);
  };
  const shift = (by: number) => {
    if (!(index + by in stored)) return;
    listing.change(moved(stored, index, index + by));
    setIndex(index + by);
  };
  const find = async () => {
    const entries = stored.map((item, value) => ({ value, label: textOf(item).name, detail: textOf(item).detail }));
    const search = async (text: string) => matching(entries, text, ({ label, detail }) => [label, detail]);
    setIndex((await showSearch(ui, { title: labelOf(field), search })) ?? index);
  };
  const searchRecords = () => {
    const query = `metadata.creators.person_or_org.name:${JSON.stringify(partyName(valueAt(stored[index], "person_or_org") ?? {}))}`;
    return openInBrowser(context, `${context.server?.client.url}/search?q=${encodeURIComponent(query)}`);
  };
  const putDown = (at: number) => {
    if (at !== lifted) listing.change(items);
    setIndex(at);
    setLifted(undefined);
  };
  const some = stored.length > 0;
  const buttons = [
    some &&
      field.item.fields && { key: "e", label: t("home.edit"), run: () => editItem(context, field, listing, index) },
    { key: "a", label: t("editor:list.add"), run: add },
    stored.length > 1 && { key: "m", label: t("editor:list.move"), run: () => setLifted(index) },
    some && {
      key: ["d", "delete"],
      label: t("editor:list.remove"),
      run: () => listing.change(stored.toSpliced(index, 1)),
    },
    { label: t("editor:form.done"), run: () => close() },
  ].filter((one) => typeof one === "object");
  const keys: (Binding | false)[] = [
    ...buttons.filter((one) => "key" in one),
    { key: "tab", run: () => setButton((button + 1) % buttons.length) },
    { key: "shift+tab", run: () => setButton((button + buttons.length - 1) % buttons.length) },
    stored.length > 1 && { key: "/", label: t("home.search"), run: find },
    { key: ["shift+up", "K"], label: t("editor:list.up"), quiet: true, run: () => shift(-1) },
    { key: ["shift+down", "J"], label: t("editor:list.down"), quiet: true, run: () => shift(1) },
    some &&
      field.item.special === "party" &&
      context.server !== undefined && {
        key: "o",
        label: t("editor:list.theirRecords"),
        quiet: true,
        run: searchRecords,
      },
  ];
  useKeys(
    lifted === undefined ? keys : [{ key: ["enter", "m"], label: t("editor:list.putDown"), run: () => putDown(index) }],
  );
  const problem = lifted === undefined ? problems.get(index) : undefined;
  const tone = (at: number) => (lifted === undefined ? problems.get(at)?.severity : undefined);
  const mark = (at: number) => (lifted !== undefined && at === index ? "↕" : (SYMBOLS[tone(at) as "error"] ?? ""));
  return (
    <Dialog
      title={labelOf(field)}
      aside={some ? `${showNumber(index + 1)}/${showNumber(stored.length)}` : ""}
      onClose={() => (lifted === undefined ? close() : putDown(lifted))}
      width={110}
      height={Math.max(stored.length, 3) + 6}
    >
      <List
        items={items}
        columns={[
          { cell: (_, at) => mark(at), width: 1, look: (_, at) => tone(at) },
          { cell: (item) => textOf(item).name, look: (_, at) => tone(at) },
          {
            cell: (item) => textOf(item).detail,
            width: items.slice(0, 50).some((item) => textOf(item).detail) ? "grow" : 0,
            look: () => "muted",
          },
        ]}
        index={index}
        onIndex={setIndex}
        empty={t("editor:form.none")}
      />
      <Line />
      {problem ? (
        <Banner tone={problem.severity} rows={1}>
          {problemText(problem)}
        </Banner>
      ) : (
        <Line look="info">{lifted === undefined ? "" : t("editor:list.moving")}</Line>
      )}
      <Buttons buttons={buttons} index={lifted === undefined ? button : undefined} onIndex={setButton} />
    </Dialog>
  );
}

/** An empty list goes straight to adding. */
export async function editList(context: EditorContext, field: ListField, listing: EditedList): Promise<void> {
  if (listing.items.get().length === 0) return editItem(context, field, listing);
  await context.ui.dialog((close) => <ListDialog context={context} field={field} listing={listing} close={close} />);
}
