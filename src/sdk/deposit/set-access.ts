import * as z from "zod";
import { choice, flag, object } from "../arguments.js";
import { locate, publishedSide, sessionFor } from "../endpoints/locate.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import { InputError, StateError } from "../errors.js";
import { type AccessChange, accessRefusal, changeAccess } from "../rules/access.js";
import { refuse } from "../rules/reasons.js";
import { communityOf } from "../rules/record-details.js";
import { enforce, refused } from "../rules/refusal.js";
import type { Session, WritingSession } from "../session.js";
import type { Visibility } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { otherVersionsOf } from "./plan/other-versions.js";
import { readCurrent } from "./resolve/records.js";
import type { Input } from "./resolve/types.js";
import { runUpdates, UpdateOptions, updateInput } from "./update.js";

export const SetAccessOptions = z.object({
  ...UpdateOptions.pick({ openAccess: true, thisVersion: true, onPlan: true, signal: true }).shape,
  record: choice<Visibility>().optional(),
  files: choice<Visibility>().optional(),
  /** `null` clears it. */
  embargo: object<AccessChange["embargo"]>().optional(),
  /** On a published record, publishes the change. Otherwise it waits in the draft of a correction. */
  publish: flag.optional(),
  /** Makes the change in every version of the record. `onPlan` is called for each. */
  allVersions: flag.optional(),
});
export type SetAccessOptions = z.infer<typeof SetAccessOptions>;

/** The input that names only the parts of the access which the change names or alters. */
async function accessInput(session: Session, current: RepoRecord, options: SetAccessOptions): Promise<Input> {
  const { record, files, embargo, allVersions, ...choices } = options;
  const [before, after] = [current.access, changeAccess(current.access, options)];
  const inForce = current.is_published ? await publishedSide(session, current, options) : current;
  const context = { profile: session.profile, community: communityOf(current), hasFiles: current.files.enabled };
  enforce(accessRefusal(after, { ...context, record: inForce }));
  const input = await updateInput(session, current, [], {
    ...choices,
    thisVersion: choices.thisVersion || allVersions,
  });
  const embargoEnds = before.embargo?.active && !after.embargo?.active;
  input.intent.input.patch.access = {
    ...(record && { record }),
    ...((files || after.files !== before.files) && { files: after.files }),
    ...((embargo !== undefined || embargoEnds) && { embargo: after.embargo?.active ? after.embargo : null }),
  };
  return input;
}

/** Changes who can see a record and its files. Returns the draft that holds the change, or the published record. */
export async function setAccess(
  client: WritingSession,
  ref: RecordRef,
  options: SetAccessOptions,
): Promise<RepoRecord> {
  const { allVersions, thisVersion, publish } = options;
  if (allVersions && thisVersion)
    throw new InputError("usage", "A change is for all versions or for this one, not both.");
  const session = sessionFor(client, ref);
  const named = await locate(session, ref, ["draft", "published"], options);
  const records = [named];
  const others = allVersions ? await otherVersionsOf(session, named, options) : undefined;
  for (const id of [others?.published ?? [], others?.nextDraft ?? []].flat())
    records.push(await readCurrent(session, id, options));
  if (publish && !records.some(({ is_published }) => is_published)) enforce(refuse("first_publication"));

  const inputs = await Promise.all(records.map((record) => accessInput(session, record, options)));
  try {
    return (await runUpdates(session, inputs, options))[0];
  } catch (error) {
    // There is no way here to publish other work along with the change, so the advice differs from an update's.
    const holdsOtherWork = error instanceof StateError && error.code === "foreign_draft";
    throw holdsOtherWork ? refused(refuse("pending_correction", { fields: error.params?.signs ?? "" })) : error;
  }
}
