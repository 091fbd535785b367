// A record file says more than a draft's fields: its community, its DOI and whom it is shared with.
import { getCommunity } from "../endpoints/communities.js";
import { reserveDoi } from "../endpoints/dois.js";
import { readSide } from "../endpoints/locate.js";
import { removeReview, setReview } from "../endpoints/reviews.js";
import type { RecordInput } from "../metadata/index.js";
import { communityRefusal, enforce, removeReviewRefusal, setReviewRefusal } from "../rules/index.js";
import { communityOf } from "../rules/record-details.js";
import type { CallOptions, Session } from "../session.js";
import type { RepoRecord } from "../wire/record.js";
import type { Community } from "../wire/schemas.js";
import { readApplied, rememberFields } from "./memory.js";
import { applyShare, describeShare, planShares, type ShareStep } from "./shares.js";

export interface Extras {
  /** The community to choose, or `null` to take the chosen one off. */
  community?: Community | null;
  reserveDoi: boolean;
  shares: ShareStep[];
}

/** Checks the input's `community`, `doi` and `share`, and returns what they would change. It writes nothing. */
export async function planExtras(
  session: Session,
  record: RepoRecord | undefined,
  input: RecordInput,
  { signal }: CallOptions,
): Promise<Extras> {
  if (record?.is_published || record?.status === "new_version_draft") {
    // On a published record these would take effect at once, while an update promises to change only a draft.
    const unused = (["community", "share", "doi"] as const).filter((key) => input[key] !== undefined);
    const message = `Once a record is published, only a deposit applies ${unused.join(" and ")}.`;
    if (unused.length > 0) session.notify({ code: "unused", message });
    return { reserveDoi: false, shares: [] };
  }
  const linksMade = (record && (await readApplied(session, record.parent.id))?.links) ?? [];
  const [community, shares] = await Promise.all([
    planCommunity(session, record, input, { signal }),
    input.share ? planShares(session, record, input.share, { willBePublished: false, linksMade, signal }) : [],
  ]);
  return { community, reserveDoi: input.doi === "managed", shares };
}

async function planCommunity(
  session: Session,
  draft: RepoRecord | undefined,
  input: RecordInput,
  options: CallOptions,
) {
  const chosen = draft && communityOf(draft);
  if (input.community === null && draft && chosen) {
    enforce(removeReviewRefusal(draft));
    return null;
  }
  if (!input.community) return undefined;
  const community = await getCommunity(session, input.community, options);
  if (community.id === chosen?.id) return undefined;
  enforce(communityRefusal(community) ?? (draft && setReviewRefusal(draft)));
  return community;
}

/** Applies what `planExtras` returned, and returns the draft as it then is. */
export async function applyExtras(session: Session, saved: RepoRecord, extras: Extras, options: CallOptions) {
  let draft = saved;
  if (extras.reserveDoi) draft = await reserveDoi(session, draft, options);
  if (extras.community) draft = (await setReview(session, draft, extras.community, options)).record;
  if (extras.community === null) draft = (await removeReview(session, draft, options)).record;
  for (const share of extras.shares) {
    if (share.action === "wait") session.notify({ code: "share_waits", message: `Sharing: ${describeShare(share)}.` });
    await applyShare(session, draft, share, options);
    if (share.subject !== "link" || share.action !== "add") continue;
    const { links = [] } = (await readApplied(session, draft.parent.id)) ?? {};
    await rememberFields(session, draft, { links: [...links, share.name] });
  }
  return extras.shares.length > 0 ? readSide(session, draft.id, "draft", options) : draft;
}
