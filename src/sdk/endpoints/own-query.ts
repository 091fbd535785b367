import { InputError } from "../errors.js";
import { allOf, fitsInAddress, wordsQuery } from "./paging.js";
import { parseQuery } from "./query-syntax.js";

/**
 * The index of drafts looks for a term with no field in every one of its several hundred fields. From the third such
 * term on, the query has more clauses than the search engine allows, and the server silently leaves out all drafts.
 */
const MAX_TERMS_WITHOUT_FIELD = 2;

const TITLE = "metadata.title";
const MAIN_FIELDS = [
  TITLE,
  "metadata.description",
  "metadata.creators.person_or_org.name",
  "metadata.contributors.person_or_org.name",
  "metadata.subjects.subject",
  "metadata.additional_titles.title",
  "metadata.publisher",
  "metadata.version",
];

/** The other fields in which the index of published records looks for such a term. */
const FURTHER_FIELDS = [
  "id",
  "metadata.creators.affiliations.name",
  "metadata.funding.award.number",
  "metadata.funding.award.acronym.text",
  "metadata.funding.funder.name",
  "metadata.identifiers.identifier",
  "metadata.locations.features.place",
  "metadata.additional_descriptions.description",
  "metadata.references.reference",
];

/** The query with fields named for the terms that have none, as many as fit in an address. */
function withFieldsNamed(query: string): string | undefined {
  const parts = parseQuery(query);
  if (parts.filter(({ lacksField }) => lacksField).length <= MAX_TERMS_WITHOUT_FIELD) return query;
  const naming = (fields: string[]) => {
    const inAnyField = (term: string) => `(${fields.map((field) => `${field}:${term}`).join(" OR ")})`;
    return parts.map(({ text, lacksField }) => (lacksField ? inAnyField(text) : text)).join("");
  };
  return [naming([...MAIN_FIELDS, ...FURTHER_FIELDS]), naming(MAIN_FIELDS)].find(fitsInAddress);
}

/**
 * A query and typed text as one query on the user's own drafts and records. The last word of the text may be the start
 * of one in the title.
 */
export function ownQuery(q: string | undefined, text: string | undefined): string | undefined {
  const words = wordsQuery(text, TITLE);
  const both = allOf(q, words);
  if (both === undefined) return undefined;
  // Words that are too many for that are a title that was pasted in.
  const query = withFieldsNamed(both) ?? (words && withFieldsNamed(allOf(q, `${TITLE}:(${words})`) ?? ""));
  if (query) return query;
  throw new InputError(
    "bad_query",
    "The query has so many terms with no field that the server would leave out drafts.",
    {
      hint: "Name a field for them, as in metadata.title:(a AND b AND c).",
    },
  );
}
