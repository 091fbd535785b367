import { z } from "zod";
import { InputError } from "../errors.js";
import { type Access, differingFields, textToHtml, toBody } from "../metadata/index.js";
import {
  type AccessChange,
  accessRefusal,
  accessRequestRefusal,
  changeAccess,
  enforce,
  linkExpirationRefusal,
  manageRefusal,
  opensAccess,
  refuse,
  refused,
  shareRefusal,
} from "../rules/index.js";
import { communityOf, ownerOf } from "../rules/record-details.js";
import type { CallOptions, Session } from "../session.js";
import { link, RecordSchema, type RepoRecord } from "../wire/record.js";
import { OptionalText, type RepoRequest, RequestSchema, type User } from "../wire/schemas.js";
import { editRecord, publishDraft } from "./drafts.js";
import { type Grant, Grants } from "./grants.js";
import { type SecretLink, SecretLinks } from "./links.js";
import { locate, publishedSide, type RecordRef, sessionFor } from "./locate.js";
import { Users } from "./people.js";
import { askOnce, madeRequest } from "./request-parts.js";
import { droppedError, saveDraft } from "./save.js";

const SettingsSchema = z.object({
  allow_user_requests: z.boolean().catch(false),
  allow_guest_requests: z.boolean().catch(false),
  /** HTML, shown to whoever asks for access. */
  accept_conditions_text: OptionalText.transform((html) => html ?? null),
  /** The days that the link lasts which an accepted guest gets. 0 is for ever. */
  secret_link_expiration: z.coerce.number().catch(0),
});

/** Who may ask for a record's restricted files. */
export type AccessSettings = z.infer<typeof SettingsSchema>;

export interface SettingsChange extends Partial<AccessSettings>, CallOptions {
  /** The conditions as plain text, in place of `accept_conditions_text`. An empty one removes them. */
  conditions?: string;
}

/** The settings that a record carries. No call reads them by themselves. */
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

export interface SetAccessOptions extends AccessChange, CallOptions {
  /** On a published record, publishes the change. Otherwise it waits in a correction's draft. */
  publish?: boolean;
  /** Allows opening what a published record or its next version restricts, or opening it sooner. */
  openAccess?: boolean;
}

export interface AccessRequestOptions extends CallOptions {
  message?: string;
  /** Default: your profile's. A guest must give it. */
  fullName?: string;
  /** A guest's address, where the server sends a link to confirm the request. With a token it is your account's. */
  email?: string;
  /** That the owner may be given your name and address, and that you accept their conditions. */
  consent: true;
}

