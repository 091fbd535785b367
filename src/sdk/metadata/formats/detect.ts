import path from "node:path";
import { type Branch, isBranch, listOf } from "../read/tree.js";
import { squash } from "../values/nearest.js";
import { textAt } from "./layer-fields.js";

export type ForeignFormat =
  | "CITATION.cff"
  | ".zenodo.json"
  | "CodeMeta"
  | "DataCite"
  | "DataCite XML"
  | "RO-Crate"
  | "Data Package"
  /** CSL JSON, into which BibTeX and RIS are read too. */
  | "citation";

/** What speaks for one format. Keys are in lower case and without separators. */
interface Signs {
  format: ForeignFormat | undefined;
  fileName: RegExp;
  /** The keys that nearly every file of this format has. */
  signature: RegExp;
  /** Its other keys, as far as they tell it from the other formats. */
  keys: RegExp;
}

const RECORD_FILE: Signs = {
  format: undefined,
  fileName: /^record\.(ya?ml|json)$/,
  signature: /^(type|resourcetype)$/,
  keys: /^(date|related|access|embargo|share|community|record|rights|languages|descriptionfile|customfields|pids)$/,
};

const FORMATS: Signs[] = [
  RECORD_FILE,
  {
    format: "CITATION.cff",
    fileName: /\.cff$/,
    signature: /^cffversion$/,
    keys: /^(message|datereleased|preferredcitation|repositorycode|repositoryartifact|licenseurl)$/,
  },
  {
    format: ".zenodo.json",
    fileName: /zenodo\.json$/,
    signature: /^uploadtype$/,
    keys: /^(publicationtype|imagetype|accessright|embargodate|prereservedoi|communities|grants|(journal|conference|imprint|partof|thesis)\w+)$/,
  },
  {
    format: "CodeMeta",
    fileName: /codemeta\.json(ld)?$/,
    signature: /^@(context|type|graph)$/,
    keys: /^(@id|coderepository|programminglanguage|developmentstatus|datepublished|datecreated|softwareversion)$/,
  },
  {
    format: "DataCite",
    fileName: /datacite\.(json|ya?ml)$/,
    signature: /^(titles|schemaversion)$/,
    keys: /^(publicationyear|types|rightslist|descriptions|fundingreferences|geolocations)$/,
  },
  {
    format: "Data Package",
    fileName: /datapackage\.(json|ya?ml)$/,
    signature: /^resources$/,
    keys: /^(licenses|sources|homepage|profile)$/,
  },
];

// A file's name outweighs any one key, so adding a key to a file with the usual name never changes its format.
const WEIGHT = { fileName: 3, signature: 2, key: 1 };

/** The server's own JSON names its creators in a way that no other format does. */
function isServerJson({ metadata }: Branch): boolean {
  const creators = isBranch(metadata) ? listOf(metadata.creators) : [];
  return creators.length > 0 && creators.every((creator) => isBranch(creator) && "person_or_org" in creator);
}

/** The id of the entity that describes a crate's own metadata file. */
export const CRATE_DESCRIPTOR = /(^|[/-])ro-crate-metadata\.json(ld)?$/;

function isCrate(tree: Branch): boolean {
  return listOf(tree["@graph"]).some((node) => CRATE_DESCRIPTOR.test(textAt(node, "@id") ?? ""));
}

/** Only CSL JSON writes a date as `date-parts` and a name as `family`. Crossref's API wraps it in `message`. */
function isCitation({ issued, author, message }: Branch): boolean {
  const hasCslName = listOf(author).some((one) => isBranch(one) && ("family" in one || "literal" in one));
  return hasCslName || (isBranch(issued) && "date-parts" in issued) || (isBranch(message) && isCitation(message));
}

/** Which other tool's format a file has, by its name and its keys. It is `undefined` for a record file. */
export function formatOf(tree: Branch, file = ""): ForeignFormat | undefined {
  if (listOf(tree.data).some((data) => isBranch(data) && isBranch(data.attributes))) return "DataCite";
  if (isServerJson(tree)) return undefined;
  if (isCrate(tree)) return "RO-Crate";
  if (isCitation(tree)) return "citation";
  // Zenodo's old API wraps its keys in `metadata`.
  const keys = [...Object.keys(tree), ...(isBranch(tree.metadata) ? Object.keys(tree.metadata) : [])].map(squash);
  const name = path.basename(file).toLowerCase();
  const candidates = FORMATS.map((signs) => {
    const weights = keys.map((key) => {
      if (signs.signature.test(key)) return WEIGHT.signature;
      return signs.keys.test(key) ? WEIGHT.key : 0;
    });
    const isNamed = signs.fileName.test(name);
    const score = weights.reduce((sum: number, weight) => sum + weight, isNamed ? WEIGHT.fileName : 0);
    return { format: signs.format, score, firstSign: isNamed ? -1 : weights.findIndex(Boolean) };
  });
  // Between equals, the name or else the key that was written first decides. With no sign at all, it is a record file.
  const [best] = candidates.sort((a, b) => b.score - a.score || a.firstSign - b.firstSign);
  return best?.format;
}
