import path from "node:path";
import { type Branch, isBranch, listOf, type Tree } from "../read/tree.js";
import { squash } from "../values/nearest.js";

export type ForeignFormat = "CITATION.cff" | ".zenodo.json" | "CodeMeta" | "DataCite";

const keysOf = (tree: Tree) => new Set(isBranch(tree) ? Object.keys(tree).map(squash) : []);
const ZENODO_KEYS =
  /^(uploadtype|publicationtype|imagetype|accessright|embargodate|prereservedoi|communities|grants|(journal|conference|imprint|partof|thesis)\w+)$/;

/** Which other tool's format a file has, by its content. Its name settles only what the content leaves open. */
export function formatOf(tree: Branch, file = ""): ForeignFormat | undefined {
  const keys = keysOf(tree);
  const has = (...names: string[]) => names.some((name) => keys.has(name));
  const name = path.basename(file).toLowerCase();
  if (has("cffversion", "preferredcitation", "datereleased") || (has("message") && has("authors")))
    return "CITATION.cff";
  if (has("@context", "@type")) return "CodeMeta";
  if (
    has("titles", "publicationyear", "rightslist", "schemaversion") ||
    listOf(tree.data).some((one) => keysOf(one).has("attributes"))
  ) {
    return "DataCite";
  }
  if ([...keys, ...keysOf(tree.metadata)].some((key) => ZENODO_KEYS.test(key) && !(key === "grants" && has("type"))))
    return ".zenodo.json";
  if (name.endsWith(".cff") && has("authors", "message")) return "CITATION.cff";
  const native = has("type", "resourcetype") || keysOf(tree.metadata).has("resourcetype");
  if (name.endsWith("zenodo.json") && !native) return ".zenodo.json";
  return undefined;
}
