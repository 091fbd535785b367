import { lookUp } from "../values/nearest.js";
import { stockTermId } from "../values/terms.js";
import type { Manifest, ManifestAuthor } from "./manifest.js";

// The DESCRIPTION file of an R package.

/** R's names for licences, in lower case and without spaces, where they are not SPDX ids. */
const R_LICENCES: Record<string, string> = {
  cc0: "cc0-1.0",
  cecill: "cecill-2.0",
  "cecill-2": "cecill-2.0",
  apachelicense: "apache-2.0",
  "apachelicense2.0": "apache-2.0",
  "apachelicense(==2)": "apache-2.0",
  "apachelicense(==2.0)": "apache-2.0",
  "apachelicense(>=2)": "apache-2.0",
  "apachelicense(>=2.0)": "apache-2.0",
  "mozillapubliclicense2.0": "mpl-2.0",
};

/** These licences need a `LICENSE` file for the copyright holder. With any other, such a file adds restrictions. */
const TEMPLATE_LICENCES = /^(mit|bsd-[23]-clause)$/;

function licenceId(declared: string): string | undefined {
  const [name = "", extraFile] = declared.toLowerCase().replace(/\s/g, "").split("+");
  const [, family, atLeast, version] = /^([al]?gpl)(?:-|\((?:(>=)|==))(\d(?:\.\d)?)\)?$/.exec(name) ?? [];
  const spdx = family ? `${family}-${Number(version).toFixed(1)}${atLeast ? "+" : ""}` : name;
  const id = lookUp(R_LICENCES, name) ?? stockTermId("licenses", spdx);
  return extraFile && !TEMPLATE_LICENCES.test(id ?? "") ? undefined : id;
}

function licencesOf(field: string | undefined): string[] | undefined {
  const choices = field?.split("|").filter((choice) => !/^\s*file licen[sc]e\s*$/i.test(choice)) ?? [];
  if (choices.length === 0) return undefined;
  const ids = choices.map(licenceId);
  return ids.every((id) => id !== undefined) ? ids : [];
}

const STRING = /"[^"]*"|'[^']*'/.source;
/** An argument of `person()`: an optional name, then a string or a `c()` of strings. It can be left empty. */
const ARGUMENT = new RegExp(`\\s*(?:(\\w+)\\s*=\\s*)?(${STRING}|c\\((?:${STRING}|[^()"'])*\\)|NULL)?\\s*[,)]`, "gy");
const ARGUMENT_ORDER = ["given", "family", "middle", "email", "role"];

/** One call such as `person("Ada", "Example", role = c("aut", "cre"))`, if it names an author. */
function author(call: string): ManifestAuthor[] {
  const values = new Map<string | undefined, string>();
  let position = 0;
  for (const [, name, value = ""] of call.matchAll(ARGUMENT)) {
    const strings = [...value.matchAll(new RegExp(STRING, "g"))].map(([quoted]) => quoted.slice(1, -1));
    const key = name ?? ARGUMENT_ORDER[position++];
    if (strings.length > 0 && !values.has(key)) values.set(key, strings.join(" "));
  }
  if (!/aut|cre/.test(values.get("role") ?? "aut")) return [];
  const given = [values.get("given") ?? values.get("first"), values.get("middle")].filter(Boolean).join(" ");
  const family = values.get("family") ?? values.get("last");
  const orcid = /\d{4}-\d{4}-\d{4}-\d{3}[\dX]/.exec(call)?.[0];
  if (family) return [{ family, given: given || undefined, orcid }];
  return given ? [{ name: given }] : [];
}

export function readRDescription(text: string): Omit<Manifest, "file"> {
  const lines = text.replace(/\n[ \t]+/g, " ").matchAll(/^([\w@]+):(.*)$/gm);
  const fields = new Map([...lines].map(([, key, value]) => [key, value?.trim()]));
  const [name, title] = [fields.get("Package"), fields.get("Title")];
  if (!name) return { authors: [], keywords: [] };
  const calls = fields.get("Authors@R")?.split(/\bperson\s*\(/) ?? [];
  return {
    title: title ? `${name}: ${title}` : name,
    version: fields.get("Version"),
    description: fields.get("Description"),
    authors: calls.slice(1).flatMap((call) => author(call.slice(0, 2000).replace(/\\u([\da-f]{4})/gi, character))),
    keywords: [],
    licences: licencesOf(fields.get("License")),
  };
}

function character(_escape: string, hex: string): string {
  return String.fromCharCode(Number.parseInt(hex, 16));
}
