import * as z from "zod";
import { method } from "../advice.js";
import { choice, flag, text } from "../arguments.js";
import { ifFound, NotFoundError } from "../errors.js";
import { isAboutInput } from "../in-parallel.js";
import { textToHtml } from "../metadata/values/html.js";
import { ownerOf } from "../rules/record-details.js";
import { enforce } from "../rules/refusal.js";
import { granteeRefusal, groupsRefusal, permissionRefusal, shareRefusal } from "../rules/sharing.js";
import { CallOptions, type Session } from "../session.js";
import { PERMISSIONS, type Permission } from "../wire/permissions.js";
import { Id, link, pageOf, type RepoRecord } from "../wire/record.js";
import { type Group, GroupSchema, type User, UserSchema } from "../wire/schemas.js";
import { allowedRecord } from "./allowed.js";
import { findGroup, findUser, isCalled } from "./people.js";
import type { RecordRef } from "./record-ref.js";

export type Grantee = ({ type: "person" } & User) | ({ type: "group" } & Group);

/** The access that a person or a group has to all versions of a record. `id` is the id of that person or group. */
export type Grant = Grantee & { permission: Permission };

/** A person by user name, e-mail address or id; a group by name or id; or either as a search or a list gave it. */
export type GranteeRef = { person: string | User } | { group: string | Group } | Grantee;

export const GrantOptions = z.object({
  ...CallOptions.shape,
  permission: choice<Permission>(),
  /** Has the server write to each person who is new. It does not write to groups. */
  notify: flag.optional(),
  /** Plain text for that mail. Giving it implies `notify`. */
  message: text.optional(),
  /** The text for that mail as HTML, in place of `message`. */
  messageHtml: text.optional(),
});
export type GrantOptions = z.infer<typeof GrantOptions>;

const ON_THE_WIRE = {
  person: { type: "user", link: "access_users" },
  group: { type: "role", link: "access_groups" },
} as const;

const GrantSchema = z.object({
  permission: z.enum(PERMISSIONS),
  subject: z.object({ id: Id }),
  expanded: z.object({ subject: z.record(z.string(), z.unknown()).nullish() }).optional(),
});

export function isSameGrantee(a: Pick<Grantee, "type" | "id">, b: Pick<Grantee, "type" | "id">): boolean {
  return a.type === b.type && a.id === b.id;
}

/** The name to show for someone, which also names them exactly. */
export function granteeName(grantee: Grantee): string {
  return grantee.type === "person" ? (grantee.username ?? grantee.id) : grantee.name;
}

/** The people and the groups that the record is shared with. Its owner is not among them. */
export async function listGrants(session: Session, ref: RecordRef, options: CallOptions = {}): Promise<Grant[]> {
  const record = await allowedRecord(session, ref, shareRefusal, options);
  const types = session.profile.groups ? (["person", "group"] as const) : (["person"] as const);
  return (await Promise.all(types.map((type) => listGrantsOfType(session, record, type, options)))).flat();
}

/** Gives each of `who` this level, whether or not they had another. One name that is not exact stops them all. */
export function addGrants(
  session: Session,
  ref: RecordRef,
  who: GranteeRef | readonly GranteeRef[],
  options: GrantOptions,
): Promise<Grant[]> {
  return giveGrants(session, ref, [who].flat(), options, { mustExist: false });
}

/** Changes the level of people or groups who have access already. */
export function updateGrants(
  session: Session,
  ref: RecordRef,
  who: GranteeRef | readonly GranteeRef[],
  options: GrantOptions,
): Promise<Grant[]> {
  return giveGrants(session, ref, [who].flat(), options, { mustExist: true });
}

export const RevokeOptions = z.object({
  ...CallOptions.shape,
  /** Passes over those whom the record is not shared with. Without it, naming one of them is an error. */
  ifShared: flag.optional(),
});
export type RevokeOptions = z.infer<typeof RevokeOptions>;

/** Takes access away, and returns what was taken. */
export async function revokeGrants(
  session: Session,
  ref: RecordRef,
  who: GranteeRef | readonly GranteeRef[],
  { ifShared, signal }: RevokeOptions = {},
): Promise<Grant[]> {
  const { record, existing } = await prepareGrantChange(session, ref, [], { signal });
  const grants = new Set<Grant>();
  for (const one of [who].flat()) {
    // Someone who has left may no longer be found by a search, and is then known only to the records shared with them.
    const grantee = await resolveGrantee(session, one, existing, { signal }).catch((error) =>
      ifShared && isAboutInput(error) ? undefined : Promise.reject(error),
    );
    if (!grantee || (ifShared && !existing.some((grant) => isSameGrantee(grant, grantee)))) continue;
    if (grantee.type === "person") enforce(granteeRefusal(record, grantee.id));
    grants.add(existingGrantOf(grantee, existing));
  }
  for (const grant of grants) {
    await ifFound(session.http.text({ method: "DELETE", url: itemUrl(record, grant), repeatable: true, signal }));
  }
  return [...grants];
}

