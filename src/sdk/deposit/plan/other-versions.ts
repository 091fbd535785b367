// Each version of a record has an access of its own, while the versions often hold the very same files.
import { method, option } from "../../advice.js";
import { locate, readSide } from "../../endpoints/locate.js";
import { StateError } from "../../errors.js";
import type { CallOptions, Session } from "../../session.js";
import { listSome } from "../../text.js";
import type { RepoRecord } from "../../wire/record.js";
import { contentsOf } from "../contents.js";
import type { Intent } from "../inspect/intent.js";
import type { Plan } from "./plan.js";
import { findNextVersion, listPublished } from "./survey.js";

/** The ids of a record's other versions, newest first, and among them that of the next version's draft. */
export async function otherVersionsOf(session: Session, record: RepoRecord, options: CallOptions) {
  const { index, is_latest_draft } = record.versions;
  if ((index ?? 1) === 1 && is_latest_draft !== false) return { published: [], nextDraft: undefined };
  const latest = await locate(session, record.parent.id, ["published"], options);
  const hasOtherDraft = record.is_published && latest.versions.is_latest_draft === false;
  const versions = [latest, ...(await listPublished(session, latest, options))];
  return {
    published: [...new Set(versions.map(({ id }) => id))].filter((id) => id !== record.id),
    nextDraft: hasOtherDraft ? (await findNextVersion(session, latest, [], options))?.id : undefined,
  };
}

/** Stops a change that restricts a published version's files while other versions go on serving them to everyone. */
export async function assertNoOpenVersions(session: Session, intent: Intent, plan: Plan, options: CallOptions) {
  const { record, base } = plan.target;
  const { access } = intent.input.patch;
  const becomesRestricted = base.access?.files === "public" && plan.body.access?.files === "restricted";
  // A deposit repeats its access on every run, whereas an update is asked for just this change.
  const asksToRestrict = intent.inPlace && (access?.files === "restricted" || access?.record === "restricted");
  if (!record?.is_published || intent.thisVersion || !(becomesRestricted || asksToRestrict)) return;

  const checksums = new Set(contentsOf(record).files.flatMap(({ checksum }) => checksum ?? []));
  const serving: string[] = [];
  for (const id of (await otherVersionsOf(session, record, options)).published) {
    const version = await readSide(session, id, "published", options);
    const sharesFiles = contentsOf(version).files.some(({ checksum }) => checksums.has(checksum ?? ""));
    if (version.access.files === "public" && sharesFiles) serving.push(id);
  }
  if (serving.length === 0) return;
  const versions = listSome(serving, 20);
  throw new StateError(
    "other_versions_open",
    `Other versions of ${record.id} serve the same files to everyone: ${versions}.`,
    {
      hint: `Restrict them all, with ${method("access.set", record.id)}. Or add ${option("thisVersion")} to restrict this version alone.`,
      params: { id: record.id, versions },
    },
  );
}
