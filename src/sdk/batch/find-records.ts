import { isOwnedBy, oldestFirst } from "../deposit/find.js";
import { locate } from "../endpoints/locate.js";
import { creatorsOf, identityOf, isUnusedDraft } from "../endpoints/own-records.js";
import { NotFoundError, type RepoError, StateError } from "../errors.js";
import { toBody } from "../metadata/index.js";
import { textKey } from "../metadata/values/unicode.js";
import type { CallOptions, Session } from "../session.js";
import { listSome } from "../text.js";
import type { RepoRecord } from "../wire/record.js";
import type { EachRow } from "./each-row.js";
import { groupBy } from "./group-by.js";
import { pairByContent, sharesFiles } from "./pair-by-content.js";
import type { RowMemory } from "./row-memory.js";
import type { Row } from "./rows.js";
import { searchForRows, USUAL_INDEX_LAG_MS } from "./search-rows.js";

/** The record that a row continues. */
export interface Match {
  record: RepoRecord;
  /** Whether the row or an earlier run named it. Otherwise it only has the row's title and creators. */
  isCertain: boolean;
  /** Whether it was read just now. A search hit may be out of date. */
  isFresh: boolean;
}

/** Finds every row's record with a few searches, and gives no record to two rows by a guess. */
export class RecordFinder {
  readonly matches = new Map<Row, Match>();
  /** The rows that may or may not have a record, with what would settle it. */
  readonly doubts = new Map<Row, RepoError>();
  readonly #taken = new Set<string>();
  #hits = new Map<string, RepoRecord>();
  /** The records of rows that have left the table, or whose key has changed. */
  #orphans: RepoRecord[] = [];

  constructor(
    private readonly session: Session,
    private readonly run: { user: string; memory: RowMemory; startedAt: number; eachRow: EachRow },
    private readonly options: CallOptions,
  ) {}