/** Whether `who` is a person or a group, and their name or the entry itself. */
function unwrap(who: GranteeRef): { type: Grantee["type"]; named: string | User | Group } {
  if ("type" in who) return { type: who.type, named: who };
  return "person" in who ? { type: "person", named: who.person } : { type: "group", named: who.group };
}

/** Finds a person or a group. `known` is searched first, because a hidden profile can be found nowhere else. */
export async function resolveGrantee(
  session: Session,
  who: GranteeRef,
  known: readonly Grantee[] = [],
  options: CallOptions = {},
): Promise<Grantee> {
  const { type, named } = unwrap(who);
  if (type === "group") enforce(groupsRefusal(session.profile));
  if (typeof named !== "string") return { ...named, type } as Grantee;
  const found = known.find((grantee) => grantee.type === type && isCalled(grantee, named.trim()));
  if (found) return found;
  return type === "person"
    ? { type, ...(await findUser(session, named, options)) }
    : { type, ...(await findGroup(session, named, options)) };
}

async function prepareGrantChange(session: Session, ref: RecordRef, who: readonly GranteeRef[], options: CallOptions) {
  const record = await allowedRecord(session, ref, shareRefusal, options);
  const existing = await listGrants(session, record, options);
  const owner = ownerOf(record);
  const known: Grantee[] = owner ? [...existing, { type: "person", ...owner }] : existing;
  const grantees: Grantee[] = [];
  for (const one of who) {
    const grantee = await resolveGrantee(session, one, known, options);
    if (grantee.type === "person") enforce(granteeRefusal(record, grantee.id));
    if (!grantees.some((other) => isSameGrantee(other, grantee))) grantees.push(grantee);
  }
  return { record, grantees, existing };
}

async function giveGrants(
  session: Session,
  ref: RecordRef,
  who: readonly GranteeRef[],
  options: GrantOptions,
  { mustExist }: { mustExist: boolean },
): Promise<Grant[]> {
  const { permission, signal } = options;
  enforce(permissionRefusal(permission));
  const { record, grantees, existing } = await prepareGrantChange(session, ref, who, { signal });
  if (mustExist) for (const grantee of grantees) existingGrantOf(grantee, existing);
  const newcomers = grantees.filter((grantee) => !existing.some((grant) => isSameGrantee(grant, grantee)));
  if (newcomers.length > 0) await createGrants(session, record, newcomers, options);
  // A second grant to the same subject is refused, so a level is changed in place.
  for (const grant of existing) {
    if (grant.permission === permission || !grantees.some((grantee) => isSameGrantee(grant, grantee))) continue;
    const request = { method: "PATCH", url: itemUrl(record, grant), json: { permission }, repeatable: true, signal };
    await session.http.text(request);
  }
  return grantees.map((grantee) => ({ ...grantee, permission }));
}

async function createGrants(session: Session, record: RepoRecord, grantees: Grantee[], options: GrantOptions) {
  const { permission, notify, signal } = options;
  const message = options.messageHtml || (options.message ? textToHtml(options.message) : undefined);
  const { http } = session;
  const sendsMail = notify ?? Boolean(message);
  const mail = sendsMail ? { notify: true, message } : {};
  const grants = grantees.map(({ type, id }) => ({
    subject: { type: ON_THE_WIRE[type].type, id },
    permission,
    ...mail,
  }));
  const findGranted = async () => {
    const existing = await listGrants(session, record, { signal });
    return grantees.every((grantee) => existing.some((grant) => isSameGrantee(grant, grantee))) || undefined;
  };
  const request = { method: "POST", url: link(record, "access_grants"), json: { grants }, signal };
  await http.once<unknown>(() => http.text(request), findGranted, signal);
}

async function listGrantsOfType(
  session: Session,
  record: RepoRecord,
  type: Grantee["type"],
  { signal }: CallOptions,
): Promise<Grant[]> {
  const request = { url: link(record, ON_THE_WIRE[type].link), query: { expand: true }, signal };
  const { hits } = await session.http.json(request, pageOf(GrantSchema));
  return hits.hits.map(({ permission, subject, expanded }) => {
    const details = { ...expanded?.subject, id: subject.id };
    return type === "person"
      ? { type, ...UserSchema.parse(details), permission }
      : { type, ...GroupSchema.parse(details), permission };
  });
}

function existingGrantOf(grantee: Grantee, existing: readonly Grant[]): Grant {
  const grant = existing.find((other) => isSameGrantee(other, grantee));
  if (grant) return grant;
  throw new NotFoundError("not_found", `The record is not shared with ${granteeName(grantee)}.`, {
    hint: `${method("grants.list")} shows who has access, and ${method("grants.add")} gives it.`,
  });
}

function itemUrl(record: RepoRecord, { type, id }: Grantee): string {
  return `${link(record, ON_THE_WIRE[type].link)}/${encodeURIComponent(id)}`;
}
