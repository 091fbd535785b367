import { readSharing, type Sharing } from "../endpoints/access.js";
import { addGrants, type Grantee, granteeName, resolveGrantee, revokeGrants } from "../endpoints/grants.js";
import { createLink, deleteLink, type LinkSummary, sameLinkName, updateLink } from "../endpoints/links.js";
import { InputError } from "../errors.js";
import type { ShareInput } from "../metadata/types.js";
import { enforce, expiryDay, expiryRefusal, linkPermissionRefusal, postponeRefusal } from "../rules/index.js";
import type { CallOptions, Session } from "../session.js";
import type { LinkPermission, Permission } from "../wire/permissions.js";
import type { RepoRecord } from "../wire/record.js";

/** One difference between a record file's `share` and the server. It holds no secret. */
export interface ShareStep {
  /** `leave` and `wait` change nothing: they are there to be shown. */
  action: "add" | "change" | "revoke" | "leave" | "wait";
  subject: "person" | "group" | "link";
  name: string;
  /** The server's id of the person, the group or the existing link. */
  id?: string;
  permission?: Permission;
  /** The level that a `change` replaces. */
  from?: Permission;
  /** A link's expiry, where the step sets it. */
  expires?: string;
  /** Set where the step can be applied only to the published record. */
  afterPublish?: boolean;
  /** Why it is left, or waits. */
  note?: string;
}

export interface SharePlanOptions extends CallOptions {
  willBePublished: boolean;
  /** The names of the links that earlier runs made. One that is gone was revoked, and is not made again. */
  linksMade: readonly string[];
}

type Held = Pick<Sharing, "owner" | "people" | "groups"> & { links: LinkSummary[] };

const NOT_NAMED = "not in the record file";

/** What it takes to make the server agree with `share`. Only reads, and throws on a name that is not exact. */
export async function planShares(
  session: Session,
  record: RepoRecord | undefined,
  share: ShareInput,
  options: SharePlanOptions,
): Promise<ShareStep[]> {
  const { people = {}, groups = {}, links = [] } = share;
  if (Object.keys(people).length + Object.keys(groups).length + links.length === 0) return [];
  const held: Held = record ? await readSharing(session, record, options) : { people: [], groups: [], links: [] };
  return [...(await planGrants(session, held, share, options)), ...planLinks(record, held.links, links, options)];
}

async function planGrants(session: Session, held: Held, share: ShareInput, options: CallOptions): Promise<ShareStep[]> {
  const grants = [...held.people, ...held.groups];
  const known: Grantee[] = held.owner ? [...grants, { type: "person", ...held.owner }] : grants;
  const wanted = [
    ...Object.entries(share.people ?? {}).map(([person, level]) => ({ who: { person }, level })),
    ...Object.entries(share.groups ?? {}).map(([group, level]) => ({ who: { group }, level })),
  ];
  const steps: ShareStep[] = [];
  const named = new Map<string, string>();
  const keyOf = ({ type, id }: Grantee) => `${type} ${id}`;
  const about = (grantee: Grantee) => ({ subject: grantee.type, name: granteeName(grantee), id: grantee.id });
  for (const { who, level } of wanted) {
    const grantee = await resolveGrantee(session, who, known, options);
    const earlier = named.get(keyOf(grantee));
    if (earlier === level) continue;
    if (earlier) throw twice(granteeName(grantee));
    named.set(keyOf(grantee), level);
    const from = grants.find((grant) => keyOf(grant) === keyOf(grantee))?.permission;
    // A team's shared record file may well name whoever runs it.
    if (grantee.type === "person" && (held.owner ? held.owner.id === grantee.id : grantee.you)) {
      steps.push({ action: "leave", ...about(grantee), note: "the owner" });
    } else if (grantee.type === "person" && grantee.you && level !== from) {
      // A manager who lowered their own level could not finish the run.
      steps.push({ action: "leave", ...about(grantee), permission: from, note: "your own access" });
    } else if (level === "none") {
      if (from) steps.push({ action: "revoke", ...about(grantee), permission: from });
    } else if (level !== from) {
      steps.push({ action: from ? "change" : "add", ...about(grantee), permission: level, from });
    }
  }
  for (const grant of grants) {
    if (!named.has(keyOf(grant)))
      steps.push({ action: "leave", ...about(grant), permission: grant.permission, note: NOT_NAMED });
  }
  return steps;
}

