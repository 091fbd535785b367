import type { Profile } from "../../profile.js";
import type { Branch, Leaf, Tree } from "../read/tree.js";
import { normalIdentifier } from "../values/identifiers.js";
import { stockTermId } from "../values/terms.js";
import type { MapReader } from "./map-reader.js";
import { setOption } from "./report.js";

// What the converters of all formats share.

/** Turns another tool's format into a record file in the short form. */
export interface Converter {
  /** Matches the dotted keys that the format has but a record has no field for. */
  unusedKeys: RegExp;
  /** The map that holds the metadata, where the format wraps it or has several ways to write it. */
  unwrap?(tree: Branch): Branch;
  convert(file: MapReader, profile: Profile | undefined): Branch;
}

/** The entries of all the lists, or `undefined` if there are none, since an empty list would clear the field. */
export function listIfAny(...lists: (Tree | Tree[])[]): Tree[] | undefined {
  const list = lists.flat().filter((item) => item !== undefined);
  return list.length > 0 ? list : undefined;
}

export function joinedText(parts: (Leaf | undefined)[], separator: string): Leaf | undefined {
  const given = parts.filter((part) => part !== undefined);
  return given[0]?.with(given.map(({ text }) => text).join(separator));
}

/** The licences in a text such as `MIT License` or `MIT OR Apache-2.0`. A text that names none stays as it is. */
export function licencesIn(typed: Leaf): Leaf[] {
  const names = typed.text.replace(/^\((.*)\)$/, "$1").split(/ OR | AND |[,;]/);
  const ids = names.map((name) => stockTermId("licenses", name.trim().replace(/ licen[sc]e\b/i, "")));
  return ids.every((id) => id !== undefined) ? ids.map((id) => typed.with(id)) : [typed];
}

/**
 * A DOI in another tool's file is the paper's, or one that a server gave out: to an earlier release, to all versions, or in
 * advance to this one. Sending it as the record's own would make it an outside DOI, which ends the record's versions.
 */
export function leaveOutDoi(map: MapReader, key: string, typed: Leaf): void {
  const doi = normalIdentifier("doi", typed.text);
  const reason = `the server gives each version its DOI. To continue the record that has ${doi}, use ${setOption(`record=${doi}`)}. If it is a DOI from elsewhere that this record should take, use ${setOption(`doi=${doi}`)}`;
  map.leaveOut("note", key, typed, reason, { doi });
}

export function hasCustomField(profile: Profile | undefined, name: string): boolean {
  return Boolean(profile?.customFields?.some((field) => field.name === name));
}

/** The custom field for a software's repository, on a server that has it. */
export function repositoryField(address: Leaf | undefined, profile: Profile | undefined): Branch {
  const name = "code:codeRepository";
  return address && /^https?:/.test(address.text) && hasCustomField(profile, name) ? { [name]: address } : {};
}
