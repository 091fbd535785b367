import { useState } from "react";
import { useKeys } from "../../frame/hooks.js";
import { useStore } from "../../frame/store.js";
import { showNumber, t } from "../../i18n.js";
import { Dialog } from "../../parts/page.js";
import { Paragraph, SYMBOLS } from "../../parts/text.js";
import { Typeahead } from "../../parts/typeahead.js";
import type { EditorContext } from "../context.js";
import type { EditedList } from "./edited-list.js";
import { isSameTerm, pickTerm, termSearch } from "./search.js";

/** The entries in a typed or pasted text. Only keywords are split at commas, which many names of institutions hold. */
export function splitEntries(text: string, source: string): string[] {
  const separator = source === "subjects" && !text.includes(";") ? /[,，、]/ : ";";
  return [...new Set(text.split(separator).map((part) => part.trim()))].filter(Boolean);
}

const TALLEST = 30;

interface TermPickerProps {
  context: EditorContext;
  title: string;
  source: string;
  free?: string;
  list: EditedList;
  initial?: string;
  close(): void;
}

/** The search stays open, so that several can be added in a row. Tab, or Enter with nothing typed, ends it. */
function TermPicker({ context, title, source, free, list, initial = "", close }: TermPickerProps) {
  const { editor } = context;
  const items = useStore(list.items);
  const [typed, setTyped] = useState(initial);
  const search = termSearch(context, { source, free });
  const has = (value: unknown) => items.some((item) => isSameTerm(item, value));
  const asEntries = (text: string) =>
    splitEntries(text, source)
      .map((part) => search.custom(part)?.value.value)
      .filter((value) => value !== undefined);
  const withTyped = (text: string) => [...items, ...asEntries(text).filter((value) => !has(value))];
  const onType = (text: string) => {
    setTyped(text);
    editor.typing.set(text.trim() ? list.asKept(withTyped(text)) : undefined);
  };
  const done = () => {
    if (asEntries(typed).length > 0) list.change(withTyped(typed));
    editor.typing.set(undefined);
    close();
  };
  useKeys([{ key: ["ctrl+s", "tab"], run: done }]);
  const addSeveral = (text: string) => {
    const count = asEntries(text).length;
    const label = t("editor:form.addSeveral", { count, names: splitEntries(text, source).join(" · ") });
    return count > 1 ? { label, value: { value: {}, several: text } } : undefined;
  };
  const newestFirst = items.slice(-20).reverse();
  return (
    <Dialog
      title={title}
      aside={showNumber(items.length)}
      onClose={done}
      closeLabel={t("editor:form.done")}
      height={TALLEST}
    >
      <Typeahead<{ value: object; several?: string }>
        {...search}
        initial={initial}
        separator="; "
        preferred={addSeveral}
        onType={onType}
        onEmpty={done}
        ticked={({ value }) => has(value)}
        onChoose={({ value, several }, { clear }) => {
          if (several) list.change(withTyped(several));
          else if (!has(value)) list.change([...items, value]);
          clear();
        }}
      />
      <Paragraph look="success" rows={2}>
        {newestFirst.map((item) => `${SYMBOLS.success} ${editor.terms.nameOf(source, item)}`).join("  ")}
      </Paragraph>
    </Dialog>
  );
}

/** Adds entries of a vocabulary, or free texts, to a list. */
export async function pickTerms(props: Omit<TermPickerProps, "close">): Promise<void> {
  const { context, title, list, initial } = props;
  if (!context.ui.plain) return context.ui.dialog<void>((close) => <TermPicker {...props} close={close} />);
  for (let typed = initial; ; typed = undefined) {
    const picked = await pickTerm(context, title, props, typed);
    if (!picked) return;
    const items = list.items.get();
    if (!items.some((item) => isSameTerm(item, picked.value))) list.change([...items, picked.value]);
  }
}
