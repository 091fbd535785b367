import * as z from "zod";
import { choice, text } from "../arguments.js";
import { InputError, ifFound, NotFoundError } from "../errors.js";
import { dayAfter } from "../rules/days.js";
import { landingUrl, previewUrl, recordUrl } from "../rules/record-details.js";
import { enforce } from "../rules/refusal.js";
import { expiryDay, expiryRefusal, linkPermissionRefusal, postponeRefusal, shareRefusal } from "../rules/sharing.js";
import { CallOptions, type Session } from "../session.js";
import { listSome } from "../text.js";
import { LINK_PERMISSIONS, type LinkPermission } from "../wire/permissions.js";
import { link, pageOf, type RepoRecord } from "../wire/record.js";
import { OptionalText } from "../wire/schemas.js";
import { allowedRecord } from "./allowed.js";
import type { RecordRef } from "./record-ref.js";

const LinkSchema = z.object({
  id: z.string(),
  description: OptionalText,
  permission: z.enum(LINK_PERMISSIONS),
  created_at: z.string(),
  expires_at: OptionalText,
  token: z.string(),
});

/** A secret link without its secret. */
export interface LinkSummary {
  id: string;
  /** The link's name, which may be empty. The server calls it `description`. */
  name: string;
  permission: LinkPermission;
  created: string;
  /** The first day, in UTC, on which it no longer works, or `null` if it never expires. */
  expires: string | null;
  expired: boolean;
}

/** `token` and `url` open every version of the record to whoever holds them. */
export interface SecretLink extends LinkSummary {
  token: string;
  /** The address to hand out. */
  url: string;
}

export const LinkOptions = z.object({
  ...CallOptions.shape,
  permission: choice<LinkPermission>(),
  name: text.optional(),
  /** A day as YYYY-MM-DD, or days from now such as `30d`. Default: never. */
  expires: text.optional(),
});
export type LinkOptions = z.infer<typeof LinkOptions>;

export function withoutSecret({ id, name, permission, created, expires, expired }: LinkSummary): LinkSummary {
  return { id, name, permission, created, expires, expired };
}

/** Builds a link's address from the page that suits its level, because the server returns only the token. */
export function linkAddress(
  record: RepoRecord,
  { permission, token }: Pick<SecretLink, "permission" | "token">,
): string {
  const url = new URL({ view: landingUrl, preview: previewUrl, edit: recordUrl }[permission](record));
  url.searchParams.set("token", token);
  return url.href;
}

function secretLink(record: RepoRecord, wire: z.infer<typeof LinkSchema>): SecretLink {
  const { id, description: name = "", permission, created_at: created, token } = wire;
  const expires = wire.expires_at?.slice(0, 10) ?? null;
  const expired = expires !== null && expires <= dayAfter(0);
  return { id, name, permission, created, expires, expired, token, url: linkAddress(record, wire) };
}

export async function listLinks(session: Session, ref: RecordRef, { signal }: CallOptions = {}): Promise<SecretLink[]> {
  const record = await allowedRecord(session, ref, shareRefusal, { signal });
  const { hits } = await session.http.json({ url: link(record, "access_links"), signal }, pageOf(LinkSchema));
  return hits.hits.map((wire) => secretLink(record, wire));
}

export async function createLink(
  session: Session,
  ref: RecordRef,
  { permission, name, expires, signal }: LinkOptions,
): Promise<SecretLink> {
  const { http } = session;
  enforce(expiryRefusal(expires));
  const rule = (record: RepoRecord) => shareRefusal(record) ?? linkPermissionRefusal(record, permission);
  const record = await allowedRecord(session, ref, rule, { signal });
  // For "never" the key is left out: the server refuses both "" and null.
  const json = { permission, description: name?.trim() || undefined, expires_at: expiryDay(expires) };
  const earlier = new Set((await listLinks(session, record, { signal })).map(({ id }) => id));
  const request = { method: "POST", url: link(record, "access_links"), json, signal };
  const isOurs = (made: SecretLink) =>
    !earlier.has(made.id) && made.permission === permission && sameLinkName(made.name, name ?? "");
  return http.once(
    async () => secretLink(record, await http.json(request, LinkSchema)),
    async () => (await listLinks(session, record, { signal })).find(isOurs),
    signal,
  );
}

/** Changes the link with this id or name. Its address stays the same, and its expiry can only be brought forward. */
export async function updateLink(
  session: Session,
  ref: RecordRef,
  which: string,
  change: Partial<LinkOptions>,
): Promise<SecretLink> {
  const { permission, name, expires, signal } = change;
  enforce(expiryRefusal(expires));
  const rule = (record: RepoRecord) =>
    shareRefusal(record) ?? (permission && linkPermissionRefusal(record, permission));
  const record = await allowedRecord(session, ref, rule, { signal });
  const current = await getLink(session, record, which, { signal });
  if (expires !== undefined) enforce(postponeRefusal(current.expires, expiryDay(expires)));
  const json = { permission, description: name?.trim(), expires_at: expiryDay(expires) };
  const request = { method: "PATCH", url: itemUrl(record, current), json, repeatable: true, signal };
  return secretLink(record, await session.http.json(request, LinkSchema));
}

/** Revokes the link with this id or name, for good. */
export async function deleteLink(
  session: Session,
  ref: RecordRef,
  which: string,
  { signal }: CallOptions = {},
): Promise<LinkSummary> {
  const record = await allowedRecord(session, ref, shareRefusal, { signal });
  const revoked = await getLink(session, record, which, { signal });
  await ifFound(session.http.text({ method: "DELETE", url: itemUrl(record, revoked), repeatable: true, signal }));
  return withoutSecret(revoked);
}

/** The one link with this id or name. */
export async function getLink(
  session: Session,
  ref: RecordRef,
  which: string,
  options: CallOptions = {},
): Promise<SecretLink> {
  const links = await listLinks(session, ref, options);
  const byId = links.find(({ id }) => id === which);
  if (byId) return byId;
  const [found, ...others] = links.filter(({ name }) => name !== "" && sameLinkName(name, which));
  if (!found) {
    // The message does not quote `which`, because someone may have pasted the secret link itself.
    const names = listSome(links.map(({ id, name }) => name || id));
    throw new NotFoundError("not_found", "The record has no link with that name or id.", {
      hint: names ? `It has: ${names}.` : "It has no links at all.",
    });
  }
  if (others.length === 0) return found;
  throw new InputError("ambiguous", `${others.length + 1} links are named "${found.name}".`, {
    hint: `Name one by its id: ${[found, ...others].map(({ id }) => id).join(", ")}.`,
  });
}

/** Compares two links' names as the server stores them, trimmed and normalised. */
export function sameLinkName(a: string, b: string): boolean {
  const plain = (name: string) => name.normalize("NFKC").replace(/\s+/g, " ").trim();
  return plain(a) === plain(b);
}

function itemUrl(record: RepoRecord, { id }: LinkSummary): string {
  return `${link(record, "access_links")}/${encodeURIComponent(id)}`;
}
