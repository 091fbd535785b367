import { useMemo, useState } from "react";
import type { Problem } from "../../../sdk/errors.js";
import { partyName } from "../../../sdk/metadata/values/names.js";
import { useKeys } from "../../frame/hooks.js";
import type { Binding } from "../../frame/router.js";
import { useStore } from "../../frame/store.js";
import { showNumber, t } from "../../i18n.js";
import { Buttons } from "../../parts/buttons.js";
import { List } from "../../parts/list.js";
import { matching } from "../../parts/matching.js";
import { actionChoices, showActions, showMenu } from "../../parts/menu.js";
import { Dialog } from "../../parts/page.js";
import { Banner, Line, SYMBOLS } from "../../parts/text.js";
import { showSearch } from "../../parts/typeahead.js";
import type { EditorContext } from "../context.js";
import { takesAsPeople } from "../flows/people.js";
import { itemText, labelOf, listLines } from "../model/field-text.js";
import type { FieldOf } from "../model/fields.js";
import { isEmpty, moved, textAt, valueAt } from "../model/paths.js";
import { problemsAt, problemText } from "../model/problems.js";
import { profilePage } from "../model/profile-page.js";
import type { EditedList } from "./edited-list.js";
import { showItemForm } from "./item-form.js";
import { openInBrowser } from "./outcome.js";
import { isSameTerm, pickLicence } from "./search.js";
import { pickTerms } from "./term-picker.js";

type ListField = FieldOf<"list">;

/** Edits the item at `index`, or else adds items. `typed` is what was typed to start a search. */
export async function editItem(
  context: EditorContext,
  field: ListField,
  list: EditedList,
  { index, typed }: { index?: number; typed?: string } = {},
): Promise<void> {
  const { source, free, fields, blank = {}, special } = field.item;
  const items = () => list.items.get();
  const withItem = (item: unknown) => (index === undefined ? [...items(), item] : items().with(index, item));
  const keep = (item: unknown) => {
    if (!isEmpty(item)) list.change(withItem(item));
  };
  let item = index === undefined ? blank : items()[index];
  if (special === "licence" && (index === undefined || textAt(item, "id"))) {
    const licence = await pickLicence(context, typed);
    if (licence === undefined) return;
    if (licence) return items().some((other) => isSameTerm(other, licence)) ? undefined : keep({ id: licence.id });
    item = blank;
  }
  if (!fields) {
    return pickTerms({ context, title: labelOf(field), source: source ?? "", free, list, initial: typed });
  }
  await showItemForm(context, {
    title: labelOf(field),
    fields,
    item,
    check: list.check,
    keep,
    asKept: (entered) => list.asKept(isEmpty(entered) ? items() : withItem(entered)),
    blank: index === undefined ? blank : undefined,
    party: special === "party",
    typed: special === "licence" ? undefined : typed,
    editList,
  });
}

function byItem(problems: readonly Problem[], field: ListField): Map<number, Problem> {
  const own = problemsAt(problems, field.path).toReversed();
  return new Map(own.map((problem) => [Number.parseInt(problem.field.slice(field.path.length + 1), 10), problem]));
}

/** The keys that lead to a creator's own page, and to their other records on this server. */
function partyLinks(context: EditorContext, party: unknown): (Binding | undefined)[] {
  const page = profilePage(party);
  const name = partyName(valueAt(party, "person_or_org") ?? {});
  const query = encodeURIComponent(`metadata.creators.person_or_org.name:${JSON.stringify(name)}`);
  const server = context.server?.client.url;
  return [
    page && {
      key: "ctrl+o",
      label: t("editor:list.profilePage", { site: page.site }),
      run: () => openInBrowser(context, page.url),
    },
    server === undefined
      ? undefined
      : {
          label: t("editor:list.theirRecords"),
          quiet: true,
          run: () => openInBrowser(context, `${server}/search?q=${query}`),
        },
  ];
}

interface ListDialogProps {
  context: EditorContext;
  field: ListField;
  list: EditedList;
  close(): void;
}