export class RecordAccess {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  async sharing(ref: RecordRef, options: CallOptions = {}): Promise<Sharing> {
    const record = await this.#managed(ref, options);
    const [grants, links] = await Promise.all([
      new Grants(this.#session).list(record, options),
      new SecretLinks(this.#session).list(record, options),
    ]);
    const people = grants.filter((grant) => grant.type === "person");
    const groups = grants.filter((grant) => grant.type === "group");
    return { record, owner: ownerOf(record), people, groups, links, settings: accessSettingsOf(record) };
  }

  async settings(ref: RecordRef, options: CallOptions = {}): Promise<AccessSettings> {
    return accessSettingsOf(await locate(this.#session, ref, ["draft", "published"], options));
  }

  /** Changes the settings that are named. They hold at once, for every version. */
  async updateSettings(ref: RecordRef, { signal, conditions, ...change }: SettingsChange): Promise<AccessSettings> {
    if (change.secret_link_expiration !== undefined) enforce(linkExpirationRefusal(change.secret_link_expiration));
    if (conditions !== undefined) change.accept_conditions_text = conditions.trim() && textToHtml(conditions);
    const record = await this.#managed(ref, { signal });
    // The server resets every key that is left out.
    const named = Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined));
    const settings = { ...accessSettingsOf(record), ...named };
    const json = { ...settings, accept_conditions_text: settings.accept_conditions_text ?? "" };
    const request = { method: "PUT", url: link(record, "access"), json, repeatable: true, signal };
    return accessSettingsOf(await this.#session.http.json(request, RecordSchema));
  }

  /** Changes who can see a record and its files. Returns the draft that holds the change, or the published record. */
  async set(ref: RecordRef, { publish, openAccess, signal, ...change }: SetAccessOptions): Promise<RepoRecord> {
    const session = sessionFor(this.#session, ref);
    const current = await locate(session, ref, ["draft", "published"], { signal });
    const published = await publishedSide(session, current, { signal });
    const access = changeAccess(current.access, change);
    const record = current.is_published ? published : current;
    const facts = {
      profile: session.profile,
      record,
      community: communityOf(current),
      hasFiles: current.files.enabled,
    };
    enforce(accessRefusal(access, facts));
    // What the draft opened before was agreed to then, unless this is what publishes it.
    const opens =
      published && opensAccess(published.access, access) && (publish || opensAccess(current.access, access));
    if (opens && !openAccess) enforce(refuse("opens_access"));

    const body = { ...toBody(current), access };
    if (publish) {
      if (!current.is_published || !published) throw refused(refuse("first_publication"));
      enforce(manageRefusal(current));
      const fields = differingFields({ ...toBody(published), access: changeAccess(published.access, change) }, body);
      if (fields.length > 0) enforce(refuse("pending_correction", { fields: fields.join(", ") }));
    }
    const changed = differingFields(toBody(current), body).length > 0;
    const result = changed
      ? await saveAccess(session, await editRecord(session, current, { signal }), access, { signal })
      : current;
    return publish && result.is_draft ? publishDraft(session, result, { signal }) : result;
  }

  /**
   * Asks the owner for a published record's restricted files, and returns the request: the open one, if you have
   * asked before. A guest gets a mail to confirm first, and there is no request until they do.
   */
  async request(ref: RecordRef, options: AccessRequestOptions): Promise<RepoRequest | undefined> {
    const session = this.#session;
    const { http } = session;
    const { message = "", signal } = options;
    if (options.consent !== true) {
      throw new InputError("needs_consent", "Asking for access gives the owner your name and e-mail address.", {
        hint: "Pass `consent: true` to agree.",
      });
    }
    const record = await locate(session, ref, ["published"], { signal });
    enforce(accessRequestRefusal(record, http.hasToken ? "users" : "guests"));
    const me = http.hasToken ? await new Users(session).me({ signal }) : undefined;
    // Any address but the account's own would make it a guest's request, and none at all makes the server fail.
    const email = me?.email ?? options.email?.trim();
    const fullName = options.fullName?.trim() || me?.name;
    if (!email || !fullName) {
      throw new InputError("needs_identity", "Without a token, a request needs your name and e-mail address.", {
        hint: "Give --name and --email, or run `repo login`.",
      });
    }
    const json = {
      email,
      full_name: fullName,
      message: message.trim() && textToHtml(message),
      consent_to_share_personal_data: "true",
    };
    const post = { method: "POST", url: link(record, "access_request"), json, signal };
    if (!me) return void (await http.text(post));
    const wanted = { type: "user-access-request", record: record.id, user: me.id };
    return askOnce(
      session,
      () => http.json(post, RequestSchema),
      () => madeRequest(session, wanted, { signal }),
      { signal },
    );
  }

  async #managed(ref: RecordRef, options: CallOptions): Promise<RepoRecord> {
    const record = await locate(this.#session, ref, ["draft", "published"], options);
    enforce(shareRefusal(record));
    return record;
  }
}

/** Saves a draft's access alone, and throws if the server does not keep it. */
export async function saveAccess(
  session: Session,
  draft: RepoRecord,
  access: Access,
  { signal }: CallOptions,
): Promise<RepoRecord> {
  const fields = ["access.record", "access.files", "access.embargo"];
  const saved = await saveDraft(session, draft, { ...toBody(draft), access }, { signal, fields });
  if (saved.dropped.length > 0) throw droppedError(draft.id, saved.dropped);
  return saved.draft;
}
