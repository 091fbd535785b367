// The resolve step says which record each input means, and why. A deposit is a list of one. Each input claims a record:
// the one that it names, else the one that earlier runs lead to, else one that resembles it. Then every claim is judged.

import { ifFound, NotFoundError } from "../../errors.js";
import { inParallel, isAboutInput } from "../../in-parallel.js";
import { identityOf } from "../../metadata/identity.js";
import type { Session } from "../../session.js";
import { compareFiles } from "../../transfer/verify/compare.js";
import type { RepoRecord } from "../../wire/record.js";
import { type Lead, leadFromBookmarks } from "../bookmarks.js";
import { namedBody } from "../inspect/intent.js";
import { claim, decide, gatherEvidence, hasOtherContent, isOpen } from "./evidence.js";
import { contestsAmong, findSameContent } from "./fit.js";
import { claimByLikeness } from "./likeness.js";
import { KnownRecords } from "./records.js";
import type { Input, Inquiry, ResolveOptions } from "./types.js";

/** Returns each input with its record or its error, in the same order, and the hits of the search if there was one. */
export async function resolve<Given extends Input>(session: Session, given: readonly Given[], options: ResolveOptions) {
  const inputs = given.map((input): Given & Inquiry => {
    const identity = identityOf(namedBody(input.intent));
    return { ...input, leads: [...(input.leads ?? [])], identity, withSamePaths: [], withSameContent: [] };
  });
  const sought = inputs.filter(({ found, intent }) => !found && !intent.new && !intent.inPlace);
  const unnamed = sought.filter(({ intent }) => intent.record === undefined);
  const known = new KnownRecords(session, sought, options);
  // An error that concerns one input is kept with it, and the others go on.
  const each = (some: readonly Inquiry[], work: (inquiry: Inquiry) => Promise<void>) =>
    inParallel(some, options, (inquiry) =>
      work(inquiry).catch((error) => {
        if (!isAboutInput(error)) throw error;
        inquiry.error = error;
      }),
    );

  await each(unnamed, async ({ intent, leads, wantsOwnRecord }) => {
    const lead = options.user && !wantsOwnRecord && (await leadFromBookmarks(session, options.user, intent));
    if (lead) leads.push(lead);
  });
  // For several inputs, one search costs less than a request for each. A single input may need no search at all.
  if (sought.length > 1) await known.search();
  await each(sought, async (inquiry) => {
    const { record } = inquiry.intent;
    if (record !== undefined) claim(inquiry, await known.read(record), "name");
  });
  const named = known.claimedConcepts();
  await each(unnamed, (inquiry) => followLeads(known, inquiry, named));
  if (unnamed.some((inquiry) => isOpen(inquiry) || inquiry.wantsOwnRecord)) await known.search();

  const unclaimed = await known.unclaimed();
  const led = unnamed.flatMap(({ found, withSamePaths }) => [found?.record ?? [], withSamePaths].flat());
  const records = [...new Set([...led, ...unclaimed])];
  await each(unnamed, findSameContent(known, records));
  await claimByLikeness(known, unnamed, unclaimed);
  const contests = contestsAmong(unnamed, records);
  await each(sought, async (inquiry) => {
    const { found, intent } = inquiry;
    const { ids, ...contest } = contests.get(inquiry) ?? { ids: found && [found.record.id] };
    const evidence = found ? await gatherEvidence(session, intent, found, options) : { foundBy: "title" as const };
    if (found) found.isHit = known.isHit(found.record);
    if (ids) decide(inquiry, { ...evidence, ...contest }, ids);
  });
  return { inputs, hits: known.hits ?? [] };
}

/** Claims the record of the first lead that still has one. A record that is `named` by another input is that input's. */
async function followLeads(known: KnownRecords, inquiry: Inquiry, named: ReadonlySet<string>): Promise<void> {
  const { session, options } = known;
  let goneId: string | undefined;
  for (const lead of inquiry.leads) {
    const { by, id } = lead;
    if (id === undefined || inquiry.error) continue;
    const record = await recordOf(known, id, lead);
    if (record === "gone") goneId = id;
    if (record === "deleted" && !inquiry.found) decide(inquiry, { foundBy: by, isDeleted: true }, [id]);
    if (typeof record === "string" || named.has(record.parent.id)) continue;
    const files = lead.needsSameContent ? await compareFiles(session, inquiry.intent.files, record, options) : [];
    if (files.some(hasOtherContent)) continue;

    const { found } = inquiry;
    if (by === "paths" || by === "moved") inquiry.withSamePaths.push(record);
    if (!found) claim(inquiry, record, by);
    const keyHasTwoRecords = by === "key" && found?.by === "key" && found.record.parent.id !== record.parent.id;
    if (keyHasTwoRecords) decide(inquiry, { foundBy: by, hasAlternative: true }, [found.record.id, record.id]);
  }
  const message = `Draft ${goneId} of the last run no longer exists.`;
  if (goneId && !inquiry.found) session.notify({ code: "draft_gone", message });
}

/** If the draft of a next version was deleted, the concept id still leads to the published ones. */
async function recordOf(known: KnownRecords, id: string, lead: Lead): Promise<RepoRecord | "gone" | "deleted"> {
  try {
    return (await ifFound(known.read(id))) ?? (await ifFound(known.read(lead.bookmark?.conceptId ?? id))) ?? "gone";
  } catch (error) {
    if (error instanceof NotFoundError) return "deleted";
    throw error;
  }
}
