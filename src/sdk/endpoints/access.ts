import * as z from "zod";
import { option } from "../advice.js";
import { flag, kind, number, text } from "../arguments.js";
import { InputError } from "../errors.js";
import { toBody } from "../metadata/body.js";
import { textToHtml } from "../metadata/values/html.js";
import { ownerOf } from "../rules/record-details.js";
import { enforce } from "../rules/refusal.js";
import { accessRequestRefusal, linkExpirationRefusal, shareRefusal } from "../rules/sharing.js";
import { CallOptions, type Session, type WritingSession } from "../session.js";
import type { Access } from "../wire/metadata.js";
import { link, RecordSchema, type RepoRecord } from "../wire/record.js";
import { OptionalText, type RepoRequest, RequestSchema, type User } from "../wire/schemas.js";
import { freshAllowedRecord } from "./allowed.js";
import { type Grant, listGrants } from "./grants.js";
import { listLinks, type SecretLink } from "./links.js";
import { locate } from "./locate.js";
import { currentUser } from "./people.js";
import type { RecordRef } from "./record-ref.js";
import { askOnce, madeRequest } from "./request-parts.js";
import { droppedError, saveDraft } from "./save.js";

const SettingsSchema = z.object({
  allow_user_requests: z.boolean().catch(false),
  allow_guest_requests: z.boolean().catch(false),
  /** HTML, shown to whoever asks for access. */
  accept_conditions_text: OptionalText.transform((html) => html ?? null),
  /** For how many days a guest's link works once their request is accepted. 0 means for ever. */
  secret_link_expiration: z.coerce.number().catch(0),
});

/** Who may ask for a record's restricted files. */
export type AccessSettings = z.infer<typeof SettingsSchema>;

export const SettingsChange = z.object({
  ...CallOptions.shape,
  allow_user_requests: flag.optional(),
  allow_guest_requests: flag.optional(),
  accept_conditions_text: text.nullable().optional(),
  secret_link_expiration: number.optional(),
  /** The conditions as plain text, in place of `accept_conditions_text`. An empty one removes them. */
  conditions: text.optional(),
});
export type SettingsChange = z.infer<typeof SettingsChange>;

/** Reads the settings from a record, because the server has no call for them. */
export function accessSettingsOf(record: RepoRecord): AccessSettings {
  return SettingsSchema.parse(record.parent.access?.settings ?? {});
}

/** Everyone and everything that can open a record. */
export interface Sharing {
  record: RepoRecord;
  owner?: User;
  people: Extract<Grant, { type: "person" }>[];
  groups: Extract<Grant, { type: "group" }>[];
  links: SecretLink[];
  settings: AccessSettings;
}

export const AccessRequestOptions = z.object({
  ...CallOptions.shape,
  message: text.optional(),
  /** Default: your profile's. A guest must give it. */
  fullName: text.optional(),
  /** A guest's address, where the server sends a link to confirm the request. With a token it is your account's. */
  email: text.optional(),
  /** Confirms that the owner may be given your name and address, and that you accept their conditions. */
  consent: kind<true>("true", (value) => typeof value === "boolean"),
});
export type AccessRequestOptions = z.infer<typeof AccessRequestOptions>;

export async function readSharing(session: Session, ref: RecordRef, options: CallOptions = {}): Promise<Sharing> {
  const record = await freshAllowedRecord(session, ref, shareRefusal, options);
  const [grants, links] = await Promise.all([
    listGrants(session, record, options),
    listLinks(session, record, options),
  ]);
  const people = grants.filter((grant) => grant.type === "person");
  const groups = grants.filter((grant) => grant.type === "group");
  return { record, owner: ownerOf(record), people, groups, links, settings: accessSettingsOf(record) };
}

export async function readAccessSettings(
  session: Session,
  ref: RecordRef,
  options: CallOptions = {},
): Promise<AccessSettings> {
  return accessSettingsOf(await locate(session, ref, ["draft", "published"], options));
}

/** Changes the settings that are named. They hold at once, for every version. */
export async function updateAccessSettings(
  session: Session,
  ref: RecordRef,
  { signal, conditions, ...change }: SettingsChange,
): Promise<AccessSettings> {
  if (change.secret_link_expiration !== undefined) enforce(linkExpirationRefusal(change.secret_link_expiration));
  if (conditions !== undefined) change.accept_conditions_text = conditions.trim() && textToHtml(conditions);
  const record = await freshAllowedRecord(session, ref, shareRefusal, { signal });
  // The server resets every key that is left out.
  const named = Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined));
  const settings = { ...accessSettingsOf(record), ...named };
  const json = { ...settings, accept_conditions_text: settings.accept_conditions_text ?? "" };
  const request = { method: "PUT", url: link(record, "access"), json, repeatable: true, signal };
  return accessSettingsOf(await session.http.json(request, RecordSchema));
}

/**
 * Asks the owner for a published record's restricted files, and returns the request: the open one, if you have
 * asked before. A guest gets a mail to confirm first, and there is no request until they do.
 */
export async function requestAccess(
  session: Session,
  ref: RecordRef,
  options: AccessRequestOptions,
): Promise<RepoRequest | undefined> {
  const { http } = session;
  const { message = "", signal } = options;
  if (options.consent !== true) {
    throw new InputError("needs_consent", "Asking for access gives the owner your name and e-mail address.", {
      hint: "Pass `consent: true` to agree.",
    });
  }
  const record = await locate(session, ref, ["published"], { signal });
  enforce(accessRequestRefusal(record, http.hasToken ? "users" : "guests"));
  const me = http.hasToken ? await currentUser(session, { signal }) : undefined;
  // The server treats any address but the account's own as a guest's, and fails if there is no address.
  const email = me?.email ?? options.email?.trim();
  const fullName = options.fullName?.trim() || me?.name;
  if (!email || !fullName) {
    throw new InputError("needs_identity", "Without a token, a request needs your name and e-mail address.", {
      hint: `Give ${option("fullName")} and ${option("email")}, or a token with ${option("token")}.`,
    });
  }
  const json = {
    email,
    full_name: fullName,
    message: message.trim() && textToHtml(message),
    consent_to_share_personal_data: "true",
  };
  const post = { method: "POST", url: link(record, "access_request"), json, signal };
  if (!me) {
    await http.text(post);
    return undefined;
  }
  const wanted = { type: "user-access-request", record: record.id, user: me.id };
  return askOnce(
    session,
    () => http.json(post, RequestSchema),
    () => madeRequest(session, wanted, { signal }),
    { signal },
  );
}

/** Saves a draft's access alone, and throws if the server does not keep it. */
export async function saveAccess(
  session: WritingSession,
  draft: RepoRecord,
  access: Access,
  { signal }: CallOptions,
): Promise<RepoRecord> {
  const fields = ["access.record", "access.files", "access.embargo"];
  const saved = await saveDraft(session, draft, { ...toBody(draft), access }, { signal, fields });
  if (saved.dropped.length > 0) throw droppedError(draft.id, saved.dropped);
  return saved.draft;
}
