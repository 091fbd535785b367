import { locate } from "../../endpoints/locate.js";
import { awaitIndex, searchAny } from "../../endpoints/own-records.js";
import { NotFoundError } from "../../errors.js";
import { groupBy } from "../../group-by.js";
import { inParallel } from "../../in-parallel.js";
import { toBody } from "../../metadata/body.js";
import { identityOf, identityQuery } from "../../metadata/identity.js";
import type { CallOptions, Session } from "../../session.js";
import { phrase, type RepoRecord } from "../../wire/record.js";
import { namedBody } from "../inspect/intent.js";
import type { Inquiry, ResolveOptions } from "./types.js";

export const identityOfRecord = (record: RepoRecord) => identityOf(toBody(record));

/** A search of the user's records also lists those that others have shared. */
export function isOwnedBy({ parent }: RepoRecord, user: string | undefined): boolean {
  return user === undefined || (parent.access?.owned_by?.user ?? user) === user;
}

export function readCurrent(session: Session, ref: string, { signal }: CallOptions): Promise<RepoRecord> {
  return locate(session, ref, ["draft", "published"], { signal });
}

/** Orders by the server's own clock. The id settles a tie, so that every run agrees on the order. */
export function oldestFirst(a: RepoRecord, b: RepoRecord): number {
  return Date.parse(a.created) - Date.parse(b.created) || a.id.localeCompare(b.id, "en");
}

/** Reads the newest version of each record among the hits. The index lags: a hit may be deleted or renamed by now. */
export async function readHits(hits: readonly RepoRecord[], read: (id: string) => Promise<RepoRecord>) {
  const newestFirst = hits.toSorted((a, b) => (b.versions.index ?? 0) - (a.versions.index ?? 0));
  const records: RepoRecord[] = [];
  await inParallel([...groupBy(newestFirst, ({ parent }) => parent.id).values()], {}, async (versions) => {
    for (const hit of versions) {
      const record = await read(hit.id).catch((error) => {
        if (!(error instanceof NotFoundError)) throw error;
      });
      // A published record counts even while a pending correction gives it another title.
      if (!record || (!record.is_published && identityOfRecord(record) !== identityOfRecord(hit))) continue;
      records.push(record);
      return;
    }
  });
  return records.sort(oldestFirst);
}

/** The records that some inputs may mean. They are searched for once, and each is read at most once. */
export class KnownRecords {
  hits: RepoRecord[] | undefined;
  /** These stand in for their records, which saves a request for each input that turns out to be unchanged. */
  #trustedHits = new Map<string, RepoRecord>();
  readonly #reads = new Map<string, Promise<RepoRecord>>();

  constructor(
    readonly session: Session,
    private readonly inquiries: readonly Inquiry[],
    readonly options: ResolveOptions,
  ) {}

  async search(): Promise<void> {
    const { session, inquiries, options } = this;
    if (this.hits) return;
    options.onSearch?.();
    const leads = inquiries.flatMap((inquiry) => inquiry.leads);
    const refs = [inquiries.map(({ intent }) => intent.record), leads.map(({ id }) => id), options.leftBehind].flat();
    const byId = refs.flatMap((ref) => (ref && /^[\w-]+$/.test(ref) ? `id:${phrase(ref)}` : []));
    const bodies = inquiries.flatMap(({ intent }) => (intent.record === undefined ? namedBody(intent) : []));
    const byIdentity = bodies.filter(({ metadata }) => metadata.title && metadata.creators).map(identityQuery);
    // A run that died while creating its draft left no id, and the index may not show that draft yet.
    const createdAt = leads.flatMap(({ id, bookmark }) => (id === undefined && bookmark ? bookmark.at : []));
    await awaitIndex(session, Math.max(options.writtenAt ?? 0, ...createdAt), options);
    this.hits = await searchAny(session, [...byIdentity, ...byId], options);
    // A hit lists no files for a draft, nor where the files are restricted. Such a record has to be read.
    const showsAll = ({ is_draft, access }: RepoRecord) => !is_draft && access.files === "public";
    if (inquiries.length > 1) this.#trustedHits = new Map(this.hits.filter(showsAll).map((hit) => [hit.id, hit]));
  }

  async read(ref: string): Promise<RepoRecord> {
    const record = this.#trustedHits.get(ref) ?? this.#reads.get(ref) ?? readCurrent(this.session, ref, this.options);
    this.#reads.set(ref, Promise.resolve(record));
    return record;
  }

  isHit(record: RepoRecord): boolean {
    return this.#trustedHits.get(record.id) === record;
  }

  claimedConcepts(): Set<string> {
    return new Set(this.inquiries.flatMap(({ found }) => found?.record.parent.id ?? []));
  }

  /**
   * The records that no input has claimed so far, oldest first: the user's own that have an input's title and creators,
   * and, while some input still lacks a record, those that were left behind.
   */
  unclaimed(): Promise<RepoRecord[]> {
    const { inquiries, options } = this;
    const identities = new Set(inquiries.map(({ identity }) => identity));
    const leftBehind = new Set(inquiries.every(({ found }) => found) ? [] : options.leftBehind);
    const claimed = this.claimedConcepts();
    const isNamesake = (hit: RepoRecord) => isOwnedBy(hit, options.user) && identities.has(identityOfRecord(hit));
    const hits = this.hits?.filter((hit) => !claimed.has(hit.parent.id) && (leftBehind.has(hit.id) || isNamesake(hit)));
    return readHits(hits ?? [], (id) => this.read(id));
  }
}
