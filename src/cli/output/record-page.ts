import { summarize } from "../../sdk/deposit/plan/summary.js";
import { htmlToText } from "../../sdk/metadata/values/html.js";
import { schemeLabel } from "../../sdk/metadata/values/identifiers.js";
import { partyName } from "../../sdk/metadata/values/names.js";
import { accessMessage } from "../../sdk/rules/access.js";
import { communityOf, conceptDoiOf, doiOf, recordUrl } from "../../sdk/rules/record-details.js";
import { communitiesOf, fundingText } from "../../sdk/rules/record-values.js";
import { STATUSES, statusOf } from "../../sdk/rules/status.js";
import { count, formatSize } from "../../sdk/text.js";
import type { Party, Term } from "../../sdk/wire/metadata.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import { labelledLines } from "./record-text.js";
import { table } from "./table.js";

type Row = readonly [string, string | null | undefined];

/** All that a reviewer needs to know of a record: its fields, its description and its files. */
export function recordPage(record: RepoRecord, newest?: RepoRecord): string[] {
  const { description } = record.metadata;
  const sections = [
    newerVersionNote(record, newest),
    labelledLines(fieldRows(record)),
    description ? [htmlToText(description)] : [],
    table(summarize(record).files.map(({ key, size }) => [formatSize(size), key])),
  ];
  return sections.filter((section) => section.length > 0).flatMap((section, i) => (i > 0 ? ["", ...section] : section));
}

function newerVersionNote({ is_published, versions }: RepoRecord, newest: RepoRecord | undefined): string[] {
  if (!is_published || versions.is_latest !== false) return [];
  if (!newest) return ["There is a newer version of this record, which you may not see."];
  const { version } = newest.metadata;
  return [`There is a newer version of this record: ${newest.id}${version ? `, version ${version}` : ""}.`];
}

function fieldRows(record: RepoRecord): Row[] {
  const { metadata, stats } = record;
  const { title, version, licences, access } = summarize(record);
  const isCorrection = record.is_draft && record.is_published;
  const related = metadata.related_identifiers ?? [];
  const { this_version: own, all_versions: all } = stats ?? {};
  return [
    ["Title", title || "(none yet)"],
    ["Id", record.id],
    ["Status", isCorrection ? "Unpublished correction of a published record" : STATUSES[statusOf(record)].label],
    ...listRows("Creators", (metadata.creators ?? []).map(partyText)),
    ...listRows("Contributors", (metadata.contributors ?? []).map(partyText)),
    ["Type", termText(metadata.resource_type)],
    ["Date", metadata.publication_date],
    ["Version", version],
    ["Publisher", metadata.publisher],
    ["Licence", licences.join(", ")],
    ["Keywords", metadata.subjects?.map(({ subject, id }) => subject ?? id).join(", ")],
    ["Languages", metadata.languages?.map(termText).join(", ")],
    ...listRows("Funding", (metadata.funding ?? []).map(fundingText)),
    ...listRows(
      "Related",
      related.map(({ relation_type, identifier }) => `${termText(relation_type)}: ${identifier}`),
    ),
    ...listRows("Communities", communityTexts(record)),
    ["Access", accessMessage(access)],
    ["DOI", doiOf(record)],
    ["Concept DOI", conceptDoiOf(record)],
    ["URL", recordUrl(record)],
    ["Views", usageText(all?.unique_views, own?.unique_views)],
    ["Downloads", usageText(all?.unique_downloads, own?.unique_downloads)],
    ["Files", record.files.enabled ? undefined : "none: metadata only"],
  ];
}

/** A paper of a large collaboration has thousands of creators. */
const MAX_ENTRIES = 50;

/** One entry on each line, with the label on the first. */
function listRows(label: string, entries: readonly string[]): Row[] {
  const hidden = entries.length - MAX_ENTRIES;
  const shown =
    hidden > 1 ? [...entries.slice(0, MAX_ENTRIES), `and ${count(hidden, "other")}; --json lists all`] : entries;
  return shown.map((entry, index) => [index === 0 ? label : "", entry]);
}

function termText(term: Term | undefined): string | undefined {
  return term?.title?.en ?? term?.id;
}

function partyText({ person_or_org, role, affiliations = [] }: Party): string {
  const details = [
    ...(person_or_org.identifiers ?? []).map(({ scheme, identifier }) => `${schemeLabel(scheme)} ${identifier}`),
    ...affiliations.map(({ name, id }) => name ?? id),
    termText(role),
  ].filter(Boolean);
  return details.length > 0 ? `${partyName(person_or_org)} (${details.join("; ")})` : partyName(person_or_org);
}

function communityTexts(record: RepoRecord): string[] {
  const joined = communitiesOf(record).map(({ slug, title }) => (title ? `${title} (${slug})` : slug));
  const chosen = record.is_published || !record.parent.review ? undefined : communityOf(record);
  return chosen && joined.length === 0 ? [`${chosen.slug ?? chosen.id} (chosen, but has not accepted it)`] : joined;
}

function usageText(allVersions: number | undefined, thisVersion: number | undefined): string | undefined {
  if (allVersions === undefined || thisVersion === undefined || allVersions === thisVersion) {
    return (allVersions ?? thisVersion)?.toString();
  }
  return `${allVersions} of all versions, ${thisVersion} of this one`;
}
