// Finds records for the inputs that no earlier run leads anywhere: by their title and creators, and by their content.
import { method } from "../../advice.js";
import { groupBy } from "../../group-by.js";
import { toBody } from "../../metadata/body.js";
import { creatorsOf } from "../../metadata/identity.js";
import { isUnusedDraft } from "../../rules/status.js";
import type { Session } from "../../session.js";
import type { RepoRecord } from "../../wire/record.js";
import { namedBody } from "../inspect/intent.js";
import { claim, decide, isOpen } from "./evidence.js";
import { identityOfRecord, type KnownRecords } from "./records.js";
import { pairByContent } from "./twins.js";
import type { Inquiry } from "./types.js";

export async function claimByLikeness(known: KnownRecords, inquiries: readonly Inquiry[], unclaimed: RepoRecord[]) {
  const leftBehind = new Set(known.options.leftBehind);
  // A record counts under the title by which it was found, even while a pending correction gives it another.
  const hitsById = new Map(known.hits?.map((hit) => [hit.id, hit]));
  const byIdentity = groupBy(unclaimed, (record) => identityOfRecord(hitsById.get(record.id) ?? record));
  for (const [identity, twins] of groupBy(inquiries, (inquiry) => inquiry.identity)) {
    const records = byIdentity.get(identity) ?? [];
    const [[first], [only, another]] = [twins.filter(isOpen), chooseAmong(records)];
    if (!first || !only) continue;
    const isObvious = !another && twins.length === 1 && !first.wantsOwnRecord;
    const mayShareTitle = twins.filter((twin) => isOpen(twin) && (twin.hasKey || twin.wantsOwnRecord));
    const pairs = isObvious ? new Map([[only, first]]) : await pairByContent(known, mayShareTitle, records);
    // An input with no key is known by its paths, so editing those leaves its record behind under the old ones.
    for (const [record, twin] of pairs)
      claim(twin, record, !twin.hasKey && leftBehind.has(record.id) ? "moved" : "title");

    const unpaired = records.filter((record) => !pairs.has(record));
    const unexplained = unpaired.filter((record) => !isUnusedDraft(record)).map(({ id }) => id);
    const unsure = unexplained.length > 0 ? twins.filter((twin) => isOpen(twin) && !twin.wantsOwnRecord) : [];
    for (const twin of unsure) decide(twin, { foundBy: "title", hasAlternative: true }, unexplained);
    if (isObvious) noteUnusedDrafts(known.session, unpaired);
  }

  // An input that still seems new may be one that has left the list, under another title and with another key or path.
  const claimed = known.claimedConcepts();
  const left = new Set(unclaimed.filter(({ id, parent }) => leftBehind.has(id) && !claimed.has(parent.id)));
  const withoutFiles = [...left].filter(({ files }) => !files.count);
  const byCreators = groupBy(withoutFiles, (record) => creatorsOf(toBody(record)));
  for (const inquiry of inquiries.filter((each) => isOpen(each) && !each.wantsOwnRecord)) {
    const { intent, hasKey, withSameContent } = inquiry;
    const hasOnlyTitle = !hasKey && intent.files.length === 0;
    const alike = hasOnlyTitle ? byCreators.get(creatorsOf(namedBody(intent))) : withSameContent;
    const record = alike?.find((each) => left.has(each));
    if (record) claim(inquiry, record, "moved");
  }
}

/** The candidates among records with one title, given oldest first. A draft that was never used is the last resort. */
export function chooseAmong(records: readonly RepoRecord[]): RepoRecord[] {
  const used = records.filter((record) => !isUnusedDraft(record));
  return used.length > 0 ? used : records.slice(0, 1);
}

export function noteUnusedDrafts(session: Session, drafts: readonly RepoRecord[]): void {
  for (const { id } of drafts) {
    const message = `Draft ${id} has the same title and creators, but is empty and was never saved. A lost request probably left it behind.`;
    session.notify({
      code: "unused_draft",
      message,
      hint: `Remove it with ${method("drafts.delete", id)}.`,
      params: { id },
    });
  }
}
