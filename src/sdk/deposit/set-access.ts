import { saveAccess } from "../endpoints/access.js";
import { editRecord } from "../endpoints/drafts.js";
import { locate, publishedSide, type RecordRef, sessionFor } from "../endpoints/locate.js";
import { differingFields, toBody } from "../metadata/index.js";
import {
  type AccessChange,
  accessRefusal,
  changeAccess,
  enforce,
  manageRefusal,
  opensAccess,
  refuse,
  refused,
} from "../rules/index.js";
import { communityOf } from "../rules/record-details.js";
import type { CallOptions, Session } from "../session.js";
import type { RepoRecord } from "../wire/record.js";
import { publishDraft } from "./publish.js";

/** Changes who can see a record and its files. Returns the draft that holds the change, or the published record. */
export async function setAccess(
  clientSession: Session,
  ref: RecordRef,
  { publish, openAccess, signal, ...change }: SetAccessOptions,
): Promise<RepoRecord> {
  const session = sessionFor(clientSession, ref);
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
  const opens = published && opensAccess(published.access, access) && (publish || opensAccess(current.access, access));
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

export interface SetAccessOptions extends AccessChange, CallOptions {
  /** On a published record, publishes the change. Otherwise it waits in a correction's draft. */
  publish?: boolean;
  /** Allows opening what a published record or its next version restricts, or opening it sooner. */
  openAccess?: boolean;
}
