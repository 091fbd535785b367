import * as z from "zod";
import { method } from "../advice.js";
import { AuthError, ifFound, type Problem } from "../errors.js";
import { Findings, type Params } from "../metadata/messages.js";
import { entryNoun, type TermUse, termUses } from "../metadata/term-uses.js";
import type { RecordInput } from "../metadata/types.js";
import { didYouMean, lookUp } from "../metadata/values/nearest.js";
import { withoutIndexes } from "../metadata/values/objects.js";
import { isStockVocabulary, nearestStockTerm } from "../metadata/values/terms.js";
import type { CallOptions, Session } from "../session.js";
import type { RecordBody } from "../wire/metadata.js";
import { pageOf, phrase } from "../wire/record.js";

const Entry = z.looseObject({ id: z.string(), tags: z.array(z.string()).optional() });
const Page = pageOf(Entry);

/** What the server said about one id. It is `hidden` if this user may not search the vocabulary. */
type Answer = { tags?: string[] } | "missing" | "hidden";

/** The answers so far. Checks that share one of these, as the rows of a batch do, ask about each id once. */
export type VocabularyAnswers = Map<string, Promise<Answer>>;

export interface VocabularyCheckOptions extends CallOptions {
  /** A body that the server has accepted. Its ids are not asked about again. */
  known?: RecordBody;
  answers?: VocabularyAnswers;
}

/** These vocabularies have addresses of their own, and take free text where they lack an entry. */
const FREE_TEXT_ADVICE: Record<string, string> = {
  affiliations: "Give its name instead.",
  funders: "Give its name instead.",
  awards: "Give its `number:` and `title:` instead.",
  subjects: "List it under `keywords:` instead.",
};

/** Servers take about 4,000 bytes in a request's first line. */
const LONGEST_QUERY = 3000;
const MAX_IDS_IN_QUERY = 100;
/** A busy server can answer with a repeated or foreign entry in place of one that was asked for. It is then asked again. */
const MAX_TRIES = 3;
/** Finding the nearest id takes time, and nobody reads more suggestions than this. */
const MAX_GUESSES = 100;

const queryLength = (id: string) => new URLSearchParams({ q: `${phrase(id)} OR ` }).toString().length;

/** Groups the ids so that each group fits into one query. An id that is too long for any is left out. */
function queryGroups(ids: string[]): string[][] {
  const groups: { ids: string[]; length: number }[] = [];
  for (const id of ids) {
    const length = queryLength(id);
    const last = groups.at(-1);
    if (last && last.ids.length < MAX_IDS_IN_QUERY && last.length + length <= LONGEST_QUERY) {
      last.ids.push(id);
      last.length += length;
    } else if (length <= LONGEST_QUERY) groups.push({ ids: [id], length });
  }
  return groups.map((group) => group.ids);
}

/** Those of `ids` that the server has, or `undefined` if it will not say. */
async function findEntries(session: Session, vocabulary: string, ids: string[], { signal }: CallOptions) {
  const hasOwnAddress = Object.hasOwn(FREE_TEXT_ADVICE, vocabulary);
  const url = hasOwnAddress
    ? `/api/${vocabulary}`
    : `/api/vocabularies/${encodeURIComponent(vocabulary).replaceAll("%3A", ":")}`;
  const found = new Map<string, z.infer<typeof Entry>>();
  try {
    for (const group of queryGroups(ids)) {
      const query = { q: `id:(${group.map(phrase).join(" OR ")})`, size: group.length };
      for (let tries = 0; tries < MAX_TRIES; tries++) {
        // A server that lacks the whole vocabulary has none of its ids.
        const hits = (await ifFound(session.http.json({ url, query, signal }, Page)))?.hits.hits ?? [];
        for (const entry of hits) found.set(entry.id, entry);
        const hasStrayHits = hits.length > group.filter((id) => found.has(id)).length;
        if (!hasStrayHits) break;
      }
    }
  } catch (error) {
    if (error instanceof AuthError && error.code !== "bad_token") return undefined;
    throw error;
  }
  return found;
}

