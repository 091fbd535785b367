import { anything, boolean, day, list, object, oneOf, Reading, text } from "./fields.js";
import { type FieldError, invalid, Refused, rejected, type Site } from "./http.js";
import { CUSTOM_FIELDS, METADATA } from "./metadata.js";
import {
  filesAreLocked,
  isObject,
  type Json,
  now,
  type Pids,
  type Side,
  today,
  type Version,
  type Work,
} from "./model.js";

/** Saving and publishing a draft. */

const visibility = oneOf("public", "restricted");
const ACCESS = object(
  {
    record: visibility,
    files: visibility,
    embargo: object({ active: boolean, until: day, reason: text }, { nullable: ["active", "until", "reason"] }),
  },
  { ignored: ["status"], nullable: ["embargo"] },
);
const FILES = object(
  { enabled: boolean, default_preview: anything, order: list(text) },
  { ignored: ["count", "total_bytes", "entries"], nullable: ["default_preview"] },
);
const PID = object({ identifier: text, provider: text, client: text }, { required: ["identifier"] });
const PIDS = object({ doi: PID, oai: PID });

export function emptyDraft(): Side {
  const time = now();
  return {
    created: time,
    updated: time,
    // The real server writes a new draft several times before it answers.
    revision: 5,
    metadata: {},
    customFields: {},
    access: { record: "public", files: "public", embargo: { active: false, reason: null } },
    pids: {},
    filesEnabled: true,
    order: [],
    files: [],
  };
}

export function managedDoi(site: Site, id: string): Pids[string] {
  return { identifier: site.traits.doiStem + id, provider: "datacite", client: "datacite" };
}

function saveAccess(draft: Side, given: unknown, reading: Reading): void {
  const { record, files, embargo } = ACCESS(given, "access", reading) ?? {};
  if (!record || !files) throw invalid("access", record ? "'files'" : "'record'");
  if (record === "restricted" && !reading.traits.restrictedRecords) {
    throw invalid("access", "You don't have permissions to manage record access.");
  }
  draft.access = {
    record,
    files: record === "restricted" ? record : files,
    embargo: { active: embargo?.active ?? false, until: embargo?.until, reason: embargo?.reason ?? null },
  };
}

function saveFiles(draft: Side, given: unknown, reading: Reading): void {
  const { enabled = true, default_preview: preview, order = [] } = FILES(given ?? {}, "files", reading) ?? {};
  if (!enabled && !reading.traits.metadataOnly) {
    reading.drop("files.enabled", "You don't have permissions to manage files options.");
  } else if (!enabled && draft.files.length > 0) {
    reading.drop("files.enabled", "You must first delete all files to set the record to be metadata-only.");
  } else {
    draft.filesEnabled = enabled;
  }
  const previewed = draft.files.find((file) => file.key === preview);
  if (preview && !previewed) reading.drop("files.default_preview", `No file with key "${preview}"`);
  else draft.defaultPreview = previewed?.key;
  draft.order = order;
}

function checkEmbargo(draft: Side, reading: Reading): void {
  const { active, until } = draft.access.embargo;
  const endsInFuture = (until ?? "") > today();
  if (Boolean(active) === endsInFuture) return;
  const rule = active ? "must be set to a future date" : "must be unset or in the past";
  reading.drop("access.embargo.until", `Embargo end date ${rule}.`);
}

function externalDoiFault(site: Site, { id, published }: Version, doi: string): string | undefined {
  if (doi.startsWith("10.5072/")) return "The prefix '10.5072' is managed by this server.";
  if (!/^10\.\d+(\.\d+)*\/.+/.test(doi)) return "Invalid DOI identifier.";
  if (published?.pids.doi?.provider === "datacite") return "A registered DOI cannot change.";
  const hasThisDoi = (version: Version) => version.id !== id && version.published?.pids.doi?.identifier === doi;
  return site.store.all().some((work) => work.versions.some(hasThisDoi)) ? `doi:${doi} already exists.` : undefined;
}

