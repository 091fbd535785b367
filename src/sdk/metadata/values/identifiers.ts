import { domainToASCII } from "node:url";
import type { Fault, ProblemCode } from "../messages.js";
import { lookUp } from "./nearest.js";
import { FUNDER_RORS } from "./stock.js";

interface Scheme {
  label: string;
  example: string;
  /** The label or the resolver's address that may stand before the identifier proper. */
  prefix?: RegExp;
  shape: RegExp;
  /** Puts a bare identifier into the form that is sent. */
  tidy?(bare: string): string;
  /** Whether the check digit fits. */
  checks?(tidied: string): boolean;
  /** Why the server would not keep an identifier that is well formed. */
  refusal?(tidied: string): ProblemCode | undefined;
}

/** An identifier in capitals, without its spaces and hyphens. */
const compact = (text: string) => text.replace(/[\s\u2010-\u2015-]/g, "").toUpperCase();
const digits = (text: string) => [...compact(text)].map((digit) => (digit === "X" ? 10 : Number(digit)));
const weightedSum = (text: string, weight: (i: number, length: number) => number) =>
  digits(text).reduce((sum, digit, i, all) => sum + digit * weight(i, all.length), 0);
/** Groups the characters in fours, as ORCIDs and ISSNs are written. */
const inFours = (text: string) => (/^(\d{4}-)+\d{4}$/.test(text) ? text : compact(text).replace(/(.{4})(?=.)/g, "$1-"));

/** ISO 7064 MOD 11-2, which ORCID and ISNI use. */
const mod11_2 = (text: string) => weightedSum(text, (i) => 2 ** (15 - i)) % 11 === 1;
const mod11 = (text: string) => weightedSum(text, (i, length) => length - i) % 11 === 0;
const mod10 = (text: string) => weightedSum(text, (i) => (i % 2 ? 3 : 1)) % 10 === 0;

/** The blocks of the ISNI numbers that belong to ORCID, without the check digit. */
const ORCID_BLOCKS = [
  { first: 15_000_000, last: 35_000_000 },
  { first: 900_000_000_000, last: 900_100_000_000 },
];

function isInOrcidBlock(orcid: string): boolean {
  const number = Number(compact(orcid).slice(0, -1));
  return ORCID_BLOCKS.some(({ first, last }) => number >= first && number <= last);
}

/** The server keeps only nine characters of a GND id without a hyphen, unless the id starts with 10, 11 or 12. */
const isGndCutShort = (gnd: string) => /^(1[3-9]|3\d)\d{7}[\dX]$/.test(gnd);

/** Matches a label such as `doi:`, or the address of a resolver. */
function prefix(label: string, address?: string): RegExp {
  const site = address === undefined ? "" : `|(?:https?://)?(?:www\\.)?${address}`;
  return new RegExp(`^(?:${label}(?::\\s*|\\s+)${site})`, "i");
}

const issn = (label: string): Scheme => ({
  label,
  example: "0378-5955",
  prefix: prefix("[elp]?-?issn"),
  shape: /^\d{4}-\d{3}[\dX]$/,
  tidy: inFours,
  checks: mod11,
});
const anything = (label: string): Scheme => ({ label, example: "", shape: /./ });

