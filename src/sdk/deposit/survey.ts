import { getCommunity } from "../endpoints/communities.js";
import { locate, readSide } from "../endpoints/locate.js";
import { searchOwn, untilIndexed } from "../endpoints/own-records.js";
import { findOpenRequest } from "../endpoints/request-parts.js";
import { listVersions } from "../endpoints/versions.js";
import { ifFound } from "../errors.js";
import { statusOf } from "../rules/index.js";
import { isInCommunity } from "../rules/record-details.js";
import type { Session } from "../session.js";
import { compareFiles, type FileComparison } from "../transfer/index.js";
import { phrase, type RepoRecord } from "../wire/record.js";
import type { Community } from "../wire/schemas.js";
import { versionOf } from "./fields.js";
import type { Found } from "./find.js";
import type { Intent } from "./intent.js";
import { type Applied, type Bookmark, readApplied } from "./memory.js";
import { startVersion } from "./new-version.js";
import { planShares, type ShareStep } from "./shares.js";
import type { DepositOptions } from "./types.js";

/** A record with the local files set against its own. */
export interface Seen {
  record: RepoRecord;
  files: FileComparison[];
}

/** The other side of a deposit: what the server holds, and what this machine remembers of it. */
export interface Remote {
  foundBy?: Found["by"];
  /** The unpublished draft: a first one, or the next version's. */
  draft?: Seen;
  /** Whether it was that draft, and not a published version, that was named or found. */
  draftMeant?: boolean;
  /** The newest published version. */
  latest?: Seen;
  /** The draft of a correction to `latest`. */
  correction?: RepoRecord;
  /** An earlier published version that has the input's `version`. */
  sameVersion?: Seen;
  /** The input's community; failing that, the one that the draft is about to go to. */
  community?: Community;
  /** Whether that community has been asked to include `latest`, and has not decided. */
  inclusionOpen?: boolean;
  shares: ShareStep[];
  bookmark?: Bookmark;
  applied?: Applied;
}

type Options = Pick<DepositOptions, "signal" | "onProgress" | "dryRun">;

/** Reads all that the plan needs. It changes nothing on the server. */
export async function survey(
  session: Session,
  intent: Intent,
  found: Found | undefined,
  options: Options,
): Promise<Remote> {
  const { signal } = options;
  const chain = found ? await readChain(session, intent, found, options) : {};
  const applied = found && (await readApplied(session, found.record.parent.id));
  const { community: named, share } = intent.input;
  const leaving = (intent.publish || intent.submit) && !chain.latest;
  const slug = named === undefined && leaving ? chain.draft?.record.parent.review?.receiver?.community : named;
  const sharing = { willBePublished: Boolean(chain.latest || intent.publish), linksMade: applied?.links ?? [], signal };
  const community = slug ? await getCommunity(session, slug, { signal }) : undefined;
  return {
    ...chain,
    foundBy: found?.by,
    bookmark: found?.bookmark,
    applied,
    community,
    inclusionOpen: await isInclusionOpen(session, chain.latest?.record, community, options),
    shares: share ? await planShares(session, (chain.latest ?? chain.draft)?.record, share, sharing) : [],
  };
}

async function isInclusionOpen(
  session: Session,
  record: RepoRecord | undefined,
  community: Community | undefined,
  { signal }: Options,
) {
  if (!record || !community || isInCommunity(record, community)) return false;
  const wanted = { type: "community-inclusion", record: record.id, community: community.id };
  return (await findOpenRequest(session, wanted, { signal })) !== undefined;
}

async function readChain(session: Session, intent: Intent, { record }: Found, options: Options) {
  const { signal, onProgress } = options;
  const see = async (side: RepoRecord): Promise<Seen> => ({
    record: side,
    files: await compareFiles(session, intent.files, side, { signal, onProgress }),
  });
  const chain: Partial<Remote> = { draftMeant: !record.is_published };
  if (!record.is_published) chain.draft = await see(record);
  if (!record.is_published && statusOf(record) !== "new_version_draft") return chain;

  // The concept id leads to the newest version with no search, whose index could be behind.
  const isLatest = record.is_published && record.versions.is_latest;
  const newest = isLatest ? record : await locate(session, record.parent.id, ["draft", "published"], { signal });
  if (newest.is_draft) chain.correction = newest;
  const latest = newest.is_draft ? await readSide(session, newest.id, "published", { signal }) : newest;
  chain.latest = await see(latest);
  if (!chain.draft && latest.versions.is_latest_draft === false) {
    const next = await findNextVersion(session, latest, options);
    chain.draft = next && (await see(next));
  }
  const version = versionOf(intent.input.patch);
  if (version !== undefined && version !== versionOf(latest)) {
    const earlier = await findVersion(session, latest, version, options);
    chain.sameVersion = earlier && (await see(await readSide(session, earlier.id, "published", { signal })));
  }
  return chain;
}

/** The draft of the next version, which is known to exist. */
async function findNextVersion(session: Session, latest: RepoRecord, { signal, dryRun }: Options) {
  const read = ({ id }: RepoRecord) => ifFound(readSide(session, id, "draft", { signal }));
  // Asking for a new version returns the one that is open, whoever made it; but a dry run sends no POST.
  if (!dryRun) return read(await startVersion(session, latest, { importFiles: false, signal }));
  const search = async () => {
    for (const hit of await searchOwn(session, `parent.id:${phrase(latest.parent.id)}`, { signal })) {
      // The index lags: a hit may have been published or deleted since.
      const draft = hit.is_published ? undefined : await read(hit);
      if (draft && !draft.is_published) return draft;
    }
    return undefined;
  };
  return untilIndexed(Date.now(), search, { signal });
}

/** An earlier version by its label. The list comes from the index, which is given time to take in the newest. */
async function findVersion(session: Session, latest: RepoRecord, version: string, { signal }: Options) {
  if (latest.versions.index === 1) return undefined;
  let versions: RepoRecord[] = [];
  const list = async () => {
    versions = await listVersions(session, latest, { signal });
    return versions.find(({ id }) => id === latest.id);
  };
  await untilIndexed(Date.now(), list, { signal });
  return versions.find((hit) => versionOf(hit) === version);
}
