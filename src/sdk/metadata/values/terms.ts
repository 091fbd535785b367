import { lookUp, nearest, squash } from "./nearest.js";
import * as stock from "./stock.js";

const TWO_LETTERS = new Map(stock.TWO_LETTER_LANGUAGES.map((pair) => [pair.slice(0, 2), pair.slice(3)]));

/** The ids of a stock server, by its name for each vocabulary. Of the languages, those that have a two-letter code. */
export const STOCK_TERMS = {
  resourcetypes: stock.RESOURCE_TYPES,
  titletypes: stock.TITLE_TYPES,
  descriptiontypes: stock.DESCRIPTION_TYPES,
  datetypes: stock.DATE_TYPES,
  relationtypes: stock.RELATION_TYPES,
  creatorsroles: stock.ROLES,
  contributorsroles: stock.ROLES,
  licenses: [...new Set([...stock.RECOMMENDED_LICENCES, ...stock.LICENCES])],
  languages: [...TWO_LETTERS.values()],
  "code:developmentStatus": stock.DEVELOPMENT_STATUSES,
} satisfies Record<string, readonly string[]>;

export type StockVocabulary = keyof typeof STOCK_TERMS;

export function isStockVocabulary(name: string): name is StockVocabulary {
  return Object.hasOwn(STOCK_TERMS, name);
}

const indexes = new Map<StockVocabulary, Map<string, string>>();

/** A vocabulary's ids by every spelling that means one of them and no other. */
function spellings(vocabulary: StockVocabulary): Map<string, string> {
  let index = indexes.get(vocabulary);
  if (index) return index;
  const ids: readonly string[] = STOCK_TERMS[vocabulary];
  index = new Map(ids.map((id) => [squash(id), id]));
  if (vocabulary === "resourcetypes") {
    for (const id of ids) {
      const subtype = id.split("-")[1];
      if (subtype && !index.has(subtype)) index.set(subtype, id);
    }
  }
  indexes.set(vocabulary, index);
  return index;
}

let languageNames: Intl.DisplayNames | undefined;

/** A language's English name, where the runtime knows it. */
function languageName(id: string): string | undefined {
  languageNames ??= new Intl.DisplayNames("en", { type: "language", fallback: "none" });
  return /^[a-z]{2,3}$/.test(id) ? languageNames.of(id) : undefined;
}

let idsByName: Map<string | undefined, string> | undefined;

/** The language with this English name, in lower case. */
function languageNamed(name: string): string | undefined {
  // Reversed, so that of two languages with one name the first is found.
  idsByName ??= new Map(STOCK_TERMS.languages.map((id) => [languageName(id)?.toLowerCase(), id] as const).reverse());
  return idsByName.get(name);
}

function isLanguage(id: string): boolean {
  const prefix = `${id.slice(0, 2)}:`;
  const lastLetters = stock.LANGUAGE_GROUPS.find((group) => group.startsWith(prefix))?.slice(prefix.length);
  return id.length === 3 && lastLetters?.includes(id.charAt(2)) === true;
}

/** `en`, `en-GB`, `ENG`, the librarians' `ger`, or `English`. */
function languageId(typed: string): string | undefined {
  const text = typed.toLowerCase();
  const code = /^([a-z]{2,3})(?:[-_][a-z\d]{2,8})*$/.exec(text)?.[1];
  if (code === undefined) return languageNamed(text);
  return TWO_LETTERS.get(code) ?? (isLanguage(code) ? code : TWO_LETTERS.get(new Intl.Locale(code).language));
}

/** The id of the licence at a Creative Commons address. */
function creativeCommonsId(address: string): string | undefined {
  const match = /creativecommons\.org\/(?:licenses\/([a-z-]+)|publicdomain\/zero)\/(\d\.\d)(?:\/([a-z]{2,3})\b)?/.exec(
    address,
  );
  if (!match) return undefined;
  const [, terms, version, country] = match;
  return [terms ? `cc-${terms}` : "cc0", version, country].filter(Boolean).join("-");
}

const SPDX_ADDRESS = /^https?:\/\/(?:www\.)?(?:spdx|opensource)\.org\/licen[sc]es?\/(.+?)(?:\.html|\.json|\.php|\/)?$/;

/** An SPDX id, also as an address or in the spelling that SPDX has retired for the GNU licences. */
function licenceId(typed: string): string | undefined {
  const text = typed.toLowerCase();
  const id = creativeCommonsId(text) ?? text.replace(SPDX_ADDRESS, "$1");
  const [, retiredGnuId, plus] = /^((?:[al]?gpl|gfdl)-\d\.\d)(\+)?$/.exec(id) ?? [];
  return spellings("licenses").get(squash(retiredGnuId ? `${retiredGnuId}-${plus ? "or-later" : "only"}` : id));
}

/** The stock id that `typed` is a spelling of. */
export function stockTermId(vocabulary: StockVocabulary, typed: string): string | undefined {
  if (vocabulary === "languages") return languageId(typed);
  if (vocabulary === "licenses") return licenceId(typed);
  return spellings(vocabulary).get(squash(typed));
}

export function isStockTerm(vocabulary: StockVocabulary, id: string): boolean {
  return vocabulary === "languages" ? isLanguage(id) : spellings(vocabulary).get(squash(id)) === id;
}

/** The id to suggest for a common word that is spelt too differently to be found as a slip. */
const SUGGESTED_FOR: Record<string, string> = {
  "resourcetypes thesis": "publication-dissertation",
  "resourcetypes publicationthesis": "publication-dissertation",
  "resourcetypes paper": "publication-article",
  "resourcetypes code": "software",
  "licenses ccby": "cc-by-4.0",
  "licenses ccbysa": "cc-by-sa-4.0",
  "licenses ccbync": "cc-by-nc-4.0",
  "licenses apache": "apache-2.0",
  "licenses bsd": "bsd-3-clause",
  "licenses gplv3": "gpl-3.0-only",
  "licenses gpl3": "gpl-3.0-only",
  "licenses gplv2": "gpl-2.0-only",
};

/** The stock id that `typed` may be a slip for. */
export function nearestStockTerm(vocabulary: StockVocabulary, typed: string): string | undefined {
  const meant = stockTermId(vocabulary, typed) ?? lookUp(SUGGESTED_FOR, `${vocabulary} ${squash(typed)}`);
  if (meant !== undefined) return meant;
  const isLanguageName = vocabulary === "languages" && typed.length > 3;
  if (isLanguageName) {
    const names = STOCK_TERMS.languages.flatMap((id) => languageName(id) ?? []);
    return languageId(nearest(typed, names) ?? "");
  }
  const index = spellings(vocabulary);
  return index.get(nearest(typed, index.keys()) ?? "");
}

const PHRASES = new Map(stock.PHRASES.map((phrase) => [squash(phrase), phrase]));

/** An id with its words apart, as a person would write it: `is-part-of`. */
export function spelledOut(id: string): string {
  return PHRASES.get(squash(id)) ?? id;
}

/** An English name for a stock id, for where there is no server to ask. */
export function stockTermLabel(vocabulary: StockVocabulary, id: string): string {
  if (vocabulary === "languages") return languageName(id) ?? id;
  if (vocabulary === "licenses") return id.toUpperCase();
  const parts = vocabulary === "resourcetypes" ? id.split("-") : [id];
  const label = parts.map((part) => spelledOut(part).replaceAll("-", " ")).join(": ");
  return label.charAt(0).toUpperCase() + label.slice(1);
}
