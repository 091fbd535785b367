import { saveAccess } from "../endpoints/access.js";
import { editRecord } from "../endpoints/drafts.js";
import { locate, publishedSide, type RecordRef, sessionFor } from "../endpoints/locate.js";
import { differingFields, toBody } from "../metadata/index.js";
import {
  type AccessChange,
  accessRefusal,
  changeAccess,
  communityOf,
  enforce,
  manageRefusal,
  opensAccess,
  refuse,
  refused,
} from "../rules/index.js";
import type { CallOptions, Session } from "../session.js";
import type { Access } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { assertNoChanges, type Contents, contentsOf, differences } from "./contents.js";
import { checkDraft } from "./pre-publish.js";
import { publishApproved } from "./publish.js";

export interface SetAccessOptions extends AccessChange, CallOptions {
  /** On a published record, publishes the change. Otherwise it waits in the draft of a correction. */
  publish?: boolean;
  /** Allows opening what a published record or its next version restricts, or opening it sooner. */
  openAccess?: boolean;
}

function withAccess(record: RepoRecord, access: Access): Contents {
  const { body, files } = contentsOf(record);
  return { body: { ...body, access }, files };
}

/** What publishing the change must leave public: the published record as it is, with nothing but this change. */
function expectedAfterPublishing(
  current: RepoRecord,
  published: RepoRecord | undefined,
  change: AccessChange,
): Contents {
  if (!current.is_published || !published) throw refused(refuse("first_publication"));
  enforce(manageRefusal(current));
  const expected = withAccess(published, changeAccess(published.access, change));
  const otherChanges = differences(expected, withAccess(current, changeAccess(current.access, change)));
  if (otherChanges.length > 0) enforce(refuse("pending_correction", { fields: otherChanges.join(", ") }));
  return expected;
}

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
  enforce(
    accessRefusal(access, {
      profile: session.profile,
      record: current.is_published ? published : current,
      community: communityOf(current),
      hasFiles: current.files.enabled,
    }),
  );
  // If the draft opened something before, that was agreed to then. Publishing it needs the agreement again.
  const opensPublished = published !== undefined && opensAccess(published.access, access);
  const needsAgreement = opensPublished && (publish || opensAccess(current.access, access));
  if (needsAgreement && !openAccess) enforce(refuse("opens_access"));
  const expected = publish ? expectedAfterPublishing(current, published, change) : undefined;

  const needsSaving = differingFields(toBody(current), { ...toBody(current), access }).length > 0;
  const saved = needsSaving
    ? await saveAccess(session, await editRecord(session, current, { signal }), access, { signal })
    : current;
  if (!expected || !saved.is_draft) return saved;
  const verify = (draft: RepoRecord) => assertNoChanges(differences(expected, contentsOf(draft)));
  return publishApproved(session, await checkDraft(session, saved, { signal }), { expected, verify, signal });
}
