import { locate, publishedSide, readSide } from "../../endpoints/locate.js";
import { searchOwn, untilIndexed } from "../../endpoints/own-records.js";
import { findOpenRequest } from "../../endpoints/request-parts.js";
import { listVersions } from "../../endpoints/versions.js";
import { AuthError, ifFound, NotFoundError } from "../../errors.js";
import { isAboutDoiOf, leftOutDoi } from "../../metadata/formats/release.js";
import { canPublishDirectly, communityRefusal } from "../../rules/community.js";
import { isInCommunity } from "../../rules/record-details.js";
import { isSupersededDraft, statusOf } from "../../rules/status.js";
import type { CallOptions, Session } from "../../session.js";
import type { ProgressOptions } from "../../transfer/types.js";
import { filesUnlocked } from "../../transfer/upload/locked-files.js";
import { missingFiles } from "../../transfer/verify/compare.js";
import { phrase, type RepoRecord } from "../../wire/record.js";
import type { Community } from "../../wire/schemas.js";
import { type ComparedFile, compareInput } from "../compare-input.js";
import { type Intent, namedBody } from "../inspect/intent.js";
import { type Applied, type LastSeen, readApplied, seenBy, seenByLastDeposit } from "../memory.js";
import type { Found } from "../resolve/types.js";
import type { FoundBy } from "../types.js";
import type { Lookups } from "./lookups.js";
import type { ShareStep } from "./share-steps.js";
import { isSameVersion, versionOf } from "./version-names.js";

/** A record with the local files set against its own. */
export interface Seen {
  record: RepoRecord;
  files: ComparedFile[];
  /** The files that this machine put into this draft, and that neither the draft nor the input has now. */
  lost?: string[];
}

/** The drafts and published versions of one record that bear on a deposit. */
interface Versions {
  /** The unpublished draft: a first one, or the next version's. */
  draft?: Seen;
  /** Whether it was that draft, and not a published version, that was named or found. */
  draftMeant?: boolean;
  /** The newest published version. */
  latest?: Seen;
  /** The draft of a correction to `latest`. */
  correction?: RepoRecord;
  /** The same draft, if its files have been unlocked. */
  unlocked?: Seen;
  /** An earlier published version that has the input's `version`. */
  sameVersion?: Seen;
  /** All published versions, where the input may speak of one besides the newest. */
  published?: RepoRecord[];
  /** The version that an update names: its draft, or the published record if it has none. */
  named?: Seen;
}

/** The other side of a deposit: what the server holds, and what this machine remembers of it. */
export interface Remote extends Versions {
  foundBy?: FoundBy;
  /** The input's community or, failing that, the one that the draft is about to go to. */
  community?: Community;
  /** Set if publishing does not wait for that community, which is only asked afterwards. */
  communityIsOptional?: boolean;
  /** Whether that community has been asked to include `latest`, and has not decided. */
  inclusionOpen?: boolean;
  /** The input's further communities that neither have the record nor have been asked. */
  communitiesToAsk?: Community[];
  shares: ShareStep[];
  applied?: Applied;
  /** What the input's own file or table has last seen of the record. */
  seen?: LastSeen;
  notes?: string[];
}

export interface SurveyOptions extends ProgressOptions {
  found?: Found;
  lookups: Lookups;
  /** The id of the next version's draft, where an earlier attempt has come across it. */
  nextVersionId?: string;
}

/** Reads all that the plan needs. It sends only GET requests. */
export async function survey(session: Session, intent: Intent, options: SurveyOptions): Promise<Remote> {
  const { found, lookups, signal } = options;
  const applied = found && (await readApplied(session, found.record.parent.id));
  if (intent.input.community) lookups.community(intent.input.community, { signal });
  const isAboutOneVersion = intent.inPlace || (found && (await adoptsOlderVersion(session, intent, found, options)));
  const read = isAboutOneVersion ? readNamedVersion : readVersions;
  const versions = found ? await read(session, intent, found.record, { ...options, lastId: applied?.id }) : {};

  const { share } = intent.input;
  const willBePublished = Boolean(versions.latest || intent.publish);
  const sharing = { willBePublished, linksMade: applied?.links ?? [], signal };
  const [communitiesToAsk, community, shares] = await Promise.all([
    readFurtherCommunities(session, intent, versions.latest?.record, options),
    readCommunity(session, intent, versions, options),
    share ? lookups.shares((versions.latest ?? versions.draft)?.record, share, sharing) : [],
  ]);
  const seenRecords = [versions.draft?.record, versions.correction, versions.latest?.record].filter(
    (record) => record !== undefined,
  );
  // Values that are typed into an update are meant as they are, and so is a file that is new to this record.
  const ownSeen = intent.inPlace && !intent.origin ? undefined : seenBy(applied, intent.origin);
  const seen = ownSeen ?? (intent.inPlace ? undefined : seenByLastDeposit(applied, seenRecords));
  return { ...versions, ...community, communitiesToAsk, shares, foundBy: found?.by, applied, seen };
}