  async find(rows: readonly Row[]): Promise<void> {
    const { memory, startedAt, eachRow } = this.run;
    const named = rows.filter(({ intent }) => intent.record !== undefined);
    const unnamed = rows.filter(({ intent }) => intent.record === undefined);
    const remembered = new Map<Row, string>();
    await eachRow(unnamed, async (row) => {
      const id = await memory.idOf(row.key);
      if (id) remembered.set(row, id);
    });
    const orphanIds = memory.idsBesides(new Set(rows.map(({ key }) => key)));
    const ids = [...named.map(({ intent }) => intent.record ?? ""), ...remembered.values(), ...orphanIds];

    // A run that was killed a moment ago may have made drafts that the index does not show yet.
    const wanted = {
      bodies: unnamed.map(({ body }) => body),
      ids: ids.filter(isPlainId),
      writtenAt: startedAt,
      mostLagMs: USUAL_INDEX_LAG_MS,
    };
    const hits = await searchForRows(this.session, wanted, this.options);
    this.#hits = new Map(hits.map((hit) => [hit.id, hit]));
    this.#orphans = orphanIds.flatMap((id) => this.#hits.get(id) ?? []);

    await eachRow(named, async (row) => this.#take(row, await this.#certain(row.intent.record ?? "")));
    await eachRow([...remembered.keys()], (row) => this.#followMemory(row, remembered.get(row) ?? ""));
    const open = unnamed.filter((row) => this.#isOpen(row));
    const own = hits.filter((hit) => isOwnedBy(hit, this.run.user));
    const byIdentity = groupBy(own, (hit) => identityOf(toBody(hit)));
    const rowsByIdentity = groupBy(unnamed, ({ identity }) => identity);
    const groups = groupBy(open, ({ identity }) => identity);
    await eachRow(
      [...groups.values()].flatMap((group) => group.slice(0, 1)),
      ({ identity }) => {
        return this.#guess(
          groups.get(identity) ?? [],
          byIdentity.get(identity) ?? [],
          rowsByIdentity.get(identity)?.length === 1,
        );
      },
    );
    this.#doubtRetitled(open.filter((row) => this.#isOpen(row)));
  }

  /** What the searches showed that belongs to no row, now or earlier. */
  get strangers(): RepoRecord[] {
    return this.withoutKnown([...this.#hits.values()]);
  }

  withoutKnown(hits: readonly RepoRecord[]): RepoRecord[] {
    const left = new Set(this.#orphans.map(({ parent }) => parent.id));
    return hits.filter(({ parent }) => !this.#taken.has(parent.id) && !left.has(parent.id));
  }

  #isOpen(row: Row): boolean {
    return !this.matches.has(row) && !this.doubts.has(row);
  }

  #take(row: Row, match: Match): void {
    this.matches.set(row, match);
    this.#taken.add(match.record.parent.id);
  }

  #read(ref: string): Promise<RepoRecord> {
    return locate(this.session, ref, ["draft", "published"], this.options);
  }

  /** A published record is taken from the search, which is all that an unchanged row needs. */
  async #certain(ref: string): Promise<Match> {
    const hit = this.#hits.get(ref);
    if (hit && !hit.is_draft) return { record: hit, isCertain: true, isFresh: false };
    return { record: await this.#read(ref), isCertain: true, isFresh: true };
  }

  async #followMemory(row: Row, id: string): Promise<void> {
    let match: Match;
    try {
      match = await this.#certain(id);
    } catch (error) {
      if (!(error instanceof NotFoundError)) throw error;
      if (error.code === "deleted" && !row.source.isNew) this.doubts.set(row, recordDeleted(id));
      else
        this.session.notify({
          code: "draft_gone",
          message: `Row ${row.source.number}: its draft ${id} no longer exists.`,
        });
      return;
    }
    if (!(await this.#isAnotherDataset(row, match.record))) {
      if (!this.#taken.has(match.record.parent.id)) this.#take(row, match);
    } else if (!row.source.isNew) this.doubts.set(row, otherDataset(match.record));
  }

  /** A corrected title leaves the creators and the files alone. More than that is a key that was used again. */
  async #isAnotherDataset(row: Row, record: RepoRecord): Promise<boolean> {
    const { title, creators } = row.body.metadata;
    if (title === undefined || textKey(title) === textKey(record.metadata.title ?? "")) return false;
    if (creators && creatorsOf(row.body) !== creatorsOf(toBody(record))) return true;
    const bothHaveFiles = row.intent.files.length > 0 && Boolean(record.files.count);
    return bothHaveFiles && !(await sharesFiles(this.session, row, record, this.options));
  }

  /** Finds records for rows that have one title and the same creators. `isAlone` says that no other row has them. */
  async #guess(rows: Row[], hits: readonly RepoRecord[], isAlone: boolean): Promise<void> {
    const candidates = await this.#candidates(hits);
    const [row] = rows;
    if (!row || candidates.length === 0) return;
    const inUse = candidates.filter((record) => !isUnusedDraft(record));
    const choices = inUse.length > 0 ? inUse : candidates.slice(0, 1);
    const [only] = choices;
    const isObvious = isAlone && only && choices.length === 1 && !row.source.isNew;
    const pairs = isObvious
      ? new Map([[row, only]])
      : await pairByContent(this.session, rows, candidates, this.options);
    for (const [paired, record] of pairs) {
      // A row with no key is known by its paths, so editing those leaves its record behind under the old ones.
      const isOwnOrphan = paired.source.key === undefined && this.#orphans.some(({ id }) => id === record.id);
      this.#take(paired, { record, isCertain: isOwnOrphan, isFresh: record.is_draft });
    }

    const unpaired = candidates.filter((record) => !this.#taken.has(record.parent.id));
    const unexplained = unpaired.filter((record) => !isUnusedDraft(record));
    for (const each of rows) {
      if (unexplained.length > 0 && !pairs.has(each) && !each.source.isNew)
        this.doubts.set(each, ambiguous(unexplained));
    }
  }

  /** One version of each record that no row has taken: published ones first, and then by age. Drafts are read afresh. */
  async #candidates(hits: readonly RepoRecord[]): Promise<RepoRecord[]> {
    const candidates: RepoRecord[] = [];
    for (const [conceptId, versions] of groupBy(hits, (hit) => hit.parent.id)) {
      const hit = versions.find(({ versions }) => versions.is_latest_draft) ?? versions[0];
      if (!hit || this.#taken.has(conceptId)) continue;
      try {
        const record = hit.is_draft ? await this.#read(hit.id) : hit;
        if (record.is_published || identityOf(toBody(record)) === identityOf(toBody(hit))) candidates.push(record);
      } catch (error) {
        // It was deleted, and the index has not caught up.
        if (!(error instanceof NotFoundError)) throw error;
      }
    }
    return candidates.sort((a, b) => Number(b.is_published) - Number(a.is_published) || oldestFirst(a, b));
  }

  /** A row with neither a key nor files is known only by its title, so a corrected title looks like a new row. */
  #doubtRetitled(rows: readonly Row[]): void {
    const left = this.#orphans.filter((record) => !this.#taken.has(record.parent.id) && !record.files.count);
    const byCreators = groupBy(left, (record) => creatorsOf(toBody(record)));
    for (const row of rows) {
      const { key, paths, isNew } = row.source;
      const [record] =
        key === undefined && paths.length === 0 && !isNew ? (byCreators.get(creatorsOf(row.body)) ?? []) : [];
      if (record) this.doubts.set(row, perhapsRetitled(record));
    }
  }
}

const isPlainId = (ref: string) => /^[\w-]+$/.test(ref);

const SETTLE =
  "In the row's `record` column, put the id of the record that it should change, or `new` for a record of its own.";

function recordDeleted(id: string): RepoError {
  return new StateError("row_record_deleted", `This row went to record ${id}, which has been deleted since.`, {
    hint: SETTLE,
  });
}

function otherDataset({ id, metadata }: RepoRecord): RepoError {
  const message = `This row's key stands for record ${id} ("${metadata.title}"), but the row now has another title, and other creators or files.`;
  return new StateError("row_differs", message, { hint: SETTLE });
}

function perhapsRetitled({ id, metadata }: RepoRecord): RepoError {
  const message = `The row of record ${id} ("${metadata.title}") is gone, and this one has the same creators. It may be that row with a new title.`;
  return new StateError("row_differs", message, { hint: SETTLE });
}

function ambiguous(records: readonly RepoRecord[]): RepoError {
  const ids = listSome(records.map(({ id }) => id));
  return new StateError(
    "row_ambiguous",
    `You have records with this title and these creators, but with other content: ${ids}.`,
    {
      hint: SETTLE,
    },
  );
}