const SCHEMES: Record<string, Scheme> = {
  doi: {
    label: "DOI",
    example: "10.1234/abcd",
    prefix: prefix("doi", "(?:dx\\.)?doi\\.org/"),
    shape: /^10\.\d+(\.\d+)*\/.+$/,
  },
  orcid: {
    label: "ORCID",
    example: "0000-0002-1825-0097",
    prefix: prefix("orcid", "orcid\\.org/"),
    shape: /^(\d{4}-){3}\d{3}[\dX]$/,
    tidy: (bare) => inFours(bare.replace(/\/$/, "")),
    checks: mod11_2,
    refusal: (orcid) => (isInOrcidBlock(orcid) ? undefined : "orcid_not_issued"),
  },
  ror: {
    label: "ROR id",
    example: "01ggx4157",
    prefix: prefix("ror", "ror\\.org/"),
    shape: /^0[a-z\d]{6}\d\d$/,
    tidy: (bare) => bare.toLowerCase().replace(/\/$/, ""),
  },
  isni: {
    label: "ISNI",
    example: "0000 0001 2156 142X",
    prefix: prefix("isni", "isni\\.org/(?:isni/)?"),
    shape: /^(\d[ -]?){15}[\dX]$/i,
    checks: mod11_2,
  },
  gnd: {
    label: "GND id",
    example: "118540238",
    prefix: prefix("gnd", "d-nb\\.info/gnd/"),
    shape: /^([13]\d{7,8}[\dX]|[1-9]\d{0,7}-[\dX])$/,
    tidy: (bare) => bare.toUpperCase(),
    refusal: (gnd) => (isGndCutShort(gnd) ? "gnd_cut_short" : undefined),
  },
  arxiv: {
    label: "arXiv id",
    example: "arXiv:2101.00001",
    prefix: prefix("arxiv", "arxiv\\.org/abs/"),
    shape: /^arXiv:(([a-z-]+(\.[a-z]{2})?\/)?\d{4}\.\d{4,5}|[a-z-]+(\.[a-z]{2})?\/\d{5,})(v\d+)?$/i,
    tidy: (bare) => `arXiv:${bare}`,
  },
  isbn: {
    label: "ISBN",
    example: "978-3-16-148410-0",
    prefix: prefix("isbn(?:-1[03])?"),
    shape: /^(97[89][ -]?)?(\d[ -]?){9}[\dX]$/i,
    checks: (text) => (compact(text).length === 10 ? mod11(text) : mod10(text)),
  },
  issn: issn("ISSN"),
  eissn: issn("EISSN"),
  lissn: issn("LISSN"),
  handle: {
    label: "Handle",
    example: "20.500.12345/67",
    prefix: prefix("hdl", "hdl\\.handle\\.net/"),
    shape: /^[^/.]+(\.[^/.]+)*\/.*$/,
  },
  pmid: {
    label: "PubMed id",
    example: "12082125",
    prefix: prefix("pmid", "pubmed\\.ncbi\\.nlm\\.nih\\.gov/"),
    shape: /^\d+$/,
    tidy: (bare) => bare.replace(/\/$/, ""),
  },
  wikidata: {
    label: "Wikidata id",
    example: "Q42",
    prefix: prefix("wikidata", "wikidata\\.org/(?:entity|wiki)/"),
    shape: /^Q\d+$/i,
  },
  ads: {
    label: "Bibcode",
    example: "2011ApJS..192...18K",
    prefix: prefix("ads"),
    shape: /^\d{4}[A-Za-z]\S{13}[A-Za-z.:]$/,
  },
  ark: {
    label: "ARK",
    example: "ark:/13030/tf5p30086k",
    shape: /^(http:\/\/[^/]+\/)?ark:\/?[\db-df-hjkmnp-tv-xz]+\/.+$/,
  },
  lsid: { label: "LSID", example: "urn:lsid:ubio.org:namebank:11815", shape: /^urn:lsid:[^:]+(:[^:]+){2,3}$/i },
  urn: {
    label: "URN",
    example: "urn:nbn:de:101:1-201102033592",
    shape: /^urn:.+/,
    tidy: (bare) => bare.replace(/^urn:/i, "urn:"),
  },
  purl: {
    label: "PURL",
    example: "https://purl.org/dc/terms",
    shape: /^https?:\/\/purl\.(org|oclc\.org|net|com|fdlp\.gov)\//,
  },
  url: { label: "URL", example: "https://example.org/page", shape: /^[a-z][a-z\d+.-]*:\/\/[^\s/?#]+/i },
  ean13: { label: "EAN-13", example: "4006381333931", shape: /^\d{13}$/, checks: mod10 },
  istc: { label: "ISTC", example: "0A9-2002-12B4A105-7", shape: /^([\da-f][ -]?){16}$/i },
  cstr: { label: "CSTR", example: "31253.11.sciencedb.13238", shape: /^(cstr:)?([\w-]+\.){3}[\w-]+$/i },
  rrid: { label: "RRID", example: "RRID:SCR_003070", shape: /^(rrid:)?[a-z][\w-]*_[\w-]+$/i },
  crossreffunderid: anything("Crossref Funder ID"),
  grid: anything("GRID"),
  igsn: anything("IGSN"),
  upc: anything("UPC"),
  w3id: anything("W3ID"),
  geonames: anything("GeoNames"),
  other: anything("Other"),
};

const NOT_FOR_WORKS = ["orcid", "ror", "gnd", "geonames"];

/** The schemes that a stock server takes, by what is identified. */
export const IDENTIFIER_SCHEMES = {
  work: Object.keys(SCHEMES).filter((scheme) => !NOT_FOR_WORKS.includes(scheme)),
  party: ["orcid", "isni", "gnd", "ror"],
  award: ["doi", "url"],
  place: ["wikidata", "geonames"],
} satisfies Record<string, readonly string[]>;

export type Identified = keyof typeof IDENTIFIER_SCHEMES;

export function schemeLabel(scheme: string): string {
  return lookUp(SCHEMES, scheme)?.label ?? scheme;
}

/** An identifier without its resolver's address or label, in the form that is sent. */
export function normalIdentifier(scheme: string, typed: string): string {
  const { prefix, tidy, shape } = lookUp(SCHEMES, scheme) ?? {};
  const text = typed.trim();
  let bare = prefix ? text.replace(prefix, "") : text;
  if (bare !== text && /^https?:/i.test(text)) {
    bare = bare.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
  }
  const tidied = tidy?.(bare) ?? bare;
  // What is wrong stays as it was typed, so that its message can quote it.
  return shape?.test(tidied) ? tidied : text;
}

/** The same text for every spelling of one identifier, the server's included. */
export function identifierKey(scheme: string, typed: string): string {
  const id = normalIdentifier(scheme, typed);
  if (scheme === "arxiv") return id.replace(/:[^/]+\/(?=\d{4}\.)/, ":").replace(/\.[a-z]{2}\//i, "/");
  if (scheme !== "isbn") return id;
  // The server turns an ISBN-10 into an ISBN-13, which has another check digit.
  const bare = compact(id);
  return (bare.length === 10 ? `978${bare}` : bare).slice(0, 12);
}

export function identifierFault(scheme: string, value: string): Fault | undefined {
  const known = lookUp(SCHEMES, scheme);
  if (!known) return undefined;
  const id = normalIdentifier(scheme, value);
  const params = { value, scheme: known.label, example: known.example };
  if (!known.shape.test(id)) return { code: "identifier_invalid", params };
  const code = known.checks?.(id) === false ? "check_digit" : known.refusal?.(id);
  return code && { code, params };
}

/** The schemes that can be told from the identifier alone, with no label before it. */
const TELLTALE_SHAPES: Record<string, RegExp> = {
  doi: /^10\.\d{4,}(\.\d+)*\/./,
  orcid: /^000[09]-\d{4}-\d{4}-\d{3}[\dX]$/i,
  ror: /^0[a-z\d]{6}\d\d$/i,
  isni: /^(\d{4} ){3}\d{3}[\dX]$/i,
  isbn: /^97[89](-?\d){10}$|^(?=.{13}$)\d+-\d+-\d+-[\dX]$/i,
  issn: /^\d{4}-\d{3}[\dX]$/i,
  arxiv: /^\d\d(0[1-9]|1[0-2])\.\d{4,5}(v\d+)?$/,
  wikidata: /^Q\d+$/,
  ads: /^\d{4}[A-Za-z][\w&.]{13}[A-Z]$/,
  ark: /^ark:/,
  lsid: /^urn:lsid:/i,
  urn: /^urn:/i,
  rrid: /^rrid:/i,
  handle: /^20\.\d+(\.\d+)*\/./,
  url: /^[a-z][a-z\d+.-]*:\/\//i,
};

/** An identifier's scheme, where its label, its address or its look makes that plain. */
export function inferScheme(typed: string, of: Identified = "work"): string | undefined {
  const text = typed.trim();
  const allowed = IDENTIFIER_SCHEMES[of];
  return (
    allowed.find((scheme) => SCHEMES[scheme]?.prefix?.test(text)) ??
    Object.entries(TELLTALE_SHAPES).find(([scheme, look]) => allowed.includes(scheme) && look.test(text))?.[0]
  );
}

const LINK = /^(?:https?|ftps?):\/\/(?:[^\s/@]+@)?(?<host>\[[\da-f:]+\]|[^\s/?#:]+)(?::\d+)?(?:[/?]\S*)?$/i;
const DOMAIN_NAME = /^(?:[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?\.)+[a-z\d-]{2,}\.?$/i;
const OTHER_HOST = /^(?:localhost|(?:\d{1,3}\.){3}\d{1,3}|\[.*\])$/i;

/** A link with its host in ASCII, since the server refuses a host in any other script. */
export function normalUrl(typed: string): string {
  const host = LINK.exec(typed)?.groups?.host;
  return host && /[^ -~]/.test(host) ? typed.replace(host, domainToASCII(host) || host) : typed;
}

/** Why the server would refuse a link. */
export function urlFault(value: string): Fault | undefined {
  const host = LINK.exec(value)?.groups?.host ?? "";
  return DOMAIN_NAME.test(host) || OTHER_HOST.test(host) ? undefined : { code: "url_invalid", params: { value } };
}

/** The vocabulary id of an organisation that is given by its ROR id, or of a well-known funder by its DOI. */
export function organisationId(typed: string): string | undefined {
  // A name can start with the word "Ror", so the label counts only with its colon.
  const looksLikeRor = /\bror(\.org\/|:)|^0[a-z\d]{6}\d\d$/i.test(typed);
  if (looksLikeRor && inferScheme(typed, "party") === "ror") return normalIdentifier("ror", typed);
  const [, funder] = /\b10\.13039\/(\d+)$/.exec(typed) ?? [];
  return funder === undefined ? undefined : FUNDER_RORS[funder];
}