/** An id means the whole chain, except where the user has unlocked that older version's files and asks to change them. */
async function adoptsOlderVersion(session: Session, intent: Intent, { record }: Found, options: CallOptions) {
  const { adopt, newVersion, input } = intent;
  if (!adopt || newVersion || !record.is_published || record.versions.is_latest) return false;
  const namesAnotherVersion = versionOf(input.patch) !== undefined && !isSameVersion(input.patch, record);
  return !namesAnotherVersion && filesUnlocked(session, record, options);
}

async function readCommunity(
  session: Session,
  intent: Intent,
  { draft, latest }: Versions,
  options: SurveyOptions,
): Promise<Partial<Remote>> {
  const { signal, lookups } = options;
  const { input, publish, submit } = intent;
  const leavesFirstTime = (publish || submit) && !latest;
  const chosenBefore = leavesFirstTime ? draft?.record.parent.review?.receiver?.community : undefined;
  const name = input.community === undefined ? chosenBefore : input.community;
  if (!name) return {};
  const found =
    input.foreign?.communityIsOptional && !submit
      ? await readOptionalCommunity(intent, name, options)
      : { community: await lookups.community(name, { signal }) };
  const { community } = found;
  if (!latest || !community || isInCommunity(latest.record, community)) return found;
  return { ...found, inclusionOpen: await hasBeenAsked(session, latest.record, community, options) };
}

async function hasBeenAsked(session: Session, record: RepoRecord, community: Community, { signal }: CallOptions) {
  const request = { type: "community-inclusion", record: record.id, community: community.id };
  return (await findOpenRequest(session, request, { signal })) !== undefined;
}

async function readFurtherCommunities(
  session: Session,
  { input }: Intent,
  latest: RepoRecord | undefined,
  options: SurveyOptions,
) {
  const toAsk: Community[] = [];
  for (const name of new Set(input.furtherCommunities?.filter((each) => each !== input.community))) {
    const community = await options.lookups.community(name, options);
    const isSettled =
      latest && (isInCommunity(latest, community) || (await hasBeenAsked(session, latest, community, options)));
    if (!isSettled) toAsk.push(community);
  }
  return toAsk;
}

/** Zenodo publishes a release whatever its `.zenodo.json` says about communities, and only then asks them. */
async function readOptionalCommunity(
  intent: Intent,
  name: string,
  { lookups, signal }: SurveyOptions,
): Promise<Partial<Remote>> {
  const community = await lookups.community(name, { signal }).catch((error) => {
    if (!(error instanceof NotFoundError || error instanceof AuthError)) throw error;
  });
  const access = namedBody(intent).access ?? { record: "public" };
  const obstacle = community ? communityRefusal(community, { access })?.reason : `There is no community ${name}.`;
  if (obstacle)
    return {
      communityIsOptional: true,
      notes: [`${obstacle} The record ${intent.publish ? "is published" : "goes"} without it.`],
    };
  return {
    community: community ?? undefined,
    communityIsOptional: intent.publish && !canPublishDirectly(community ?? undefined),
  };
}

async function compareWith(
  session: Session,
  intent: Intent,
  record: RepoRecord,
  options: ProgressOptions,
): Promise<Seen> {
  const files = await compareInput(session, intent, record, options);
  return { record, files, lost: record.is_draft ? (await missingFiles(session, record, files, options)).lost : [] };
}

