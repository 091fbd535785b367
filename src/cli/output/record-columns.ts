import { formatSize, partyName, type RepoRecord } from "../../sdk/index.js";
import type { Column, Listing } from "./columns.js";
import { recordBrief } from "./listing.js";
import { communitiesOf, fundingText } from "./record-values.js";

type Brief = ReturnType<typeof recordBrief>;

const fromBrief = (name: Exclude<keyof Brief, "is_draft">): Column<RepoRecord> => ({
  value: (record) => recordBrief(record)[name],
});

const creatorsOf = ({ metadata }: RepoRecord) => metadata.creators ?? [];
const sizeOf = ({ files }: RepoRecord) => files.total_bytes;

/** Every value comes from the search hit itself, so a report needs no request for each record. */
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
  files: { value: ({ files }) => files.count },
  size: {
    value: sizeOf,
    text: (record) => {
      const size = sizeOf(record);
      return size === undefined ? undefined : formatSize(size);
    },
  },
  // The record's web page shows these two counts: unique visits, to all versions together.
  views: { value: ({ stats }) => stats?.all_versions?.unique_views },
  downloads: { value: ({ stats }) => stats?.all_versions?.unique_downloads },
  version_views: { value: ({ stats }) => stats?.this_version?.unique_views },
  version_downloads: { value: ({ stats }) => stats?.this_version?.unique_downloads },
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
