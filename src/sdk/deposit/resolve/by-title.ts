// Finds records for the inputs that no earlier run leads anywhere: by their title and creators, and by their content.
import { creatorsOf, isUnusedDraft } from "../../endpoints/own-records.js";
import { groupBy } from "../../group-by.js";
import { toBody } from "../../metadata/index.js";
import type { Session } from "../../session.js";
import type { RepoRecord } from "../../wire/record.js";
import { namedBody } from "../inspect/intent.js";
import { chooseAmong, pairByContent, sameContentAmong } from "./fit.js";
import { isOpen, type Resolver } from "./resolver.js";
import { readHits } from "./search.js";
import type { Inquiry } from "./types.js";

export async function findByTitle(resolver: Resolver, inquiries: readonly Inquiry[]): Promise<void> {
  const claimed = resolver.claimedConcepts();
  const leftBehind = new Set(resolver.options.leftBehind);
  const twinsByIdentity = groupBy(inquiries, ({ identity }) => identity);
  const firstOfEach = [...twinsByIdentity.values()].flatMap((twins) => twins.find(isOpen) ?? []);
  await resolver.each(firstOfEach, async (first) => {
    const twins = twinsByIdentity.get(first.identity) ?? [];
    const records = await resolver.namesakes(first.identity, claimed);
    const [only, another] = chooseAmong(records);
    if (!only) return;
    const isObvious = !another && twins.length === 1 && !first.wantsOwnRecord;
    const mayShareTitle = twins.filter((twin) => isOpen(twin) && (twin.hasKey || twin.wantsOwnRecord));
    const pairs = isObvious ? new Map([[first, only]]) : await pairByContent(resolver, mayShareTitle, records);
    const paired = new Set(pairs.values());
    const unpaired = records.filter((record) => !paired.has(record));
    const unexplained = unpaired.filter((record) => !isUnusedDraft(record)).map(({ id }) => id);
    if (isObvious) noteUnusedDrafts(resolver.session, unpaired);

    for (const twin of twins.filter(isOpen)) {
      const record = pairs.get(twin);
      // An input with no key is known by its paths, so editing those leaves its record behind under the old ones.
      if (record) resolver.claim(twin, record, !twin.hasKey && leftBehind.has(record.id) ? "moved" : "title");
      else if (unexplained.length > 0 && !twin.wantsOwnRecord) {
        resolver.decide(twin, { foundBy: "title", hasAlternative: true }, unexplained);
      }
      await resolver.judgeClaim(twin);
    }
  });
}

/** An input that seems new may be one that has left the list, under another title and with another key or path. */
export async function findLeftBehind(resolver: Resolver, inquiries: readonly Inquiry[]): Promise<void> {
  if (inquiries.length === 0) return;
  const claimed = resolver.claimedConcepts();
  const leftBehind = new Set(resolver.options.leftBehind);
  const hits = resolver.hits?.filter(({ id, parent }) => leftBehind.has(id) && !claimed.has(parent.id));
  const records = await readHits(hits ?? [], resolver.read);
  const withSameContent = sameContentAmong(resolver, records);
  const withoutFiles = records.filter(({ files }) => !files.count);
  const byCreators = groupBy(withoutFiles, (record) => creatorsOf(toBody(record)));
  for (const inquiry of inquiries) {
    const { intent, hasKey } = inquiry;
    const hasOnlyTitle = !hasKey && intent.files.length === 0;
    const alike = hasOnlyTitle ? byCreators.get(creatorsOf(namedBody(intent))) : await withSameContent(inquiry);
    const record = alike?.find(({ parent }) => !claimed.has(parent.id));
    if (!record) continue;
    resolver.claim(inquiry, record, "moved");
    await resolver.judgeClaim(inquiry);
    if (!inquiry.error) claimed.add(record.parent.id);
  }
}

export function noteUnusedDrafts(session: Session, drafts: readonly RepoRecord[]): void {
  for (const { id } of drafts) {
    session.notify({
      code: "unused_draft",
      message: `Draft ${id} has the same title and creators, but is empty and was never saved. A lost request probably left it behind.`,
      hint: "Remove it with `drafts.delete`.",
      params: { id },
    });
  }
}
