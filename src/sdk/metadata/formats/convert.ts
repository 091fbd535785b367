import path from "node:path";
import type { Profile } from "../../profile.js";
import { folderLicence } from "../folder/licence.js";
import type { Findings } from "../messages.js";
import { type Branch, isBranch, type Tree } from "../read/tree.js";
import { fromCff } from "./cff.js";
import { fromCodeMeta } from "./codemeta.js";
import { dataCiteAttributes, fromDataCite } from "./datacite.js";
import type { ForeignFormat } from "./detect.js";
import { type Conversion, Fields, withPlaces } from "./fields.js";
import { fromZenodo } from "./zenodo.js";

/** Another tool's file as a record file in the short form. All that does not carry over is named in `findings`. */
export async function convert(
  format: ForeignFormat,
  tree: Branch,
  { file, findings, profile }: { file?: string; findings: Findings; profile?: Profile },
): Promise<Conversion> {
  let content = format === "DataCite" ? dataCiteAttributes(tree) : tree;
  // Zenodo's old API wraps the same keys in `metadata`.
  if (format === ".zenodo.json" && isBranch(tree.metadata))
    content = { ...tree, ...tree.metadata, metadata: undefined };
  const fields = new Fields(content, findings);
  const conversion =
    format === ".zenodo.json"
      ? fromZenodo(fields, {
          legacyTerms: profile?.legacyTerms ?? true,
          folderLicence: file === undefined ? undefined : (await folderLicence(path.dirname(file)))?.id,
        })
      : { "CITATION.cff": fromCff, CodeMeta: fromCodeMeta, DataCite: fromDataCite }[format](fields);
  fields.finish();
  const placedIn = (part: Tree) => withPlaces(part, fields.place ?? { file }) as Branch;
  return {
    ...conversion,
    file: placedIn(conversion.file),
    fallback: conversion.fallback && placedIn(conversion.fallback),
  };
}
