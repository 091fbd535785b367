/** Which server the practice repository takes after: a stock InvenioRDM, or Zenodo. */
export type PracticeFlavor = "stock" | "zenodo";

/** How the flavors differ. */
export interface Traits {
  /** Where `repo practice` listens. Clients key their local state by address, so each flavor has its own. */
  port: number;
  digitIds: boolean;
  /** What stands before a record's id in its DOI. 10.5072 is a test prefix, which resolves nowhere. */
  doiStem: string;
  maxFiles: number;
  maxBytes: number;
  /** The largest request that the usual route for a file's content takes. Larger ones are a 413. */
  maxStream: number;
  /** Whether it has the bucket route of Zenodo's older API. */
  bucketRoute: boolean;
  /** The bytes by which the owner may raise quotas, over all their records. */
  quotaAllowance: number;
  /** For how many days after publishing the owner may unlock a record's files. */
  unlockDays: number;
  /** The largest page of a record search, with a token and without one. */
  maxPage: number;
  maxGuestPage: number;
  /** Whether plain `application/json` gives a record in Zenodo's old shape. */
  oldShape: boolean;
  multipart: boolean;
  emptyFiles: boolean;
  restrictedRecords: boolean;
  metadataOnly: boolean;
  groups: boolean;
  externalDoiVersions: boolean;
  /** Resource types that are saved under another id. */
  typeAliases: Map<string, string>;
  /** Ids beyond the stock ones, by vocabulary. */
  extraTerms: Map<string, string>;
  /** Custom fields beyond the stock ones, which are kept unchecked. */
  extraFields?: RegExp;
}

const stock: Traits = {
  port: 5090,
  digitIds: false,
  doiStem: "10.5072/",
  maxFiles: 100,
  maxBytes: 1e10,
  maxStream: Number.POSITIVE_INFINITY,
  bucketRoute: false,
  quotaAllowance: 0,
  unlockDays: 0,
  maxPage: 10_000,
  maxGuestPage: 10_000,
  oldShape: false,
  multipart: true,
  emptyFiles: true,
  restrictedRecords: true,
  metadataOnly: true,
  groups: true,
  externalDoiVersions: true,
  typeAliases: new Map(),
  extraTerms: new Map(),
};

const zenodo: Traits = {
  port: 5091,
  digitIds: true,
  doiStem: "10.5072/zenodo.",
  maxFiles: 100,
  maxBytes: 50e9,
  maxStream: 100 * 2 ** 20,
  bucketRoute: true,
  quotaAllowance: 150e9,
  unlockDays: 30,
  maxPage: 100,
  maxGuestPage: 25,
  oldShape: true,
  multipart: false,
  emptyFiles: false,
  restrictedRecords: false,
  metadataOnly: false,
  groups: false,
  externalDoiVersions: false,
  typeAliases: new Map([["publication-thesis", "publication-dissertation"]]),
  extraTerms: new Map([
    [
      "licenses",
      "other-open=Other (Open); other-closed=Other (Not Open); other-pd=Other (Public Domain); other-at=Other (Attribution); other-nc=Other (Non-Commercial)",
    ],
    ["descriptiontypes", "Notes"],
  ]),
  extraFields: /^(legacy|dwc|ac|dc|openbiodiv|obo|gbif-dwc):/,
};

export const TRAITS: Record<PracticeFlavor, Traits> = { stock, zenodo };
