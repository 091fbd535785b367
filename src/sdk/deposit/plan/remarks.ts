// What a plan says about the record as it will be, where that may not be what the user has in mind.
import { option } from "../../advice.js";
import { StateError } from "../../errors.js";
import { namedFields } from "../../metadata/body.js";
import { fieldsOf } from "../../metadata/sections.js";
import { compareVersions } from "../../metadata/values/versions.js";
import { listSome } from "../../text.js";
import type { RecordBody } from "../../wire/metadata.js";
import type { RepoRecord } from "../../wire/record.js";
import { blankBody, type Intent } from "../inspect/intent.js";
import { externalDoiOf } from "./fields.js";
import type { Remote } from "./survey.js";
import type { Target } from "./target.js";
import { versionOf } from "./version-names.js";

/** The server shows the version that was published last as the newest, whatever its number, and that cannot be changed. */
export function olderVersionError(next: Pick<RecordBody, "metadata">, latest: RepoRecord): StateError | undefined {
  const [version, newest] = [versionOf(next), versionOf(latest)];
  if (!version || !newest || compareVersions(version, newest) >= 0) return undefined;
  const message = `Version ${version} is older than ${newest}, which is published. It would count as the newest version for good.`;
  return new StateError("version_older", message, { hint: `Add ${option("olderVersion")} if that is meant.` });
}

/** The fields that a new version takes over, although the input describes a whole record and does not name them. */
function inheritedFields({ input, profile }: Intent, body: RecordBody): string[] {
  if (!input.patch.metadata?.title) return [];
  const defaults = (input.foreign?.defaults ?? []).map((key) => `metadata.${key}`);
  const accountedFor = [
    namedFields(input.patch),
    defaults,
    fieldsOf(blankBody(profile)).map(([field]) => field),
  ].flat();
  return fieldsOf(body)
    .map(([field]) => field)
    .filter((field) => /^(metadata|custom_fields)\./.test(field) && !accountedFor.includes(field));
}

export function remarksOn(intent: Intent, { latest }: Remote, { kind }: Target, body: RecordBody): string[] {
  if (kind === "published") return [];
  const notes: string[] = [];
  const outsideDoi = externalDoiOf(body);
  if (outsideDoi && outsideDoi !== (latest && externalDoiOf(latest.record))) {
    notes.push(`The record takes the outside DOI ${outsideDoi} as its own, and gets no DOI from this server.`);
  }
  if (intent.inPlace || intent.copy) return notes;
  if (kind === "new-version" && latest) {
    const older = intent.olderVersion ? undefined : olderVersionError(body, latest.record);
    if (older && intent.publish) throw older;
    if (older) notes.push(older.message);
    const inherited = listSome(inheritedFields(intent, body), 30);
    if (inherited)
      notes.push(`The new version inherits what your metadata does not name: ${inherited}. \`null\` clears a field.`);
  }
  if (!body.metadata.rights?.length)
    notes.push("The record has no licence, so others cannot tell how they may use it.");
  return notes;
}
