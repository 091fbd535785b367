import { readSharing, type Sharing } from "../../endpoints/access.js";
import {
  addGrants,
  type Grantee,
  granteeName,
  isSameGrantee,
  resolveGrantee,
  revokeGrants,
} from "../../endpoints/grants.js";
import { createLink, deleteLink, updateLink } from "../../endpoints/links.js";
import type { ShareInput } from "../../metadata/types.js";
import type { CallOptions, Session } from "../../session.js";
import type { LinkPermission, Permission } from "../../wire/permissions.js";
import type { RepoRecord } from "../../wire/record.js";
import type { User } from "../../wire/schemas.js";
import { type LinkPlanContext, planLinks } from "./share-links.js";
import { NOT_IN_RECORD_FILE, namedTwiceError, type ShareStep } from "./share-steps.js";

export interface SharePlanOptions extends Omit<LinkPlanContext, "record">, CallOptions {}

type CurrentSharing = Pick<Sharing, "owner" | "people" | "groups" | "links">;

interface WantedGrant {
  grantee: Grantee;
  level: Permission | "none";
}

const NOT_SHARED: CurrentSharing = { people: [], groups: [], links: [] };

/** The steps that make the server agree with `share`. It only reads, and throws on a name that is not exact. */
export async function planShares(
  session: Session,
  record: RepoRecord | undefined,
  share: ShareInput,
  options: SharePlanOptions,
): Promise<ShareStep[]> {
  const { people = {}, groups = {}, links = [] } = share;
  if (Object.keys(people).length + Object.keys(groups).length + links.length === 0) return [];
  const current = record ? await readSharing(session, record, options) : NOT_SHARED;
  const wantedGrants = await findWantedGrants(session, share, current, options);
  return [...planGrants(wantedGrants, current), ...planLinks(links, current.links, { ...options, record })];
}

/** Looks up each person and group of the record file. One that is named twice must have the same level both times. */
async function findWantedGrants(
  session: Session,
  { people = {}, groups = {} }: ShareInput,
  current: CurrentSharing,
  options: CallOptions,
): Promise<WantedGrant[]> {
  const known: Grantee[] = [...current.people, ...current.groups];
  if (current.owner) known.push({ type: "person", ...current.owner });
  const named = [
    ...Object.entries(people).map(([person, level]) => ({ who: { person }, level })),
    ...Object.entries(groups).map(([group, level]) => ({ who: { group }, level })),
  ];
  const wanted: WantedGrant[] = [];
  for (const { who, level } of named) {
    const grantee = await resolveGrantee(session, who, known, options);
    const earlier = wanted.find((other) => isSameGrantee(other.grantee, grantee));
    if (!earlier) wanted.push({ grantee, level });
    else if (earlier.level !== level) throw namedTwiceError(granteeName(grantee));
  }
  return wanted;
}

function stepAbout(grantee: Grantee, step: Omit<ShareStep, "subject" | "name" | "id">): ShareStep {
  const { action, ...details } = step;
  return { action, subject: grantee.type, name: granteeName(grantee), id: grantee.id, ...details };
}

/** The step for one person or group, if any is needed. `from` is the level that they have now. */
function planGrant(
  { grantee, level }: WantedGrant,
  from: Permission | undefined,
  owner: User | undefined,
): ShareStep | undefined {
  if (grantee.type === "person") {
    // A team's record file may well name whoever runs it, and that user will own a new record.
    const isOwner = owner ? owner.id === grantee.id : grantee.you;
    if (isOwner) return stepAbout(grantee, { action: "leave", note: "the owner" });
    // A manager who lowered their own level could not finish the run.
    if (grantee.you && level !== from) {
      return stepAbout(grantee, { action: "leave", permission: from, note: "your own access" });
    }
  }
  if (level === "none") return from && stepAbout(grantee, { action: "revoke", permission: from });
  if (level === from) return undefined;
  return stepAbout(grantee, { action: from ? "change" : "add", permission: level, from });
}

function planGrants(wanted: readonly WantedGrant[], { people, groups, owner }: CurrentSharing): ShareStep[] {
  const grants = [...people, ...groups];
  const steps = wanted.flatMap((one) => {
    const from = grants.find((grant) => isSameGrantee(grant, one.grantee))?.permission;
    return planGrant(one, from, owner) ?? [];
  });
  const unnamed = grants.filter((grant) => !wanted.some(({ grantee }) => isSameGrantee(grant, grantee)));
  const left = unnamed.map((grant) =>
    stepAbout(grant, { action: "leave", permission: grant.permission, note: NOT_IN_RECORD_FILE }),
  );
  return [...steps, ...left];
}

/** Carries out one step of `planShares`. */
export async function applyShare(
  session: Session,
  record: RepoRecord,
  step: ShareStep,
  { signal }: CallOptions = {},
): Promise<void> {
  const { action, subject, name, id = name, permission, expires } = step;
  if (action === "leave" || action === "wait") return;
  if (subject === "link") {
    const change = { permission: permission as LinkPermission, expires, signal };
    if (action === "add") await createLink(session, record, { ...change, name });
    else if (action === "change") await updateLink(session, record, id, change);
    else await deleteLink(session, record, id, { signal });
    return;
  }
  const who: Grantee =
    subject === "person" ? { type: subject, id, name, username: name, you: false } : { type: subject, id, name };
  if (action === "revoke") await revokeGrants(session, record, who, { signal });
  else if (permission) await addGrants(session, record, who, { permission, signal });
}
