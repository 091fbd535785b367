// How well inputs and records fit each other. A key or a title can mislead where several datasets are deposited
// together, as when a new row shifts the keys of a table, so each pairing is set against the others that are possible.
import { groupBy } from "../../group-by.js";
import { digestsOf } from "../../transfer/verify/digests.js";
import { normalKey } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";
import type { Evidence } from "./judge.js";
import { identityOfRecord, type KnownRecords } from "./records.js";
import type { Inquiry } from "./types.js";

export const filesOf = (record: RepoRecord) => Object.values(record.files.entries ?? {});
const asText = (pairs: Iterable<readonly [string, unknown]>) => JSON.stringify([...pairs].sort());
const sizesOf = (files: readonly { key: string; size?: number | null }[]) =>
  asText(files.map(({ key, size }) => [normalKey(key), size]));

/** Each file's MD5 by its key. A file that is still being uploaded has none. */
export type Checksums = Map<string, string | undefined>;

export function checksumsOf(record: RepoRecord): Checksums {
  const md5Only = (checksum?: string | null) => (checksum?.startsWith("md5:") ? checksum : undefined);
  return new Map(filesOf(record).map(({ key, checksum }) => [normalKey(key), md5Only(checksum)]));
}

export async function localChecksums({ session, options }: KnownRecords, { intent }: Inquiry): Promise<Checksums> {
  const checksums: Checksums = new Map();
  for (const file of intent.files)
    checksums.set(normalKey(file.key), (await digestsOf(session, file, "", options)).md5);
  return checksums;
}

/** Returns a function that notes the records with exactly an input's files. It reads those only if their sizes match. */
export function findSameContent(known: KnownRecords, records: readonly RepoRecord[]) {
  const finished = records.filter((record) => [...checksumsOf(record).values()].every(Boolean));
  const knownSizes = new Set(finished.map((record) => sizesOf(filesOf(record))));
  const byContent = groupBy(finished, (record) => asText(checksumsOf(record)));
  return async (inquiry: Inquiry): Promise<void> => {
    const { files } = inquiry.intent;
    if (files.length === 0 || !knownSizes.has(sizesOf(files))) return;
    inquiry.withSameContent = byContent.get(asText(await localChecksums(known, inquiry))) ?? [];
  };
}

/** Each sign outweighs all the weaker ones together. */
const WEIGHTS = { content: 4, identity: 2, paths: 1 };

type Contest = Pick<Evidence, "fitsAnotherRecord" | "fitsAnotherInput" | "isShared"> & { ids: string[] };

/**
 * Finds the inputs whose record is contested: another input leads to it too, or an input and a record fit each other
 * better than either fits its own partner. `ids` name the input's own record, and then those that it fits better.
 */
export function contestsAmong(inquiries: readonly Inquiry[], records: readonly RepoRecord[]): Map<Inquiry, Contest> {
  const identities = new Map(records.map((record) => [record, identityOfRecord(record)]));
  const byIdentity = groupBy(records, (record) => identities.get(record));
  const claims = groupBy(inquiries, ({ found }) => found?.record.parent.id);
  const claimantsOf = (record: RepoRecord) => claims.get(record.parent.id) ?? [];
  const fit = (inquiry: Inquiry, record: RepoRecord | undefined) => {
    if (!record) return 0;
    const isAmong = (some: readonly RepoRecord[]) => some.some(({ parent }) => parent.id === record.parent.id);
    const content = isAmong(inquiry.withSameContent) ? WEIGHTS.content : 0;
    const identity = identities.get(record) === inquiry.identity ? WEIGHTS.identity : 0;
    return content + identity + (isAmong(inquiry.withSamePaths) ? WEIGHTS.paths : 0);
  };
  const ownFit = (inquiry: Inquiry) => fit(inquiry, inquiry.found?.record);

  const contests = new Map<Inquiry, Contest>();
  const note = (inquiry: Inquiry, record: RepoRecord, sign: Omit<Contest, "ids">) => {
    const earlier = contests.get(inquiry) ?? { ids: [inquiry.found?.record.id ?? record.id] };
    contests.set(inquiry, { ...earlier, ...sign, ids: [...new Set([...earlier.ids, record.id])] });
  };
  for (const inquiry of inquiries) {
    const namesakes = ownFit(inquiry) < WEIGHTS.identity ? (byIdentity.get(inquiry.identity) ?? []) : [];
    for (const record of [...inquiry.withSameContent, ...inquiry.withSamePaths, ...namesakes]) {
      const claimants = claimantsOf(record).filter((other) => other !== inquiry);
      const isOwn = record.parent.id === inquiry.found?.record.parent.id;
      const isFreeToTake = !inquiry.found && claimants.length === 0;
      const isPassedOver = inquiry.wantsOwnRecord && !isOwn && identities.get(record) !== inquiry.identity;
      const partners = isOwn ? claimants : [inquiry, ...claimants];
      if (isFreeToTake || isPassedOver || partners.some((each) => ownFit(each) >= fit(inquiry, record))) continue;
      if (!isOwn) note(inquiry, record, { fitsAnotherRecord: true });
      for (const other of claimants) note(other, record, { fitsAnotherInput: true });
    }
  }
  const givesWay = (inquiry: Inquiry) => inquiry.wantsOwnRecord && contests.get(inquiry)?.fitsAnotherInput;
  for (const inquiry of inquiries) {
    const record = inquiry.found?.record;
    const hasRival = record && claimantsOf(record).some((other) => other !== inquiry && !givesWay(other));
    if (hasRival) note(inquiry, record, { isShared: true });
  }
  return contests;
}
