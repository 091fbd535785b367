// How well inputs and records fit each other. A key or a title can mislead where several datasets are deposited
// together, as when a new row shifts the keys of a table, so each pairing is set against the others that are possible.
import { isUnusedDraft } from "../../endpoints/own-records.js";
import { groupBy } from "../../group-by.js";
import { applyPatch, differingFields, toBody } from "../../metadata/index.js";
import { digestsOf } from "../../transfer/verify/digests.js";
import { normalKey } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";
import type { Evidence } from "./judge.js";
import type { Resolver } from "./resolver.js";
import { identityOfRecord } from "./search.js";
import type { Inquiry } from "./types.js";

const filesOf = (record: RepoRecord) => Object.values(record.files.entries ?? {});
const asText = (pairs: Iterable<readonly [string, unknown]>) => JSON.stringify([...pairs].sort());
const sizesOf = (files: readonly { key: string; size?: number | null }[]) =>
  asText(files.map(({ key, size }) => [normalKey(key), size]));

/** Each file's MD5 by its key. A file that is still being uploaded has none. */
type Checksums = Map<string, string | undefined>;

function checksumsOf(record: RepoRecord): Checksums {
  const md5Only = (checksum?: string | null) => (checksum?.startsWith("md5:") ? checksum : undefined);
  return new Map(filesOf(record).map(({ key, checksum }) => [normalKey(key), md5Only(checksum)]));
}

async function localChecksums({ session, options }: Resolver, { intent }: Inquiry): Promise<Checksums> {
  const checksums: Checksums = new Map();
  for (const file of intent.files)
    checksums.set(normalKey(file.key), (await digestsOf(session, file, "", options)).md5);
  return checksums;
}

/** Returns a function that finds the records with exactly an input's files. It reads those only if their sizes match. */
export function sameContentAmong(resolver: Resolver, records: readonly RepoRecord[]) {
  const knownSizes = new Set(records.map((record) => sizesOf(filesOf(record))));
  const byContent = groupBy(records, (record) => asText(checksumsOf(record)));
  return async (inquiry: Inquiry): Promise<RepoRecord[]> => {
    const { files } = inquiry.intent;
    if (files.length === 0 || !knownSizes.has(sizesOf(files))) return [];
    return byContent.get(asText(await localChecksums(resolver, inquiry))) ?? [];
  };
}

/** Each sign outweighs all the weaker ones together. */
const WEIGHTS = { content: 4, identity: 2, paths: 1 };

type Contest = Pick<Evidence, "fitsAnotherRecord" | "fitsAnotherInput" | "isShared"> & { record: RepoRecord };

/**
 * Finds the inputs whose record is contested: another input leads to it too, or an input and a record fit each other
 * better than either fits its own partner. `record` is the input's own, or else the one that it fits.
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
  const note = (inquiry: Inquiry, record: RepoRecord, sign: Omit<Contest, "record">) =>
    contests.set(inquiry, { record: inquiry.found?.record ?? record, ...contests.get(inquiry), ...sign });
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

/** Picks among the records that have the title and creators of a single input. Drafts that were never used come last. */
export function chooseAmong(records: readonly RepoRecord[]): RepoRecord[] {
  const used = records.filter((record) => !isUnusedDraft(record));
  return used.length > 0 ? used : records.slice(0, 1);
}

/**
 * Pairs inputs with records that all have the same title and creators, by their files and their other fields. The
 * surest pairs are made first. Where two records fit equally well, a published one is taken, and then the earlier one.
 */
export async function pairByContent(resolver: Resolver, inquiries: readonly Inquiry[], records: readonly RepoRecord[]) {
  const describe = (files: Checksums) => ({ files, content: asText(files) });
  type Local = ReturnType<typeof describe> & { inquiry: Inquiry };
  const locals = new Set<Local>();
  for (const inquiry of inquiries) locals.add({ inquiry, ...describe(await localChecksums(resolver, inquiry)) });
  const publishedFirst = records.toSorted((a, b) => Number(b.is_published) - Number(a.is_published));
  const remotes = publishedFirst.map((record) => ({ record, ...describe(checksumsOf(record)) }));
  type Fits = (local: Local, remote: (typeof remotes)[number]) => boolean;

  const hasAllFiles: Fits = (local, remote) => local.content === remote.content;
  const isInterrupted: Fits = ({ files }, remote) =>
    !remote.record.is_published &&
    [...remote.files].every(([key, md5]) => files.has(key) && (!md5 || files.get(key) === md5));
  // A draft with no finished file fits any input, so it comes last.
  const hasSomeFiles: Fits = (local, remote) =>
    [...remote.files.values()].some(Boolean) && isInterrupted(local, remote);
  const hasSameFields: Fits = ({ inquiry }, { record }) =>
    differingFields(applyPatch(toBody(record), inquiry.intent.input.patch), toBody(record)).length === 0;
  const bringsFiles: Fits = ({ files }) => files.size > 0;

  const pairs = new Map<Inquiry, RepoRecord>();
  for (const filesFit of [hasAllFiles, hasSomeFiles, isInterrupted]) {
    for (const restFits of [hasSameFields, bringsFiles]) {
      for (const local of locals) {
        const index = remotes.findIndex((remote) => filesFit(local, remote) && restFits(local, remote));
        const [remote] = index < 0 ? [] : remotes.splice(index, 1);
        if (!remote) continue;
        pairs.set(local.inquiry, remote.record);
        locals.delete(local);
      }
    }
  }
  return pairs;
}
