import { applyPatch, differingFields, toBody } from "../metadata/index.js";
import type { CallOptions, Session } from "../session.js";
import { digestsOf } from "../transfer/verify/digests.js";
import { normalKey } from "../wire/file-keys.js";
import type { RepoRecord } from "../wire/record.js";
import { groupBy } from "./group-by.js";
import type { Row } from "./rows.js";

/** Any MD5 asks `digestsOf` for a file's plain MD5. */
const AN_MD5 = `md5:${"0".repeat(32)}`;

/** Each file's checksum by its key. One that is still being uploaded has none. */
type Checksums = Map<string, string | undefined>;

function checksumsOf(record: RepoRecord): Checksums {
  const entries = Object.values(record.files.entries ?? {});
  return new Map(
    entries.map(({ key, checksum }) => [normalKey(key), checksum?.startsWith("md5:") ? checksum : undefined]),
  );
}

async function localChecksums(session: Session, { intent }: Row, options: CallOptions): Promise<Checksums> {
  const checksums: Checksums = new Map();
  for (const file of intent.files)
    checksums.set(normalKey(file.key), (await digestsOf(session, file, AN_MD5, options)).md5);
  return checksums;
}

const fingerprint = (checksums: Checksums) => JSON.stringify([...checksums].sort());

function hasFieldsOf(record: RepoRecord, { intent }: Row): boolean {
  const body = toBody(record);
  return differingFields(applyPatch(body, intent.input.patch), body).length === 0;
}

/** Whether a record holds any of a row's files, under any name. */
export async function sharesFiles(
  session: Session,
  row: Row,
  record: RepoRecord,
  options: CallOptions,
): Promise<boolean> {
  const held = new Set(checksumsOf(record).values());
  return [...(await localChecksums(session, row, options)).values()].some((checksum) => held.has(checksum));
}

/**
 * Pairs rows with records that all have the same title and creators, by their files and their other fields. The
 * surest pairs are made first. Where two records fit equally well, the earlier one in `records` is taken.
 */
export async function pairByContent(
  session: Session,
  rows: readonly Row[],
  records: readonly RepoRecord[],
  options: CallOptions,
): Promise<Map<Row, RepoRecord>> {
  const local = new Map<Row, Checksums>();
  for (const row of rows) local.set(row, await localChecksums(session, row, options));
  const byFiles = groupBy(records, (record) => fingerprint(checksumsOf(record)));
  const drafts = records.filter((record) => !record.is_published);
  const withSameFiles = (files: Checksums) => byFiles.get(fingerprint(files)) ?? [];
  const isPartOf = (files: Checksums, draft: RepoRecord) =>
    [...checksumsOf(draft)].every(([key, checksum]) => files.has(key) && (!checksum || files.get(key) === checksum));

  const pairs = new Map<Row, RepoRecord>();
  const taken = new Set<RepoRecord>();
  const pair = (
    among: (files: Checksums) => readonly RepoRecord[],
    fits: (record: RepoRecord, row: Row, files: Checksums) => boolean,
  ) => {
    for (const [row, files] of local) {
      const record = pairs.has(row)
        ? undefined
        : among(files).find((each) => !taken.has(each) && fits(each, row, files));
      if (!record) continue;
      pairs.set(row, record);
      taken.add(record);
    }
  };
  pair(withSameFiles, hasFieldsOf);
  pair(withSameFiles, (_record, _row, files) => files.size > 0);
  // What is left are drafts whose uploads were interrupted. One with no finished file fits any row, so it comes last.
  const withFinishedFile = drafts.filter((draft) => [...checksumsOf(draft).values()].some(Boolean));
  for (const among of [withFinishedFile, drafts]) {
    pair(
      () => among,
      (draft, row, files) => isPartOf(files, draft) && hasFieldsOf(draft, row),
    );
    pair(
      () => among,
      (draft, _row, files) => files.size > 0 && isPartOf(files, draft),
    );
  }
  return pairs;
}
