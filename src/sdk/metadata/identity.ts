// How a record is recognised by its title and creators.

import type { RecordBody } from "../wire/metadata.js";
import { phrase, type RepoRecord } from "../wire/record.js";
import { toBody } from "./body.js";
import { fieldValues } from "./compare.js";
import { partyName } from "./values/names.js";
import { textKey } from "./values/unicode.js";

/** The creators' names as a text that is the same before and after the server's rewriting. */
export function creatorsOf({ metadata: { creators = [] } }: RecordBody): string {
  // An added ORCID or affiliation does not make other creators.
  const names = creators.map(({ person_or_org }) => ({ person_or_org: { ...person_or_org, identifiers: undefined } }));
  return fieldValues({ metadata: { creators: names } })["metadata.creators"] ?? "";
}

/** The title and the creators, by which a deposit recognises its record. */
export function identityOf(body: RecordBody): string {
  return `${textKey(body.metadata.title ?? "")}\n${creatorsOf(body)}`;
}

/** These keep a query within the 4,000 bytes that servers allow in a request's first line. */
const MAX_WORDS = 8;
const LONGEST_PHRASE = 300;

const ASCII_WORD = /^[a-z\d]{1,40}$/i;
const ANY_WORD = /^\p{L}[\p{L}\p{M}\p{N}]{0,39}$/u;

/**
 * The longest words of a text that a search is sure to find again. The server rewrites quotes, ligatures and much else,
 * and each index splits text at punctuation in its own way. Plain letters between two spaces survive both.
 */
function stableWords(text: string, pattern: RegExp): string[] {
  const isStable = (word: string) => pattern.test(word) && word.normalize("NFKC") === word && textKey(word) === word;
  const words = [...new Set(text.split(" ").filter(isStable))];
  return words.sort((a, b) => b.length - a.length).slice(0, MAX_WORDS);
}

/** A query that finds at least the records with this title and these creators. With none, all have to be listed. */
export function identityQuery({ metadata: { title = "", creators = [] } }: RecordBody): string | undefined {
  const firstCreator = creators[0] ? partyName(creators[0].person_or_org).replaceAll(", ", " ") : "";
  const choices = [
    { field: "metadata.title", words: stableWords(title, ASCII_WORD) },
    { field: "metadata.title", words: stableWords(title, ANY_WORD) },
    { field: "metadata.creators.person_or_org.name", words: stableWords(firstCreator, ANY_WORD) },
  ];
  const chosen = choices.find(({ words }) => words.length > 0);
  return chosen && `${chosen.field}:(${chosen.words.map(phrase).join(" AND ")})`;
}

/**
 * A query for the title and creators of a record that exists. Its title is known as the server has stored it, and an index splits a phrase just
 * as it has split that title, so the whole title makes a narrow query.
 */
export function storedIdentityQuery(record: RepoRecord): string | undefined {
  const body = toBody(record);
  const { title = "" } = body.metadata;
  const needsPhrase =
    stableWords(title, ANY_WORD).length === 0 && /[\p{L}\p{N}]/u.test(title) && title.length <= LONGEST_PHRASE;
  return needsPhrase ? `metadata.title:${phrase(title.replace(/[\t\n]/g, " "))}` : identityQuery(body);
}
