import { partyName } from "../../sdk/metadata/values/names.js";
import { ownerOf } from "../../sdk/rules/record-details.js";
import { communitiesOf, fundingText } from "../../sdk/rules/record-values.js";
import { formatSize } from "../../sdk/text.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import type { Column, Listing } from "./columns.js";
import { recordBrief } from "./listing.js";

type Brief = ReturnType<typeof recordBrief>;

const fromBrief = (name: Exclude<keyof Brief, "is_draft">): Column<RepoRecord> => ({
  value: (record) => recordBrief(record)[name],
});

const creatorsOf = ({ metadata }: RepoRecord) => metadata.creators ?? [];
const sizeOf = ({ files }: RepoRecord) => files.total_bytes;

type Counted = (record: RepoRecord) => number | undefined;

const sumOf = (records: readonly RepoRecord[], value: Counted) =>
  records.reduce((sum, record) => sum + (value(record) ?? 0), 0);
const summed = (value: Counted): Column<RepoRecord> => ({
  value,
  total: (records) => ({ value: sumOf(records, value) }),
});

/** A figure for all versions together counts once, however many of them are listed. */
const summedOncePerRecord = (value: Counted): Column<RepoRecord> => ({
  value,
  total(records) {
    const oneOfEach = new Map(
      records.filter((record) => value(record) !== undefined).map((record) => [record.parent.id, record]),
    );
    return { value: sumOf([...oneOfEach.values()], value) };
  },
});

const COLUMNS: Record<string, Column<RepoRecord>> = {
  id: fromBrief("id"),
  concept_id: fromBrief("concept_id"),
  status: { value: ({ status, is_draft }) => (status === "published" && is_draft ? "published+draft" : status) },
  title: fromBrief("title"),
  creators: { value: (record) => creatorsOf(record).map(({ person_or_org }) => partyName(person_or_org)) },
  orcids: {
    value: (record) =>
      creatorsOf(record)
        .flatMap(({ person_or_org }) => person_or_org.identifiers ?? [])
        .filter(({ scheme }) => scheme === "orcid")
        .map(({ identifier }) => identifier),
  },
  version: fromBrief("version"),
  date: fromBrief("date"),
  type: fromBrief("type"),
  publisher: { value: ({ metadata }) => metadata.publisher },
  license: {
    value: ({ metadata }) => (metadata.rights ?? []).flatMap(({ id, title }) => id ?? Object.values(title ?? {})),
  },
  keywords: { value: ({ metadata }) => (metadata.subjects ?? []).flatMap(({ subject, id }) => subject ?? id ?? []) },
  funding: { value: ({ metadata }) => (metadata.funding ?? []).map(fundingText) },
  community: { value: (record) => communitiesOf(record).map(({ slug }) => slug) },
  access: fromBrief("access"),
  embargo: { value: ({ access }) => (access.embargo?.active ? access.embargo.until : undefined) },
  owner: { value: (record) => ownerOf(record)?.username ?? ownerOf(record)?.id },
  files: summed(({ files }) => files.count),
  size: {
    value: sizeOf,
    total: (records) => ({ value: sumOf(records, sizeOf), text: formatSize(sumOf(records, sizeOf)) }),
    text: (record) => {
      const size = sizeOf(record);
      return size === undefined ? undefined : formatSize(size);
    },
  },
  // The record's web page shows these two counts: unique visits, to all versions together.
  views: summedOncePerRecord(({ stats }) => stats?.all_versions?.unique_views),
  downloads: summedOncePerRecord(({ stats }) => stats?.all_versions?.unique_downloads),
  version_views: summed(({ stats }) => stats?.this_version?.unique_views),
  version_downloads: summed(({ stats }) => stats?.this_version?.unique_downloads),
  doi: fromBrief("doi"),
  concept_doi: fromBrief("concept_doi"),
  url: fromBrief("url"),
  created: { value: ({ created }) => created, text: ({ created }) => created.slice(0, 10) },
  updated: { value: ({ updated }) => updated, text: ({ updated }) => updated.slice(0, 10) },
};

const REPORT_COLUMNS = "id status title creators version date type community access size views downloads doi url".split(
  " ",
);

/** How records are listed, with the columns that a table has unless others are chosen. */
export function recordListing(tableColumns: readonly string[]): Listing<RepoRecord> {
  return { columns: COLUMNS, tableColumns, csvColumns: REPORT_COLUMNS, json: recordBrief };
}