function planLinks(
  record: RepoRecord | undefined,
  held: readonly LinkSummary[],
  wanted: NonNullable<ShareInput["links"]>,
  { willBePublished, linksMade }: SharePlanOptions,
): ShareStep[] {
  const steps: ShareStep[] = [];
  const left = (link: Pick<LinkSummary, "name"> & Partial<LinkSummary>, note: string): ShareStep => ({
    action: "leave",
    subject: "link",
    name: link.name || `${link.id}`,
    id: link.id,
    permission: link.permission,
    note,
  });
  /** A view link is made, or a link lowered to view, only once there is a published record. */
  const whenAllowed = (step: ShareStep): ShareStep => {
    const refusal = step.permission && linkPermissionRefusal(record, step.permission);
    if (refusal?.code !== "view_link_on_draft") {
      enforce(refusal);
      return step;
    }
    return willBePublished
      ? { ...step, afterPublish: true }
      : { ...step, action: "wait", note: "until the record is published" };
  };

  for (const [index, { name, permission, expires }] of wanted.entries()) {
    if (wanted.slice(0, index).some((other) => sameLinkName(other.name, name))) throw twice(`the link "${name}"`);
    const existing = held.filter((link) => sameLinkName(link.name, name));
    const badExpiry = expiryRefusal(expires);
    // A day that has passed is an error in a new record's file, and history in an old one's.
    const ranOut = record !== undefined && badExpiry?.code === "date_not_future";
    if (permission === "none") {
      steps.push(
        ...existing.map(
          ({ id, permission }): ShareStep => ({ action: "revoke", subject: "link", name, id, permission }),
        ),
      );
      continue;
    }
    if (!ranOut) enforce(badExpiry);
    if (existing.length === 0) {
      if (ranOut) steps.push(left({ name }, "expired, so not made again"));
      else if (linksMade.some((made) => sameLinkName(made, name)))
        steps.push(left({ name }, "revoked, so not made again"));
      else steps.push(whenAllowed({ action: "add", subject: "link", name, permission, expires }));
    }
    for (const link of existing) {
      if (link.expired) {
        steps.push(left(link, "expired, so not made again"));
        continue;
      }
      const day = expires === undefined ? (link.expires ?? undefined) : expiryDay(expires, new Date(link.created));
      const moved = day !== (link.expires ?? undefined);
      const stuck = moved ? (postponeRefusal(link.expires, day) ?? expiryRefusal(day)) : undefined;
      if (stuck) steps.push(left(link, `its expiry stays: ${stuck.reason}`));
      const change = {
        action: "change",
        subject: "link",
        name,
        id: link.id,
        expires: moved && !stuck ? day : undefined,
      } as const;
      if (permission !== link.permission) steps.push(whenAllowed({ ...change, permission, from: link.permission }));
      else if (change.expires) steps.push(change);
    }
  }
  const unnamed = held.filter((link) => !wanted.some(({ name }) => sameLinkName(link.name, name)));
  return [...steps, ...unnamed.map((link) => left(link, NOT_NAMED))];
}

function twice(what: string): InputError {
  return new InputError("shared_twice", `\`share\` names ${what} twice.`, { hint: "Keep one of the two." });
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

/** A step in words, for a plan. */
export function describeShare({ action, subject, name, permission, from, expires, note }: ShareStep): string {
  const what = subject === "person" ? name : `the ${subject} "${name}"`;
  const terms = [from && permission ? `${from} to ${permission}` : permission, expires && `expires ${expires}`]
    .filter(Boolean)
    .join(", ");
  const verb = {
    add: subject === "link" ? "make" : "share with",
    change: "change",
    revoke: "revoke",
    leave: "leave",
    wait: "hold back",
  }[action];
  return `${verb} ${what}${terms && ` (${terms})`}${note ? `: ${note}` : ""}`;
}