function ListDialog({ context, field, list, close }: ListDialogProps) {
  const { ui, editor } = context;
  const stored = useStore(list.items);
  const { problems: all } = editor;
  const problems = useMemo(() => byItem(all, field), [all, field]);
  const [wanted, setIndex] = useState(() =>
    Math.max(
      stored.findIndex((_, at) => problems.has(at)),
      0,
    ),
  );
  /** The button in focus. While there is none, the list has the focus. */
  const [button, setButton] = useState<number>();
  /** Where the item that is being carried came from. The list changes only when it is put down. */
  const [lifted, setLifted] = useState<number>();
  const index = Math.max(Math.min(wanted, stored.length - 1), 0);
  const items = lifted === undefined ? stored : moved(stored, lifted, index);
  const textOf = (item: unknown) => itemText(field.item, item, editor.terms);

  const add = async (typed?: string) => {
    const before = stored.length;
    await editItem(context, field, list, { typed });
    if (list.items.get().length > before) setIndex(list.items.get().length - 1);
  };
  const shift = (by: number) => {
    if (!(index + by in stored)) return;
    list.change(moved(stored, index, index + by));
    setIndex(index + by);
  };
  const find = async () => {
    const entries = stored.map((item, value) => ({ value, label: textOf(item).name, detail: textOf(item).detail }));
    const search = async (text: string) => matching(entries, text, ({ label, detail }) => [label, detail]);
    setIndex((await showSearch(ui, { title: labelOf(field), search })) ?? index);
  };
  const putDown = (at: number) => {
    if (at !== lifted) list.change(items);
    setIndex(at);
    setLifted(undefined);
  };
  const some = stored.length > 0;
  const remove = () => {
    list.change(stored.toSpliced(index, 1));
    ui.flash(t("share.removed", { name: textOf(stored[index]).name }), "info");
  };
  const buttons = [
    some && field.item.fields && { label: t("home.edit"), run: () => editItem(context, field, list, { index }) },
    { label: t("editor:list.add"), run: () => add() },
    stored.length > 1 && { label: t("editor:list.move"), run: () => setLifted(index) },
    some && { key: "delete", label: t("editor:list.remove"), run: remove },
    { label: t("editor:form.done"), run: () => close() },
  ].filter((one) => typeof one === "object");
  const inList = button === undefined || lifted !== undefined;
  const focusButton = (to: number) => setButton(to in buttons ? to : undefined);
  const [firstButton] = buttons;
  const keys: (Binding | false | undefined)[] = [
    inList && firstButton && { ...firstButton, key: "enter" },
    ...buttons.filter((one) => "key" in one),
    { key: ["tab", "right"], run: () => focusButton((button ?? -1) + 1) },
    { key: ["shift+tab", "left"], run: () => focusButton((button ?? buttons.length) - 1) },
    { key: ["up", "down"], run: () => setButton(undefined) },
    { key: "ctrl+s", run: () => close() },
    stored.length > 1 && { key: ["/", "ctrl+f"], label: t("home.search"), run: find },
    { key: "shift+up", label: t("editor:list.up"), run: () => shift(-1) },
    { key: "shift+down", label: t("editor:list.down"), quiet: true, run: () => shift(1) },
    ...(some && field.item.special === "party" ? partyLinks(context, stored[index]) : []),
  ];
  const carrying = [{ key: ["enter", "release"], label: t("editor:list.putDown"), run: () => putDown(index) }];
  // As on the page, typing starts a new entry, and is never a command.
  const onText = (text: string) => lifted === undefined && text.trim() && ui.perform({ run: () => add(text) });
  const onPaste = (text: string) => field.item.special === "party" && takesAsPeople(context, field, list, text);
  useKeys(lifted === undefined ? keys : carrying, { onText, onPaste });
  const problem = lifted === undefined ? problems.get(index) : undefined;
  const tone = (at: number) => (lifted === undefined ? problems.get(at)?.severity : undefined);
  const symbol = (at: number) => {
    if (lifted !== undefined) return at === index ? "↕" : "";
    const severity = tone(at);
    return severity ? SYMBOLS[severity] : "";
  };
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
          { cell: (_, at) => symbol(at), width: 1, look: (_, at) => tone(at) },
          { cell: (item) => textOf(item).name, look: (_, at) => tone(at) },
          {
            cell: (item) => textOf(item).detail,
            width: items.slice(0, 50).some((item) => textOf(item).detail) ? "grow" : 0,
            look: () => "muted",
          },
        ]}
        index={index}
        onIndex={setIndex}
        onDrag={(to) => {
          setLifted(lifted ?? index);
          setIndex(to);
        }}
        active={inList}
        onFocus={() => setButton(undefined)}
        empty={t("editor:form.none")}
      />
      <Line />
      {problem ? (
        <Banner tone={problem.severity} rows={1}>
          {problemText(problem)}
        </Banner>
      ) : (
        <Line look="info">{t(lifted === undefined ? "editor:list.typeToAdd" : "editor:list.moving")}</Line>
      )}
      <Buttons buttons={buttons} index={inList ? undefined : button} onIndex={setButton} />
    </Dialog>
  );
}

/** The same list as a menu of its entries, each with a menu of what can be done to it. */
async function askAboutList(context: EditorContext, field: ListField, list: EditedList): Promise<void> {
  const { ui, editor } = context;
  for (;;) {
    const items = list.items.get();
    const move = (from: number, to: number) => ({ run: () => list.change(moved(items, from, to)) });
    const entries = listLines({ ...field, path: "" }, items, editor.terms, items.length).map((label, index) => ({
      label,
      run: () =>
        showActions(ui, label, [
          field.item.fields && { label: t("home.edit"), run: () => editItem(context, field, list, { index }) },
          index > 0 && { label: t("editor:list.up"), ...move(index, index - 1) },
          index + 1 in items && { label: t("editor:list.down"), ...move(index, index + 1) },
          { label: t("editor:list.remove"), run: () => list.change(items.toSpliced(index, 1)) },
        ]),
    }));
    const choices = actionChoices([
      ...entries,
      { label: t("editor:list.add"), run: () => editItem(context, field, list) },
    ]);
    const chosen = await showMenu(ui, { title: labelOf(field), choices });
    if (!chosen) return;
    await chosen.run();
  }
}

/** An empty list goes straight to adding, and so does typing. */
export async function editList(
  context: EditorContext,
  field: ListField,
  list: EditedList,
  typed?: string,
): Promise<void> {
  if (typed || list.items.get().length === 0) return editItem(context, field, list, { typed });
  if (context.ui.plain) return askAboutList(context, field, list);
  await context.ui.dialog((close) => <ListDialog context={context} field={field} list={list} close={close} />);
}