/** Notes the faults that a save stores all the same, and that then stand in the way of publishing. */
function checkStored(site: Site, version: Version, draft: Side, reading: Reading): void {
  checkEmbargo(draft, reading);
  const { identifier = "", provider } = draft.pids.doi ?? {};
  if (provider === "external") {
    const fault = externalDoiFault(site, version, identifier);
    if (fault) reading.drop("pids.doi", fault);
    return;
  }
  if (draft.pids.doi && identifier !== managedDoi(site, version.id).identifier) {
    reading.drop("pids.doi", "Only a DOI that was reserved here can have this provider.");
  }
  if (!draft.metadata.publisher) {
    reading.drop("metadata.publisher", "Missing publisher field required for DOI registration.");
  }
}

/** Saves what is valid of `body`, and returns what was not. `access` and `pids` stay as they are if left out. */
export function saveDraft(site: Site, version: Version, draft: Side, body: Json): FieldError[] {
  const reading = new Reading(site.traits);
  draft.metadata = body.metadata === undefined ? {} : (METADATA(body.metadata, "metadata", reading) ?? {});
  draft.customFields = CUSTOM_FIELDS(body.custom_fields ?? {}, "custom_fields", reading) ?? {};
  if (body.access !== undefined) saveAccess(draft, body.access, reading);
  if (isObject(body.pids)) draft.pids = { ...PIDS(body.pids, "pids", reading) } as Pids;
  saveFiles(draft, body.files, reading);
  checkStored(site, version, draft, reading);
  return reading.errors;
}

export function lackOfFiles({ filesEnabled, files }: Side): FieldError[] {
  const messages = ["Missing uploaded files. Mark the record as metadata-only to do without."];
  return filesEnabled && files.length === 0 ? [{ field: "files.enabled", messages }] : [];
}

/** Throws what keeps a draft from being published or submitted. */
export function assertComplete(site: Site, version: Version, draft: Side): void {
  const reading = new Reading(site.traits);
  METADATA(draft.metadata, "metadata", reading);
  checkStored(site, version, draft, reading);
  if (reading.errors.length > 0) throw rejected(reading.errors);
  if (lackOfFiles(draft).length > 0) throw rejected(lackOfFiles(draft));
  if (draft.files.some((file) => !file.completed)) {
    throw invalid("files", "One or more files have not completed their transfer, please wait.");
  }
}

const DAYS_TO_PUBLISH_FILES = 45;

export function publish(site: Site, work: Work, version: Version, draft: Side): Side {
  assertComplete(site, version, draft);
  if (site.blocksAsSpam) {
    site.blocked = true;
    throw new Refused(400, "This record was taken for spam, and the account has been blocked.");
  }
  const before = version.published;
  const hasUnlockedFiles = before !== undefined && !filesAreLocked(version);
  if (hasUnlockedFiles && Date.now() - Date.parse(before.created) > DAYS_TO_PUBLISH_FILES * 86_400_000) {
    throw invalid("_schema", `File modifications must be published within ${DAYS_TO_PUBLISH_FILES} days.`);
  }
  // A restricted record is announced nowhere, so it gets no identifiers beyond those that it has already.
  const isAnnounced = draft.access.record === "public";
  const doi = draft.pids.doi ?? before?.pids.doi ?? (isAnnounced ? managedDoi(site, version.id) : undefined);
  const oai = isAnnounced ? { identifier: `oai:practice:${version.id}`, provider: "oai" } : undefined;
  if (isAnnounced && doi?.provider !== "external") work.doi ??= managedDoi(site, work.id).identifier;
  version.draft = undefined;
  version.published = {
    ...draft,
    created: before?.created ?? now(),
    updated: now(),
    revision: (before?.revision ?? 2) + 2,
    pids: { ...(doi && { doi }), ...(oai && { oai }) },
  };
  return version.published;
}
