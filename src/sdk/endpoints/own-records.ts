import pLimit from "p-limit";
import { sleep } from "../http/retry.js";
import { toBody } from "../metadata/body.js";
import { fieldValues } from "../metadata/compare.js";
import { partyName } from "../metadata/values/names.js";
import { textKey } from "../metadata/values/unicode.js";
import type { CallOptions, Session } from "../session.js";
import type { RecordBody } from "../wire/metadata.js";
import { phrase, RecordSchema, type RepoRecord } from "../wire/record.js";
import { everyRecord, type RecordPages } from "./every-record.js";
import { allOf, fetchPage, fitsInAddress, type Page, type PageOptions, takeHits } from "./paging.js";

/** A search shows a write about a second late. This much covers a busy server too. */
const INDEX_LAG_MS = 2500;
export const POLL_MS = 400;

/** How long after a write every search of this server can be expected to show it. */
export function indexLagOf(session: Session): number {
  return session.http.rateLimit.indexLagMs ?? INDEX_LAG_MS;
}

function ownPage(session: Session, q: string | undefined, options: PageOptions): Promise<Page<RepoRecord>> {
  const request = { url: "/api/user/records", query: { q, allversions: true, sort: "newest" } };
  return fetchPage(session, request, RecordSchema, options);
}

/** All of the user's drafts and versions that a query finds, newest first, however many they are. */
export async function searchOwn(session: Session, q: string | undefined, options: CallOptions): Promise<RepoRecord[]> {
  const pageOf: RecordPages = ({ page, narrowedBy }) =>
    ownPage(session, allOf(q, narrowedBy), { page, signal: options.signal });
  return takeHits(everyRecord(pageOf, "newest"));
}

async function countOwnRecords(session: Session, { signal }: CallOptions = {}): Promise<number> {
  return (await ownPage(session, undefined, { size: 1, signal })).total;
}

const SEARCHES_AT_ONCE = 4;

/**
 * The user's drafts and records that any of the queries finds, and perhaps others. A query that is `undefined` can only
 * be answered by a list of all records. Such a list is also used where it takes fewer turns than the queries would.
 */
export async function searchAny(session: Session, queries: readonly (string | undefined)[], { signal }: CallOptions) {
  const packs: string[] = [];
  for (const query of new Set(queries.filter((each) => each !== undefined))) {
    const joined = `${packs.at(-1)} OR ${query}`;
    if (packs.length > 0 && fitsInAddress(joined)) packs.splice(-1, 1, joined);
    else packs.push(query);
  }
  const turns = Math.ceil(packs.length / SEARCHES_AT_ONCE);
  const listIsQuicker = async () =>
    turns > 1 && Math.ceil((await countOwnRecords(session, { signal })) / session.profile.maxPageSize) < turns;
  if (queries.includes(undefined) || (await listIsQuicker())) return searchOwn(session, undefined, { signal });
  const found = await pLimit(SEARCHES_AT_ONCE).map(packs, (query) => searchOwn(session, query, { signal }));
  return [...new Map(found.flat().map((record) => [record.id, record])).values()];
}

/** Waits until every search can be expected to show what was written at `writtenAt`. */
export async function awaitIndex(session: Session, writtenAt: number, { signal }: CallOptions): Promise<void> {
  const msLeft = Math.min(writtenAt - Date.now(), 0) + indexLagOf(session);
  if (msLeft > 0) await sleep(msLeft, signal);
}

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
const MOST_WORDS = 8;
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
  return words.sort((a, b) => b.length - a.length).slice(0, MOST_WORDS);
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

function withIdentityOf(body: RecordBody, records: readonly RepoRecord[]): RepoRecord[] {
  const identity = identityOf(body);
  return records.filter((record) => identityOf(toBody(record)) === identity);
}

/** The user's drafts and versions with this body's title and creators, as far as the index knows. */
export async function findByIdentity(session: Session, body: RecordBody, { signal }: CallOptions) {
  return withIdentityOf(body, await searchOwn(session, identityQuery(body), { signal }));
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

/** The highest revision of a new draft. Saving it or deleting a file raises it; uploads do not. */
const FIRST_REVISION = 5;

/** Whether nobody has saved this draft since it was made. */
export function neverEdited({ revision_id, created, updated }: RepoRecord): boolean {
  return revision_id <= FIRST_REVISION && Date.parse(updated) - Date.parse(created) < 10_000;
}

/** Whether a first draft was made and then never touched, as happens when the answer to its creation is lost. */
export function isUnusedDraft(record: RepoRecord): boolean {
  return record.status === "draft" && !record.files.count && neverEdited(record);
}

/** Repeats a search until it finds something, or until the index must have caught up with a write at `writtenAt`. */
export async function untilIndexed<T>(
  session: Session,
  writtenAt: number,
  search: () => Promise<T | undefined>,
  { signal }: CallOptions,
): Promise<T | undefined> {
  const lagMs = indexLagOf(session);
  for (;;) {
    const caughtUp = Math.abs(Date.now() - writtenAt) >= lagMs;
    const found = await search();
    if (found !== undefined || caughtUp) return found;
    await sleep(Math.min(POLL_MS, lagMs), signal);
  }
}
