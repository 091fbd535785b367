import { awaitIndex, identityQuery, searchAny } from "../../endpoints/own-records.js";
import { groupBy } from "../../group-by.js";
import { inParallel, isAboutInput } from "../../in-parallel.js";
import type { Session } from "../../session.js";
import { phrase, type RepoRecord } from "../../wire/record.js";
import { namedBody } from "../inspect/intent.js";
import type { FoundBy } from "../types.js";
import { doubtError, gatherEvidence } from "./evidence.js";
import { type Evidence, isDoubt, judge, VERDICTS } from "./judge.js";
import { identityOfRecord, isOwnedBy, readCurrent, readHits } from "./search.js";
import type { Inquiry, ResolveOptions } from "./types.js";

/** A hit lists no files for a draft, nor where the files are restricted. Such a record has to be read. */
const showsAll = ({ is_draft, access }: RepoRecord) => !is_draft && access.files === "public";

/** What the stages of one resolving share: the inputs, the search, the records that were read, and the way to decide. */
export class Resolver {
  hits: RepoRecord[] | undefined;
  /** These stand in for their records, which saves a request for each input that turns out to be unchanged. */
  #trustedHits = new Map<string, RepoRecord>();
  #namesakes = new Map<string, RepoRecord[]>();
  readonly #reads = new Map<string, Promise<RepoRecord>>();

  constructor(
    readonly session: Session,
    readonly inquiries: readonly Inquiry[],
    readonly options: ResolveOptions,
  ) {}

  /** An error that concerns one input is kept with it, and the others go on. */
  each(inquiries: readonly Inquiry[], work: (inquiry: Inquiry) => Promise<void>): Promise<void> {
    return inParallel(inquiries, this.options, (inquiry) =>
      work(inquiry).catch((error) => {
        if (!isAboutInput(error)) throw error;
        inquiry.error = error;
      }),
    );
  }

  /** Searches for every record that any input may mean. It does so only once. */
  async search(): Promise<void> {
    const { session, inquiries, options } = this;
    if (this.hits) return;
    options.onSearch?.();
    const leads = inquiries.flatMap((inquiry) => inquiry.leads);
    const ids = [
      ...inquiries.map(({ intent }) => intent.record),
      ...leads.map(({ id }) => id),
      ...(options.leftBehind ?? []),
    ];
    const byId = ids.flatMap((id) => (id && /^[\w-]+$/.test(id) ? `id:${phrase(id)}` : []));
    const bodies = inquiries.flatMap(({ intent }) => (intent.record === undefined ? namedBody(intent) : []));
    const byIdentity = bodies.filter(({ metadata }) => metadata.title && metadata.creators).map(identityQuery);
    // A run that died while creating its draft left no id, and the index may not show that draft yet.
    const createdAt = leads.flatMap(({ id, bookmark }) => (id === undefined && bookmark ? bookmark.at : []));
    await awaitIndex(session, Math.max(options.writtenAt ?? 0, ...createdAt), options);
    this.hits = await searchAny(session, [...byIdentity, ...byId], options);
    if (inquiries.length > 1) this.#trustedHits = new Map(this.hits.filter(showsAll).map((hit) => [hit.id, hit]));
    const ownHits = this.hits.filter((hit) => isOwnedBy(hit, options.user));
    this.#namesakes = groupBy(ownHits, identityOfRecord);
  }

  read = async (ref: string): Promise<RepoRecord> => {
    const record = this.#trustedHits.get(ref) ?? this.#reads.get(ref) ?? readCurrent(this.session, ref, this.options);
    this.#reads.set(ref, Promise.resolve(record));
    return record;
  };

  /** The concept ids of the records that inputs have claimed so far. */
  claimedConcepts(): Set<string> {
    return new Set(this.inquiries.flatMap(({ found }) => found?.record.parent.id ?? []));
  }

  /** The user's records with this title and these creators, oldest first, apart from those that are `claimed`. */
  namesakes(identity: string, claimed: ReadonlySet<string>): Promise<RepoRecord[]> {
    const hits = (this.#namesakes.get(identity) ?? []).filter(({ parent }) => !claimed.has(parent.id));
    return readHits(hits, this.read);
  }

  claim(inquiry: Inquiry, record: RepoRecord, by: FoundBy): void {
    const bookmark = inquiry.leads.find((lead) => lead.bookmark?.conceptId === record.parent.id)?.bookmark;
    inquiry.found = { record, by, bookmark, isHit: this.#trustedHits.get(record.id) === record };
  }

  /** Gathers the evidence about the record that an input has claimed, and decides on it. */
  async judgeClaim(inquiry: Inquiry, more: Partial<Evidence> = {}): Promise<void> {
    const { found, intent } = inquiry;
    if (!found) return;
    this.decide(inquiry, { ...(await gatherEvidence(this.session, intent, found, this.options)), ...more }, [
      found.record.id,
    ]);
  }

  /** `ids` name the records that the evidence is about. */
  decide(inquiry: Inquiry, evidence: Evidence, ids: readonly string[]): void {
    if (inquiry.error) return;
    const verdict = judge({ ...evidence, wantsOwnRecord: inquiry.wantsOwnRecord });
    if (isDoubt(verdict)) inquiry.error = doubtError(verdict, evidence, ids);
    else if (VERDICTS[verdict] === "pass-over") inquiry.found = undefined;
  }
}

export const isOpen = ({ found, error }: Inquiry) => !found && !error;
