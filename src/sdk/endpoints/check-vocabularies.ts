import { z } from "zod";
import { AuthError, ifFound, type Problem } from "../errors.js";
import { Findings } from "../metadata/messages.js";
import { type TermUse, termUses, type UsedVocabulary, VOCABULARY_FIELDS } from "../metadata/term-uses.js";
import { didYouMean, lookUp, nearest } from "../metadata/values/nearest.js";
import { nearestStockTerm, STOCK_TERMS, type StockVocabulary } from "../metadata/values/terms.js";
import type { CallOptions, Session } from "../session.js";
import type { RecordBody } from "../wire/metadata.js";
import { pageOf, phrase } from "../wire/record.js";

const Page = pageOf(z.looseObject({ id: z.string(), tags: z.array(z.string()).optional() }));

/** These have addresses of their own, and take free text where they lack an entry. */
const FREE_TEXT: Partial<Record<UsedVocabulary, string>> = {
  affiliations: "Give its name instead.",
  funders: "Give its name instead.",
  awards: "Give its `number:` and `title:` instead.",
  subjects: "List it under `keywords:` instead.",
};

/** Servers take about 4,000 bytes in a request's first line. */
const LONGEST_QUERY = 3000;
const MOST_IDS = 100;

function batches(ids: string[]): string[][] {
  const result: string[][] = [];
  let length = 0;
  for (const id of ids) {
    const cost = encodeURIComponent(`${phrase(id)} OR `).length;
    const last = result.at(-1);
    if (last && last.length < MOST_IDS && length + cost <= LONGEST_QUERY) last.push(id);
    else if (cost <= LONGEST_QUERY) {
      result.push([id]);
      length = 0;
    }
    length += cost;
  }
  return result;
}

/** Those of `ids` that the server has, with their tags, or `undefined` where it will not say. */
async function existing(session: Session, vocabulary: UsedVocabulary, ids: string[], { signal }: CallOptions) {
  const url = vocabulary in FREE_TEXT ? `/api/${vocabulary}` : `/api/vocabularies/${vocabulary}`;
  const found = new Map<string, string[] | undefined>();
  try {
    for (const batch of batches(ids)) {
      const query = { q: `id:(${batch.map(phrase).join(" OR ")})`, size: batch.length };
      // A server that lacks the whole vocabulary has none of its ids.
      const page = await ifFound(session.http.json({ url, query, signal }, Page));
      for (const { id, tags } of page?.hits.hits ?? []) found.set(id, tags);
    }
  } catch (error) {
    if (error instanceof AuthError && error.code !== "bad_token") return undefined;
    throw error;
  }
  return found;
}

function guessFor(vocabulary: UsedVocabulary, id: string): string | undefined {
  if (vocabulary in STOCK_TERMS) return nearestStockTerm(vocabulary as StockVocabulary, id);
  return nearest(id, [id.toLowerCase()]);
}

/**
 * Asks the server about every vocabulary id in `body`, since it answers a save that has a wrong one without naming the
 * field. It asks once per vocabulary, and not about the ids in `known`, a body that the server has accepted.
 */
export async function checkVocabularies(
  session: Session,
  body: RecordBody,
  { known, signal }: { known?: RecordBody } & CallOptions = {},
): Promise<Problem[]> {
  const key = ({ field, id }: TermUse) => `${field.replace(/\.\d+/g, "")} ${id}`;
  const accepted = new Set(known && termUses(known).map(key));
  const uses = termUses(body).filter((use) => !accepted.has(key(use)));
  const checks = [...new Set(uses.map((use) => use.vocabulary))].map(async (vocabulary) => {
    const own = uses.filter((use) => use.vocabulary === vocabulary);
    const aliases = vocabulary === "resourcetypes" ? session.profile.resourceTypeAliases : {};
    const stored = (id: string) => lookUp(aliases, id) ?? id;
    const guesses = new Map([...new Set(own.map((use) => use.id))].map((id) => [id, guessFor(vocabulary, id)]));
    // The guesses go in the same request, so that only an id that this server has is suggested.
    const asked = new Set([...guesses].flatMap(([id, guess]) => [stored(id), guess ?? stored(id)]));
    const found = await existing(session, vocabulary, [...asked], { signal });
    const findings = new Findings();
    for (const { id, field } of own) {
      const tags = vocabulary === "resourcetypes" ? found?.get(stored(id)) : undefined;
      if (tags && !tags.includes(field === "metadata.resource_type" ? "depositable" : "linkable")) {
        findings.error(field, "type_refused", { value: id });
      }
      if (!found || found.has(stored(id))) continue;
      const guess = guesses.get(id);
      findings.error(field, "term_refused", {
        value: id,
        kind: VOCABULARY_FIELDS[vocabulary].kind,
        suggestion: didYouMean(guess !== undefined && found.has(guess) ? guess : undefined),
        fix: FREE_TEXT[vocabulary] ?? `\`repo vocab ${vocabulary}\` lists what it has.`,
      });
    }
    return findings.problems;
  });
  return (await Promise.all(checks)).flat();
}
