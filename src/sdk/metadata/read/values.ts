import { listSome } from "../../text.js";
import { roleVocabularyOf } from "../fields/look-up.js";
import type { EntryForm, Field, GroupField, HtmlField, ListField, TermField } from "../fields/types.js";
import type { FundingData, LicenceData, LocationData, OrganizationData, PartyData } from "../record-data.js";
import { hasTime, normalDate } from "../values/dates.js";
import { lineToHtml } from "../values/html.js";
import { normalIdentifier, normalUrl } from "../values/identifiers.js";
import { renderMarkdown } from "../values/markdown.js";
import { namesIn } from "../values/names.js";
import { joinPath } from "../values/objects.js";
import {
  eitherKey,
  type ReadContext,
  readFunding,
  readLicence,
  readLocation,
  readOrganization,
  readSubject,
  readTerm,
  readTranslated,
  withScheme,
} from "./entries.js";
import { MAX_ENTRIES } from "./limits.js";
import { readParty, warnOfSplitName } from "./party.js";
import type { Shaped } from "./shape.js";
import { type Branch, isBranch, isNull, Leaf, listOf, placed, placeOf, type Tree } from "./tree.js";

// Turns the value of one field from the short form into the server's, by what the field table says about it.

export interface ValueContext extends ReadContext {
  /** Whether the value stands in the server's own form, where descriptions are HTML already. */
  isServerForm: boolean;
}

const within = (context: ValueContext, part: string | number) => ({ ...context, field: joinPath(context.field, part) });

/** Each of these gets a value that has been fitted to the shape of its form, which is what the casts rely on. */
const FORM_READERS: Record<EntryForm, (given: Tree, context: ReadContext, field: GroupField | TermField) => Tree> = {
  party: (given, context, field) => readParty(given as Shaped<PartyData>, roleVocabularyOf(field), context),
  organization: (given, context) => readOrganization(given as Shaped<OrganizationData>, context),
  licence: (given) => readLicence(given as Shaped<LicenceData>),
  subject: (given) => readSubject(given as Branch),
  funding: (given, context) => readFunding(given as Shaped<FundingData>, context),
  location: (given, context) => readLocation(given as Shaped<LocationData>, context),
};

export function readDate(typed: Leaf | undefined, { time = false } = {}): Leaf | undefined {
  return !typed?.text || (time && hasTime(typed.text)) ? typed : typed.with(normalDate(typed.text));
}

/** A README links to the files beside it, and the record's page has no such neighbours. */
export function warnOfRelativeLinks(html: Leaf, { field, findings }: ReadContext): Leaf {
  const addresses = Array.from(html.text.matchAll(/<a [^<>]{0,200}?href="([^"]+)"/g), ([, address = ""]) => address);
  const relative = [...new Set(addresses.filter((address) => !/^(?:[a-z][a-z\d+.-]*:|[/#])/i.test(address)))];
  if (relative.length > 0) findings.warn(field, "link_relative", { links: listSome(relative) }, html.place);
  return html;
}

/** Markdown as HTML, or `undefined` and an error where it would take too long to read. */
export async function readMarkdown(markdown: Leaf, context: ReadContext): Promise<Leaf | undefined> {
  const html = await renderMarkdown(markdown.text);
  if (html === undefined) context.findings.error(context.field, "markdown_too_complex", {}, markdown.place);
  return html === undefined ? undefined : warnOfRelativeLinks(markdown.with(html), context);
}

function readHtml({ line }: HtmlField, text: Leaf, context: ValueContext): Tree | Promise<Tree> {
  if (context.isServerForm) return text;
  return line ? text.with(lineToHtml(text.text)) : readMarkdown(text, context);
}

/** The entries of a list that may be given as one entry, or as one text with separators. */
function entriesOf({ separator }: ListField, given: Tree): Tree[] {
  if (!(given instanceof Leaf) || !separator) return listOf(given);
  const parts = given.text.split(separator(given.text), MAX_ENTRIES + 1).map((part) => part.trim());
  // A text that was cut off at the limit must stay over it, so that it is refused.
  return (parts.length > MAX_ENTRIES ? parts : parts.filter(Boolean)).map((part) => given.with(part));
}

async function readList(field: ListField, given: Tree, context: ValueContext): Promise<Tree> {
  const listsPeople = field.entry.kind === "group" && field.entry.form === "party";
  const entries = entriesOf(field, given).flatMap<Tree>((entry) =>
    listsPeople && entry instanceof Leaf ? namesIn(entry.text).map((name) => entry.with(name)) : [entry],
  );
  if (entries.length > MAX_ENTRIES) {
    context.findings.error(context.field, "too_many_entries", { most: MAX_ENTRIES }, placeOf(given));
    return undefined;
  }
  if (listsPeople) warnOfSplitName(entries, context);
  const list: Tree[] = [];
  for (const [i, entry] of entries.entries()) list.push(await readValue(field.entry, entry, within(context, i)));
  return placed(list, placeOf(given));
}

async function readGroup({ fields, mainPart = "" }: GroupField, given: Tree, context: ValueContext): Promise<Tree> {
  const parts = isBranch(given) ? given : { [mainPart]: given };
  const group: Branch = placed({}, placeOf(given));
  for (const part of fields) {
    const value = part.shortKey ? eitherKey(parts, part.shortKey, part.path, context) : parts[part.path];
    const fallback = part.kind === "term" && part.default ? { id: part.default } : undefined;
    group[part.path] = (await readValue(part, value, within(context, part.path))) ?? fallback;
  }
  const scheme = fields.find((part) => part.kind === "scheme");
  if (!scheme) return group;
  const identified = withScheme(
    group.identifier as Leaf | undefined,
    group.scheme as Leaf | undefined,
    scheme.identifies,
  );
  return Object.assign(group, identified);
}

/** `given` has been fitted to the field's shape. `undefined` stays as it is, and so does the `null` that clears. */
export async function readValue(field: Field, given: Tree, context: ValueContext): Promise<Tree> {
  if (given === undefined || isNull(given)) return given;
  if ("form" in field && field.form) return FORM_READERS[field.form](given, context, field);
  if (field.kind === "list") return readList(field, given, context);
  if (field.kind === "group") return readGroup(field, given, context);
  if (field.kind === "term") return readTerm(field.vocabulary, given as Leaf | { id?: Leaf });
  if (field.kind === "translated") return readTranslated(given);
  if (!(given instanceof Leaf)) return given;
  if (field.kind === "html") return readHtml(field, given, context);
  if (field.kind === "url") return given.with(normalUrl(given.text));
  if (field.kind === "date") return readDate(given, field);
  return field.kind === "identifier" ? given.with(normalIdentifier(field.scheme, given.text)) : given;
}
