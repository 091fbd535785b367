import { wordsQuery } from "./paging.js";

/**
 * The index of drafts looks for a word with no field in every one of its several hundred fields. From the third such
 * word on, the query has more clauses than the search engine allows, and the server silently leaves out all drafts.
 */
const MOST_WORDS_WITHOUT_FIELD = 2;

/** Web servers refuse an address of more than about 4,000 bytes. */
const LONGEST_QUERY = 3000;

const TITLE = "metadata.title";
const FIELDS = [
  TITLE,
  "metadata.description",
  "metadata.creators.person_or_org.name",
  "metadata.contributors.person_or_org.name",
  "metadata.subjects.subject",
  "metadata.additional_titles.title",
  "metadata.publisher",
  "metadata.version",
];

/** Typed text as a query on the user's own drafts and records. The last word may be the start of one in the title. */
export function ownWordsQuery(text: string | undefined): string | undefined {
  const words = (text ?? "").split(/[\s\p{Cc}]+/u).filter((word) => /[\p{L}\p{N}]/u.test(word));
  const everywhere = wordsQuery(text, TITLE);
  if (words.length <= MOST_WORDS_WITHOUT_FIELD) return everywhere;

  const inAnyField = (word: string, index: number) => {
    const isLast = index === words.length - 1;
    const termIn = (field: string) => wordsQuery(word, isLast && field === TITLE ? TITLE : undefined);
    return `(${FIELDS.map((field) => `${field}:${termIn(field)}`).join(" OR ")})`;
  };
  const query = words.map(inAnyField).join(" AND ");
  // So many words are a title that was pasted in.
  return new URLSearchParams({ query }).toString().length > LONGEST_QUERY ? `${TITLE}:(${everywhere})` : query;
}
