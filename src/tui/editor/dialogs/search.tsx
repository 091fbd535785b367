import { useState } from "react";
import { LICENSE_TAGS, type VocabularyEntry } from "../../../sdk/endpoints/vocabularies.js";
import { IDENTIFIER_SCHEMES } from "../../../sdk/metadata/values/identifiers.js";
import { splitName } from "../../../sdk/metadata/values/names.js";
import type { Party } from "../../../sdk/wire/metadata.js";
import { t } from "../../i18n.js";
import { clip } from "../../parts/measure.js";
import type { Choice } from "../../parts/menu.js";
import { Dialog } from "../../parts/page.js";
import { Tabs } from "../../parts/tabs.js";
import { showSearch, Typeahead } from "../../parts/typeahead.js";
import type { EditorContext } from "../context.js";
import { textAt } from "../model/paths.js";

const LONGEST_DESCRIPTION = 300;

function detailOf({
  title,
  id,
  acronym,
  number,
  country,
  scheme,
  funder,
  affiliations = [],
  identifiers = [],
}: VocabularyEntry) {
  const person = affiliations.length > 0 ? [identifiers[0]?.identifier, ...affiliations.map(({ name }) => name)] : [];
  return (
    [number, acronym, country, scheme, funder?.name, ...person].filter(Boolean).join(" · ") || (id === title ? "" : id)
  );
}

export interface TermSearch {
  source: string;
  free?: string;
  tags?: string;
  /** For awards. */
  funder?: string;
}

export interface Picked {
  /** As the record holds it. */
  value: Record<string, string>;
  entry?: VocabularyEntry;
}

/** How names and affiliations are entered: by the profile, or by hand where there is nothing to search. */
export function namesMode({ editor }: EditorContext) {
  return editor.terms.has("names") ? editor.profile.autocompleteNames : "off";
}

/** The props of a typeahead over one vocabulary. */
export function termSearch(context: EditorContext, { source, free, tags, funder }: TermSearch) {
  const { terms } = context.editor;
  const usualMode = terms.has(source) ? "search" : "off";
  const mode = source === "affiliations" ? namesMode(context) : usualMode;
  // With nothing to search, an entry's id can still be typed.
  const typedKey = mode === "search_only" ? undefined : (free ?? (mode === "off" ? "id" : undefined));
  return {
    placeholder: mode === "off" ? t("editor:form.typeIt") : undefined,
    async search(text: string, signal: AbortSignal): Promise<Choice<Picked>[]> {
      const found = mode === "off" ? [] : await terms.search(source, text, { signal, tags, funder });
      return found.map((entry) => ({
        value: { value: { id: entry.id }, entry },
        label: entry.title,
        detail: detailOf(entry),
      }));
    },
    custom: (text: string): Choice<Picked> | undefined =>
      typedKey ? { value: { value: { [typedKey]: text } }, label: t("editor:form.useTyped", { text }) } : undefined,
  };
}

export function pickTerm(
  context: EditorContext,
  title: string,
  search: TermSearch,
  initial?: string,
): Promise<Picked | undefined> {
  return showSearch(context.ui, { title, initial, ...termSearch(context, search) });
}

/** A person or an organisation from the server's lists, with the identifiers and affiliations that it knows. */
export function pickParty(context: EditorContext, organisation: boolean, initial?: string): Promise<Party | undefined> {
  const { terms } = context.editor;
  const partyOf = (entry: VocabularyEntry): Party => {
    const identifiers = entry.identifiers?.filter(({ scheme }) => IDENTIFIER_SCHEMES.party.includes(scheme));
    if (organisation) return { person_or_org: { type: "organizational", name: entry.title, identifiers } };
    const { family_name = entry.title, given_name } = entry.family_name ? entry : (splitName(entry.title) ?? entry);
    for (const { id, name } of entry.affiliations ?? []) if (id && name) terms.names.set(`affiliations ${id}`, name);
    const named = new Map(entry.affiliations?.map(({ id, name }) => [id ?? name, id ? { id } : { name }]));
    return {
      person_or_org: { type: "personal", family_name, given_name, identifiers },
      affiliations: [...named.values()],
    };
  };
  return showSearch(context.ui, {
    title: t("editor:form.lookUp"),
    initial,
    async search(text, signal) {
      const found = await terms.search(organisation ? "affiliations" : "names", text, { signal });
      return found.map((entry) => ({ value: partyOf(entry), label: entry.title, detail: detailOf(entry) }));
    },
  });
}

type Tag = (typeof LICENSE_TAGS)[number];

interface LicencePickerProps {
  context: EditorContext;
  initial?: string;
  close(choice?: VocabularyEntry | null): void;
}

function licenceSearch({ editor: { terms } }: EditorContext, tag: Tag) {
  return async (text: string, signal: AbortSignal): Promise<Choice<VocabularyEntry | null>[]> => {
    const inTab = await terms.search("licenses", text, { tags: tag, signal });
    const found =
      inTab.length === 0 && tag !== "all" ? await terms.search("licenses", text, { tags: "all", signal }) : inTab;
    const choices = found.map((value) => ({ value, label: value.title }));
    return [...choices, { value: null, label: t("editor:list.customLicence") }];
  };
}

function LicencePicker({ context, initial, close }: LicencePickerProps) {
  const [tag, setTag] = useState<Tag>("recommended");
  const { file } = context.editor;
  // The built-in list knows which licences are recommended, but not what each is meant for.
  const tags = file === undefined ? LICENSE_TAGS : LICENSE_TAGS.slice(0, 2);
  return (
    <Dialog title={t("editor:field.licences")} onClose={close} width={100} height={30}>
      <Tabs
        keys="tab"
        tabs={tags.map((id) => ({ id, label: t(`editor:licenceTag.${id}`) }))}
        value={tag}
        onChange={setTag}
      />
      <Typeahead
        search={licenceSearch(context, tag)}
        initial={initial}
        scope={tag}
        onChoose={(choice) => close(choice)}
        about={(entry) => clip([entry?.id, entry?.description].filter(Boolean).join(" · "), LONGEST_DESCRIPTION)}
      />
    </Dialog>
  );
}

/** Gives a standard licence, or `null` for a custom one. */
export function pickLicence(context: EditorContext, initial?: string) {
  const search = licenceSearch(context, "recommended");
  if (context.ui.plain) return context.ui.plain.search({ title: t("editor:field.licences"), search, initial });
  return context.ui.dialog<VocabularyEntry | null>((close) => (
    <LicencePicker context={context} initial={initial} close={close} />
  ));
}

export const isSameTerm = (a: unknown, b: unknown) =>
  textAt(a, "id") ? textAt(a, "id") === textAt(b, "id") : JSON.stringify(a) === JSON.stringify(b);