async function readNamedVersion(
  session: Session,
  intent: Intent,
  record: RepoRecord,
  options: SurveyOptions,
): Promise<Versions> {
  const named = await compareWith(session, intent, record, options);
  const published = await publishedSide(session, record, options);
  const latest = published && (published === record ? named : await compareWith(session, intent, published, options));
  return { named, latest, draft: record.is_published ? undefined : named };
}

/** `lastId` is the version that the last deposit worked on. */
async function readVersions(
  session: Session,
  intent: Intent,
  record: RepoRecord,
  options: SurveyOptions & { lastId?: string },
): Promise<Versions> {
  const { signal } = options;
  const see = (side: RepoRecord) => compareWith(session, intent, side, options);
  const versions: Versions = { draftMeant: isOpenDraft(record) };
  if (isOpenDraft(record)) versions.draft = await see(record);
  if (!record.is_published && statusOf(record) !== "new_version_draft") return versions;

  // The concept id leads to the newest version with no search, whose index could be behind.
  const isLatest = record.is_published && record.versions.is_latest;
  const newest = isLatest ? record : await locate(session, record.parent.id, ["draft", "published"], { signal });
  const latest = newest.is_draft ? await readSide(session, newest.id, "published", { signal }) : newest;
  const lacksNextDraft = !versions.draft && latest.versions.is_latest_draft === false;
  const knownIds = [options.nextVersionId, options.lastId].filter((id) => id !== undefined);
  // The local files are hashed while the server answers these.
  const [seenLatest, next, published] = await Promise.all([
    see(latest),
    lacksNextDraft ? findNextVersion(session, latest, knownIds, { signal }) : undefined,
    mayNameEarlierVersion(intent, latest) ? listPublished(session, latest, { signal }) : [],
  ]);
  versions.latest = seenLatest;
  versions.published = published;
  if (next) versions.draft = await see(next);
  if (newest.is_draft) {
    versions.correction = newest;
    if (await filesUnlocked(session, newest, { published: latest, signal })) versions.unlocked = await see(newest);
  }
  const others = isSameVersion(intent.input.patch, latest) ? [] : published;
  const earlier = others.find((version) => isSameVersion(intent.input.patch, version));
  if (earlier) versions.sameVersion = await see(await readSide(session, earlier.id, "published", { signal }));
  return versions;
}

/** Whether this is a first draft, or the draft that the server counts as the next version. */
function isOpenDraft(record: RepoRecord): boolean {
  return !record.is_published && !isSupersededDraft(record);
}

function mayNameEarlierVersion({ input }: Intent, latest: RepoRecord): boolean {
  const hasOtherVersion = versionOf(input.patch) !== undefined && !isSameVersion(input.patch, latest);
  const hasOtherDoi = input.problems.some((problem) => leftOutDoi(problem) && !isAboutDoiOf(problem, latest));
  return latest.versions.index !== 1 && (hasOtherVersion || hasOtherDoi);
}

/**
 * The draft of the next version, which is known to exist. Asking the server for a new version would return it, but
 * would make one if it had just been deleted. If no search shows it, the deposit meets it when it starts the version.
 */
export async function findNextVersion(
  session: Session,
  latest: RepoRecord,
  knownIds: string[],
  { signal }: CallOptions,
) {
  const firstUnpublished = async (ids: string[]) => {
    for (const id of ids.filter((other) => other !== latest.id)) {
      // The index lags: a hit may have been published or deleted since.
      const draft = await ifFound(readSide(session, id, "draft", { signal }));
      if (draft && isOpenDraft(draft)) return draft;
    }
    return undefined;
  };
  const search = async () => {
    const hits = await searchOwn(session, `parent.id:${phrase(latest.parent.id)}`, { signal });
    return firstUnpublished(hits.filter((hit) => !hit.is_published).map(({ id }) => id));
  };
  return (await firstUnpublished(knownIds)) ?? untilIndexed(session, Date.now(), search, { signal });
}

/** The list comes from the index, which is given time to take in the newest version. */
export async function listPublished(
  session: Session,
  latest: RepoRecord,
  { signal }: CallOptions,
): Promise<RepoRecord[]> {
  let versions: RepoRecord[] = [];
  const list = async () => {
    versions = await listVersions(session, latest, { signal });
    return versions.find(({ id }) => id === latest.id);
  };
  await untilIndexed(session, Date.now(), list, { signal });
  return versions;
}
