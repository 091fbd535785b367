// Finds the entries of the server's vocabularies that a record names only in words. Reports and searches go by ids.
import { method } from "../advice.js";
import { AuthError, type Problem } from "../errors.js";
import { problemAt } from "../metadata/formats/report.js";
import { type Params, wordFault } from "../metadata/messages.js";
import { entryNoun } from "../metadata/term-uses.js";
import type { CallOptions, Session } from "../session.js";
import type { Funding, Metadata, RecordBody } from "../wire/metadata.js";
import { phrase } from "../wire/record.js";
import { queryVocabulary, type VocabularyEntry } from "./vocabularies.js";

/** Each look-up is one search, and Zenodo allows 30 of those in a minute. */
const MAX_LOOK_UPS = 100;
const LONGEST_NAME = 300;

/** A value in words, and the entries that match it exactly. */
interface Match {
  field: string;
  vocabulary: string;
  value: string;
  entries: VocabularyEntry[];
}

const comparable = (text: string) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();

/** Whether a text is an entry's name, perhaps followed by the entry's own town and country. */
function isNameOf(entry: VocabularyEntry, text: string): boolean {
  const known = (texts: (string | undefined)[]) => texts.flatMap((one) => (one ? comparable(one) : []));
  const names = known([entry.title, entry.name, entry.acronym, ...(entry.aliases ?? [])]);
  const places = known([entry.location_name, entry.country_name, entry.country]);
  const parts = comparable(text).split(", ");
  const nameEnd = parts.findLastIndex((part) => !places.includes(part)) + 1;
  return names.includes(comparable(text)) || names.includes(parts.slice(0, nameEnd).join(", "));
}

/** Links a copy of some metadata, and notes each match. */
class Linker {
  readonly matches: Match[] = [];
  readonly #searches = new Map<string, Promise<VocabularyEntry[]>>();
  isCutShort = false;

  constructor(
    private readonly session: Session,
    private readonly options: CallOptions,
  ) {}

  async link(metadata: Metadata): Promise<void> {
    const { creators = [], contributors = [], funding = [], subjects = [] } = metadata;
    for (const [i, grant] of funding.entries()) await this.#linkGrant(grant, `metadata.funding.${i}`);
    for (const [list, parties] of Object.entries({ creators, contributors })) {
      for (const [i, { affiliations = [] }] of parties.entries()) {
        await this.#linkEach(affiliations, "affiliations", "name", `metadata.${list}.${i}.affiliations`);
      }
    }
    await this.#linkEach(subjects, "subjects", "subject", "metadata.subjects");
  }

  /** An entry is dropped where the list turns out to have it already, under its id or another of its names. */
  async #linkEach(
    terms: { id?: string; name?: string; subject?: string }[],
    vocabulary: string,
    key: "name" | "subject",
    path: string,
  ) {
    for (const [i, term] of [...terms.entries()]) {
      const entry = term.id ? undefined : await this.#entryNamed(vocabulary, term[key], `${path}.${i}`);
      if (entry && terms.some(({ id }) => id === entry.id)) terms.splice(terms.indexOf(term), 1);
      else if (entry) term.id = entry.id;
    }
  }

  async #linkGrant(grant: Funding, path: string): Promise<void> {
    const { funder, award } = grant;
    if (!funder) return;
    funder.id ??= (await this.#entryNamed("funders", funder.name, `${path}.funder`))?.id;
    const number = award?.id ? undefined : award?.number;
    // Funders choose their numbers independently, so a number means something only beside its funder.
    if (!funder.id || !number) return;
    const found = await this.#search("awards", `number:${phrase(number)}`, funder.id);
    const entries = found.filter(
      (one) => one.funder?.id === funder.id && comparable(one.number ?? "") === comparable(number),
    );
    const entry = this.#onlyEntry({ field: `${path}.award`, vocabulary: "awards", value: number, entries });
    if (entry) grant.award = { id: entry.id };
  }

  async #entryNamed(vocabulary: string, value: string | undefined, field: string) {
    if (!value || value.length > LONGEST_NAME) return undefined;
    const [beforePlace = value] = value.split(", ");
    const found = await this.#search(vocabulary, [...new Set([value, beforePlace])].map(phrase).join(" OR "));
    return this.#onlyEntry({ field, vocabulary, value, entries: found.filter((entry) => isNameOf(entry, value)) });
  }

  #onlyEntry(match: Match): VocabularyEntry | undefined {
    const isNew = !this.matches.some(
      ({ vocabulary, value }) => vocabulary === match.vocabulary && value === match.value,
    );
    if (match.entries.length > 0 && isNew) this.matches.push(match);
    return match.entries.length === 1 ? match.entries[0] : undefined;
  }

  async #search(vocabulary: string, query: string, funder?: string): Promise<VocabularyEntry[]> {
    const key = `${vocabulary} ${funder} ${query}`;
    if (!this.#searches.has(key) && this.#searches.size < MAX_LOOK_UPS) {
      const search = queryVocabulary(this.session, vocabulary, query, { ...this.options, funder }).catch((error) => {
        if (error instanceof AuthError && error.code !== "bad_token") return [];
        throw error;
      });
      this.#searches.set(key, search);
    }
    this.isCutShort ||= !this.#searches.has(key);
    return (await this.#searches.get(key)) ?? [];
  }
}

function note(field: string, code: Parameters<typeof wordFault>[0]["code"], params: Params): Problem {
  return problemAt("note", { field, code, params, message: wordFault({ code, params }) });
}

function noteOn({ field, vocabulary, value, entries }: Match, code: "term_linked" | "term_linkable"): Problem {
  const params = { kind: entryNoun(vocabulary), value };
  const labels = entries.map(
    ({ id, title, country, scheme }) => `${id} (${[title, country ?? scheme].filter(Boolean).join(", ")})`,
  );
  if (labels.length > 1) return note(field, "term_ambiguous", { ...params, choices: labels.join("; ") });
  return note(field, code, { ...params, id: labels[0] ?? "", fix: `${method("drafts.linkTerms")} links it.` });
}

async function findLinks(
  session: Session,
  body: RecordBody,
  code: "term_linked" | "term_linkable",
  options: CallOptions,
) {
  const metadata = structuredClone(body.metadata);
  const linker = new Linker(session, { signal: options.signal });
  await linker.link(metadata);
  // A record file lists its keywords before its linked subjects.
  const linkedASubject = linker.matches.some(
    ({ vocabulary, entries }) => vocabulary === "subjects" && entries.length === 1,
  );
  if (linkedASubject) metadata.subjects?.sort((a, b) => Number(Boolean(a.id)) - Number(Boolean(b.id)));
  const problems = linker.matches.map((match) => noteOn(match, code));
  if (linker.isCutShort) problems.push(note("", "too_many_look_ups", { most: MAX_LOOK_UPS }));
  return { body: { ...body, metadata }, problems };
}

/** The body with the id of each name that has one exact match, and a note on each name that has any. */
export function withLinkedTerms(session: Session, body: RecordBody, options: CallOptions) {
  return findLinks(session, body, "term_linked", options);
}

/** A note on each name that could be linked. */
export async function linkableTerms(session: Session, body: RecordBody, options: CallOptions): Promise<Problem[]> {
  return (await findLinks(session, body, "term_linkable", options)).problems;
}