/** The server's answer about each id. Only those that `answers` lacks cost a request. */
async function answersAbout(session: Session, vocabulary: string, ids: string[], options: VocabularyCheckOptions) {
  const { answers = new Map<string, Promise<Answer>>() } = options;
  const keyOf = (id: string) => `${vocabulary} ${id}`;
  const unasked = [...new Set(ids)].filter((id) => !answers.has(keyOf(id)));
  const request = findEntries(session, vocabulary, unasked, options).catch((error: unknown) => {
    // A failure is not remembered, so that a later check asks again.
    for (const id of unasked) answers.delete(keyOf(id));
    throw error;
  });
  for (const id of unasked) {
    answers.set(
      keyOf(id),
      request.then((found): Answer => (found ? (found.get(id) ?? "missing") : "hidden")),
    );
  }
  return new Map(await Promise.all(ids.map(async (id) => [id, await answers.get(keyOf(id))] as const)));
}

function guessFor(vocabulary: string, id: string): string | undefined {
  return isStockVocabulary(vocabulary) ? nearestStockTerm(vocabulary, id) : id.toLowerCase();
}

async function checkVocabulary(session: Session, vocabulary: string, uses: TermUse[], options: VocabularyCheckOptions) {
  const aliases = vocabulary === "resourcetypes" ? session.profile.resourceTypeAliases : {};
  const storedId = (id: string) => lookUp(aliases, id) ?? id;
  const ids = [...new Set(uses.map((use) => use.id))];
  const guesses = new Map(ids.slice(0, MAX_GUESSES).map((id) => [id, guessFor(vocabulary, id) ?? id]));
  // The guesses go in the same request, so that only an id that this server has is suggested.
  const answers = await answersAbout(session, vocabulary, [...ids.map(storedId), ...guesses.values()], options);

  const findings = new Findings();
  for (const { id, field, tag } of uses) {
    const answer = answers.get(storedId(id));
    const lacksTag = tag && typeof answer === "object" && answer.tags?.includes(tag) === false;
    if (lacksTag) findings.error(field, "type_refused", { value: id });
    if (answer !== "missing") continue;
    const params = { value: id, kind: entryNoun(vocabulary) };
    const guess = guesses.get(id) ?? id;
    const suggestion = didYouMean(typeof answers.get(guess) === "object" ? guess : undefined);
    const freeTextFix = lookUp(FREE_TEXT_ADVICE, vocabulary);
    const advice: Params = freeTextFix
      ? { fix: freeTextFix }
      : { fix: `${method("vocabularies.all", vocabulary)} lists what it has.` };
    findings.error(field, "term_refused", { ...params, suggestion, ...advice });
  }
  return findings.problems;
}

/**
 * Asks the server about every vocabulary id in `body`, with one request for each vocabulary. A save with a wrong id
 * fails as a whole, and the server's answer does not name the field.
 */
export async function checkVocabularies(
  session: Session,
  body: RecordBody,
  options: VocabularyCheckOptions = {},
): Promise<Problem[]> {
  const keyOf = ({ field, id }: TermUse) => `${withoutIndexes(field)} ${id}`;
  const accepted = new Set(options.known && termUses(options.known, session.profile).map(keyOf));
  const uses = termUses(body, session.profile).filter((use) => !accepted.has(keyOf(use)));
  const checks = [...new Set(uses.map((use) => use.vocabulary))].map((vocabulary) => {
    const ownUses = uses.filter((use) => use.vocabulary === vocabulary);
    return checkVocabulary(session, vocabulary, ownUses, options);
  });
  return (await Promise.all(checks)).flat();
}

/**
 * Where an affiliation or a funder was given by both id and name, and this server lacks the id, the name is used and a
 * warning is added. There is no request unless the input has such a pair.
 */
export async function withKnownOrganizations(
  session: Session,
  input: RecordInput,
  options: VocabularyCheckOptions = {},
): Promise<RecordInput> {
  const names = input.organizationNames;
  if (!names) return input;
  const patch = structuredClone(input.patch);
  const uses = termUses({ metadata: patch.metadata } as RecordBody);
  const findings = new Findings();
  const checks = ["affiliations", "funders"].map(async (vocabulary) => {
    const named = uses.filter((use) => use.vocabulary === vocabulary && Object.hasOwn(names, use.id));
    const answers = await answersAbout(
      session,
      vocabulary,
      named.map(({ id }) => id),
      options,
    );
    for (const { id, field, term } of named.filter((use) => answers.get(use.id) === "missing")) {
      const name = names[id] ?? "";
      Reflect.deleteProperty(term, "id");
      term.name = name;
      findings.warn(field, "name_used_instead", { value: id, kind: entryNoun(vocabulary), name }, input.locate(field));
    }
  });
  await Promise.all(checks);
  return { ...input, patch, problems: [...input.problems, ...findings.problems] };
}
