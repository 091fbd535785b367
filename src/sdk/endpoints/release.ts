import { AuthError, InputError, NotFoundError, StateError } from "../errors.js";
import { enforce } from "../rules/refusal.js";
import {
  featureRefusal,
  isFromRelease12,
  RELEASE_FEATURES,
  type ReleaseFeature,
  type ServerRelease,
} from "../rules/releases.js";
import type { CallOptions, Session } from "../session.js";
import { recallTrait, rememberTrait } from "../state/server-traits.js";
import type { RepoRecord } from "../wire/record.js";

export interface ReleaseOptions extends CallOptions {
  /** Asks the server even if its release is remembered. */
  refresh?: boolean;
}

const RELEASES: readonly ServerRelease[] = [12, 13, 14];

/** Each client's latest question to its server, which calls at the same time share. */
const latestProbes = new WeakMap<Session["state"], { askedAt: number; release: Promise<ServerRelease | undefined> }>();

/** How long an answer counts as fresh. A program that runs for days asks again. */
const FRESH_MS = 3_600_000;

/** The status of the answer to a GET. It throws only if the line or the server fails. */
async function statusOfGet({ http }: Session, url: string, { signal }: CallOptions): Promise<number | undefined> {
  try {
    return (await http.text({ url, signal })).status;
  } catch (error) {
    const isRefusal = [InputError, AuthError, NotFoundError, StateError].some((kind) => error instanceof kind);
    if (isRefusal) return (error as InputError).status;
    throw error;
  }
}

/** No header names the release, but the routes that a server has do. */
async function probeRelease(session: Session, options: CallOptions): Promise<ServerRelease | undefined> {
  // 14 added this route. It takes only POST, so a GET changes nothing and is answered with "method not allowed".
  const deletionRoute = await statusOfGet(session, "/api/records/0/request-deletion", options);
  if (deletionRoute === 405) return 14;
  if (deletionRoute !== 404) return undefined;
  // 13 added the list of vocabularies. An instance that keeps it from this user has it too.
  const vocabulariesRoute = await statusOfGet(session, "/api/vocabularies/", options);
  return vocabulariesRoute === 404 ? 12 : 13;
}

function askServer(session: Session, options: CallOptions): Promise<ServerRelease | undefined> {
  const release = probeRelease(session, options).then(async (found) => {
    if (found !== undefined) await rememberTrait(session, "release", found);
    return found;
  });
  latestProbes.set(session.state, { askedAt: Date.now(), release });
  release.catch(() => latestProbes.delete(session.state));
  return release;
}

/** The release as the server itself has told it to this client. */
async function confirmedRelease(session: Session, options: CallOptions): Promise<ServerRelease | undefined> {
  const latest = latestProbes.get(session.state);
  if (!latest || Date.now() - latest.askedAt > FRESH_MS) return askServer(session, options);
  // The call that asked may have been aborted, which must not fail this one.
  return latest.release.catch(() => askServer(session, options));
}

/** The release, if it is known without a request. */
export async function rememberedRelease(session: Session): Promise<ServerRelease | undefined> {
  const remembered = await recallTrait(session, "release");
  return RELEASES.find((release) => release === remembered);
}

/** The server's release, or `undefined` if its answers fit none. Finding it takes two requests at most. */
export async function serverRelease(
  session: Session,
  { refresh, signal }: ReleaseOptions = {},
): Promise<ServerRelease | undefined> {
  if (refresh) return askServer(session, { signal });
  return (await rememberedRelease(session)) ?? confirmedRelease(session, { signal });
}

/**
 * The release, for a decision that needs at least `needed`. An older one that is only remembered is not trusted,
 * because the server may have been upgraded since.
 */
export async function releaseForDecision(
  session: Session,
  needed: ServerRelease,
  options: CallOptions,
): Promise<ServerRelease | undefined> {
  const remembered = await rememberedRelease(session);
  return remembered !== undefined && remembered >= needed ? remembered : confirmedRelease(session, options);
}

/** Throws `server_too_old` if the server's release lacks this feature. */
export async function requireFeature(session: Session, feature: ReleaseFeature, options: CallOptions): Promise<void> {
  enforce(featureRefusal(feature, await releaseForDecision(session, RELEASE_FEATURES[feature].since, options)));
}

/** Says so if the server leaves shared records out of the user's list. `listed` is the start of that list. */
export async function noteMissingSharedRecords(
  session: Session,
  listed: readonly RepoRecord[],
  options: CallOptions,
): Promise<void> {
  const [first] = listed;
  const isRelease12 = first ? isFromRelease12(first) : (await serverRelease(session, options)) === 12;
  if (!isRelease12) return;
  session.notify({
    code: "shared_records_missing",
    message: "This server runs InvenioRDM 12, which does not list the records that others have shared with you.",
    hint: "You can still open them by their id or address.",
  });
}
