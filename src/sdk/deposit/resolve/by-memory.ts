// Finds records by what earlier runs have noted: a key, the paths, or the place from which the files were moved.
import { ifFound, NotFoundError } from "../../errors.js";
import { compareFiles } from "../../transfer/index.js";
import type { RepoRecord } from "../../wire/record.js";
import type { Lead } from "../bookmarks.js";
import { hasOtherContent } from "./evidence.js";
import { chooseAmong, contestsAmong, sameContentAmong } from "./fit.js";
import type { Resolver } from "./resolver.js";
import type { Inquiry } from "./types.js";

/** If the draft of a next version was deleted, the concept id still leads to the published ones. */
async function recordOf({ read }: Resolver, id: string, { bookmark }: Lead): Promise<RepoRecord | "gone" | "deleted"> {
  try {
    return (await ifFound(read(id))) ?? (await ifFound(read(bookmark?.conceptId ?? id))) ?? "gone";
  } catch (error) {
    if (error instanceof NotFoundError) return "deleted";
    throw error;
  }
}

/** Claims the record of the first lead that still has one. A record that is `named` by another input is that input's. */
export async function followLeads(resolver: Resolver, inquiry: Inquiry, named: ReadonlySet<string>): Promise<void> {
  const { session, options } = resolver;
  let goneId: string | undefined;
  for (const lead of inquiry.leads) {
    const { by, id } = lead;
    if (id === undefined || inquiry.error) continue;
    const record = await recordOf(resolver, id, lead);
    if (record === "gone") goneId = id;
    if (record === "deleted" && !inquiry.found) resolver.decide(inquiry, { foundBy: by, isDeleted: true }, [id]);
    if (typeof record === "string" || named.has(record.parent.id)) continue;
    const files = lead.needsSameContent ? await compareFiles(session, inquiry.intent.files, record, options) : [];
    if (files.some(hasOtherContent)) continue;

    const { found } = inquiry;
    if (by === "paths" || by === "moved") inquiry.withSamePaths.push(record);
    if (!found) resolver.claim(inquiry, record, by);
    const keyHasTwoRecords = by === "key" && found?.by === "key" && found.record.parent.id !== record.parent.id;
    if (keyHasTwoRecords) resolver.decide(inquiry, { foundBy: by, hasAlternative: true }, [found.record.id, record.id]);
  }
  if (goneId && !inquiry.found) {
    session.notify({ code: "draft_gone", message: `Draft ${goneId} of the last run no longer exists.` });
  }
}

/** Judges the claims that the leads have made, each by itself and against those of the other inputs. */
export async function judgeLeads(resolver: Resolver, inquiries: readonly Inquiry[]): Promise<void> {
  const records = new Set(inquiries.flatMap(({ found, withSamePaths }) => [found?.record ?? [], withSamePaths].flat()));
  const canBeContested = records.size > 1 || (records.size > 0 && inquiries.length > 1);
  if (canBeContested) {
    const claimed = resolver.claimedConcepts();
    const onePerIdentity = new Map(inquiries.map((inquiry) => [inquiry.identity, inquiry]));
    await resolver.each([...onePerIdentity.values()], async ({ identity }) => {
      for (const record of chooseAmong(await resolver.namesakes(identity, claimed))) records.add(record);
    });
    const withSameContent = sameContentAmong(resolver, [...records]);
    await resolver.each(inquiries, async (inquiry) => {
      inquiry.withSameContent = await withSameContent(inquiry);
    });
  }
  const contests = contestsAmong(inquiries, [...records]);
  await resolver.each(inquiries, async (inquiry) => {
    const { record, ...contest } = contests.get(inquiry) ?? {};
    if (inquiry.found) await resolver.judgeClaim(inquiry, contest);
    else if (record) resolver.decide(inquiry, { foundBy: "title", ...contest }, [record.id]);
  });
}
