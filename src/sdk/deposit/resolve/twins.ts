// Tells inputs and records apart that all have the same title and creators, by their files and their other fields.
import { applyPatch, toBody } from "../../metadata/body.js";
import { differingFields } from "../../metadata/compare.js";
import { normalKey } from "../../wire/file-keys.js";
import type { RepoRecord } from "../../wire/record.js";
import { type Checksums, checksumsOf, filesOf, localChecksums } from "./fit.js";
import type { KnownRecords } from "./records.js";
import type { Inquiry } from "./types.js";

type Fits = (inquiry: Inquiry, record: RepoRecord) => boolean;

const hasAllFiles: Fits = (inquiry, record) =>
  inquiry.withSameContent.includes(record) || (inquiry.intent.files.length === 0 && !record.files.count);

const hasSameFields: Fits = ({ intent }, record) =>
  differingFields(applyPatch(toBody(record), intent.input.patch), toBody(record)).length === 0;

const bringsFiles: Fits = ({ intent }) => intent.files.length > 0;

const hasSameNamesAndSizes: Fits = ({ intent }, record) => {
  const sizes = new Map(intent.files.map(({ key, size }) => [normalKey(key), size]));
  return filesOf(record).every(({ key, size, checksum }) =>
    checksum ? sizes.get(normalKey(key)) === size : sizes.has(normalKey(key)),
  );
};

/** The surest pairs are made first. Where two records fit equally well, a published one is taken, then the earlier. */
export async function pairByContent(
  known: KnownRecords,
  inquiries: readonly Inquiry[],
  records: readonly RepoRecord[],
) {
  const open = new Map<Inquiry, Checksums>();
  for (const inquiry of inquiries) open.set(inquiry, await localChecksums(known, inquiry));
  const publishedFirst = records.toSorted((a, b) => Number(b.is_published) - Number(a.is_published));
  const held = new Map(publishedFirst.map((record) => [record, [...checksumsOf(record)]]));

  const pairs = new Map<RepoRecord, Inquiry>();
  const pair = (inquiry: Inquiry, record: RepoRecord) => {
    pairs.set(record, inquiry);
    open.delete(inquiry);
  };
  const pairWithFirst = (filesFit: Fits) => {
    for (const restFits of [hasSameFields, bringsFiles]) {
      for (const inquiry of open.keys()) {
        const record = publishedFirst.find(
          (each) => !pairs.has(each) && filesFit(inquiry, each) && restFits(inquiry, each),
        );
        if (record) pair(inquiry, record);
      }
    }
  };
  /** Pairs an input with a record only where neither of them fits anything else. */
  const pairWithOnlyChoice = (fits: Fits) => {
    for (const inquiry of open.keys()) {
      const [record, another] = publishedFirst.filter((each) => !pairs.has(each) && fits(inquiry, each));
      if (!record || another) continue;
      const hasRival = [...open.keys()].some((other) => other !== inquiry && fits(other, record));
      if (!hasRival) pair(inquiry, record);
    }
  };

  const sharesFile: Fits = (inquiry, record) =>
    Boolean(held.get(record)?.some(([key, md5]) => md5 && open.get(inquiry)?.get(key) === md5));
  const holdsNoOtherFile: Fits = (inquiry, record) =>
    Boolean(
      held
        .get(record)
        ?.every(([key, md5]) => (md5 ? open.get(inquiry)?.get(key) === md5 : open.get(inquiry)?.has(key))),
    );
  const isInterrupted: Fits = (inquiry, record) => !record.is_published && holdsNoOtherFile(inquiry, record);
  // Damage on the way shows only once a file is stored, and the run may have died before it could replace that file.
  const mayBeDamaged: Fits = (inquiry, record) => {
    const belongsToRemovedInput = known.options.leftBehind?.includes(record.id);
    if (record.is_published || belongsToRemovedInput || inquiry.wantsOwnRecord) return false;
    return bringsFiles(inquiry, record) && hasSameNamesAndSizes(inquiry, record);
  };

  pairWithFirst(hasAllFiles);
  pairWithFirst((inquiry, record) => isInterrupted(inquiry, record) && sharesFile(inquiry, record));
  pairWithOnlyChoice((inquiry, record) => mayBeDamaged(inquiry, record) && sharesFile(inquiry, record));
  // These two come last, because no checksum speaks for them. The draft has no finished file, or only damaged ones.
  pairWithFirst(isInterrupted);
  pairWithOnlyChoice(mayBeDamaged);
  return pairs;
}
