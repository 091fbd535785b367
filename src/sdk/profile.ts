import { type CustomFieldDefinition, ZENODO_SOFTWARE_FIELDS } from "./custom-fields.js";

/** What differs between InvenioRDM instances. No call reports these settings, so they are data that the rules read. */
export interface Profile {
  /** Filled into a new record that names no publisher. */
  publisher?: string;
  /** Left out where unknown; the stock quota is then assumed. */
  maxFiles?: number;
  /** Bytes a record may hold. Left out where unknown. */
  maxStorage?: number;
  /** The most bytes that one request may carry. Left out where unknown. */
  maxRequestSize?: number;
  /** Days after publishing within which a public record can still be restricted. */
  gracePeriodDays: number;
  multipart: boolean;
  /** Whether files can go to the bucket of the older deposit API, as on Zenodo. That takes one request for a file. */
  bucketUploads?: boolean;
  emptyFiles: boolean;
  groups: boolean;
  restrictedRecords: boolean;
  metadataOnlyRecords: boolean;
  /** Whether the server mints DOIs, which makes a publisher necessary. */
  managedDoi: boolean;
  /** Whether a record may bring its own DOI. */
  externalDoi: boolean;
  /** Whether every record gets a DOI. If not, one is minted only where it was reserved. */
  doiRequired: boolean;
  /** Whether a record with its own DOI can get a new version. */
  externalDoiVersions: boolean;
  /** How creators are entered: with suggestions, from suggestions only, or by hand. */
  autocompleteNames: "search" | "search_only" | "off";
  /** The largest page of a record search, with a token and without one. */
  maxPageSize: number;
  maxGuestPageSize: number;
  /** Resource types that the server saves under another id. */
  resourceTypeAliases: Record<string, string>;
  /** Whether it has the terms that Zenodo keeps for its old format, such as `legacy:subjects` and `other-open`. */
  legacyTerms: boolean;
  /** Days after publishing within which the owner's deletion takes effect at once. Left out where unknown. */
  immediateDeletionDays?: number;
  /** Whether a deletion that is not immediate opens a request. */
  deletionRequests: boolean;
  /** Questions that must all be answered "no" before a deletion; `message` says what to do instead. */
  deletionChecklist: { name: string; label: string; message: string }[];
  /** The custom fields that this instance has, beyond the journal, imprint, meeting and thesis ones. */
  customFields?: CustomFieldDefinition[];
}

export const STOCK_PROFILE: Profile = {
  gracePeriodDays: 30,
  multipart: true,
  bucketUploads: false,
  emptyFiles: true,
  groups: true,
  restrictedRecords: true,
  metadataOnlyRecords: true,
  managedDoi: true,
  externalDoi: true,
  doiRequired: true,
  externalDoiVersions: true,
  autocompleteNames: "search",
  maxPageSize: 100,
  maxGuestPageSize: 100,
  resourceTypeAliases: {},
  legacyTerms: false,
  deletionRequests: true,
  deletionChecklist: [],
};

const ZENODO: Partial<Profile> = {
  publisher: "Zenodo",
  maxFiles: 100,
  maxStorage: 50e9,
  multipart: false,
  bucketUploads: true,
  emptyFiles: false,
  groups: false,
  restrictedRecords: false,
  metadataOnlyRecords: false,
  externalDoiVersions: false,
  maxGuestPageSize: 25,
  resourceTypeAliases: { "publication-thesis": "publication-dissertation" },
  legacyTerms: true,
  immediateDeletionDays: 30,
  deletionRequests: false,
  customFields: ZENODO_SOFTWARE_FIELDS,
};

/** The servers whose differences are known. */
export const KNOWN_SERVERS: Record<string, { url: string; profile: Partial<Profile> }> = {
  zenodo: { url: "https://zenodo.org", profile: ZENODO },
  "zenodo-sandbox": { url: "https://sandbox.zenodo.org", profile: ZENODO },
};

/** The stock settings, then those known of the server at `url`, then the caller's. */
export function profileFor(url: string | undefined, overrides: Partial<Profile> = {}): Profile {
  const host = url === undefined ? undefined : URL.parse(url)?.hostname.replace(/^www\./, "");
  const known = Object.values(KNOWN_SERVERS).find((server) => new URL(server.url).hostname === host);
  const given = Object.fromEntries(Object.entries(overrides).filter(([, value]) => value !== undefined));
  return { ...STOCK_PROFILE, ...known?.profile, ...given };
}
