import { isStockTerm, stockTermId } from "../values/terms.js";
import { mentionsOtherLicence, namedLicences } from "./licence-names.js";

// Tells which licences a licence file holds. A wrong answer would be published for good, so a text that departs from
// the standard one is reported as not recognised.

export interface LicenceText {
  /** The SPDX ids of the licences in the text. */
  ids: string[];
  /** Whether the text also has terms that belong to none of them. */
  hasOtherTerms: boolean;
}

/** A longer text is one of the long licences. These name other licences further down, so only their start counts. */
const LONGEST_NOTICE = 5000;
const START_OF_LONG_TEXT = 1200;
/** No permissive licence comes near this length, even with a title and a few sentences about the project. */
const LONGEST_PERMISSIVE = 2600;

const RESTRICTIONS =
  /commons clause|good not evil|(academic|research|educational|personal) (use|purposes?) only|(only|solely) for (academic|research|education)|not (be used )?for (any )?commercial|commercial (use|license)|may not be sold|proprietary|with the following (modification|exception)/;
const NON_COMMERCIAL = /non ?commercial|non ?profit/;

/** Sentences that only the full text of one licence has. They show a second licence that follows the first. */
const FULL_TEXTS: [RegExp, string][] = [
  [/terms and conditions for use reproduction and distribution/, "apache-2.0"],
  [/gnu general public license version 3 29 june 2007/, "gpl-3.0-only"],
  [/gnu general public license version 2 june 1991/, "gpl-2.0-only"],
  [/gnu lesser general public license version 3 29 june 2007/, "lgpl-3.0-only"],
  [/gnu lesser general public license version 2\.1 february 1999/, "lgpl-2.1-only"],
  [/gnu affero general public license version 3 19 november 2007/, "agpl-3.0-only"],
  [/mozilla public license version 2\.0 1 definitions/, "mpl-2.0"],
  [/cc0 1\.0 universal (creative commons corporation|statement of purpose)/, "cc0-1.0"],
];

/** Licences whose text includes, or names at its start, another one that does not apply by itself. */
const BUILDS_ON: [RegExp, RegExp][] = [
  [/^lgpl-/, /^gpl-/],
  [/^ecl-/, /^apache-/],
  [/^bsd-2-clause-/, /^bsd-2-clause$/],
  [/^bsd-3-clause-/, /^bsd-3-clause$/],
  [/^(mit-0|x11)$/, /^mit$/],
];

/** The text in lower case, without punctuation, markup, SPDX tags and the lines that name copyright holders. */
function wordsOf(text: string): string {
  return text
    .toLowerCase()
    .replace(/(?<=gpl-?v?\d(\.\d)?)\+/g, " or later")
    .replace(/^.{0,10}spdx-[\w-]+:.*$/gm, "")
    .replace(/^[\s#*>-]{0,40}(copyright (\(c\)|©|\d{4})|©)(?!.*(permission|redistribution|licen[sc]e)).*$/gm, "")
    .replace(/[^\p{L}\d.]+|\.(?!\d)|(?<!\d)\./gu, " ")
    .replace(/ +/g, " ")
    .replaceAll("licence", "license")
    .trim();
}

/** The conditions of a permissive licence: what stands between its grant and its disclaimer. */
function conditionsAfter(words: string, start: number): string {
  const rest = words.slice(start, start + LONGEST_PERMISSIVE);
  return rest.slice(0, /\bth(is|e) (\w+ ){0,3}is (provided|distributed)/.exec(rest)?.index);
}

const countDuties = (conditions: string) => conditions.match(/\b(must|shall|should|required)\b/g)?.length ?? 0;

function threeClauseVariant(conditions: string, words: string): string {
  if (conditions.includes("no express or implied licenses")) return "bsd-3-clause-clear";
  return words.includes("no obligation whatsoever to provide") ? "bsd-3-clause-lbnl" : "bsd-3-clause";
}

function bsdVariant(conditions: string, words: string): string | undefined {
  const duties = countDuties(conditions);
  if (conditions.includes("advertising materials")) return duties <= 3 ? "bsd-4-clause" : undefined;
  if (conditions.includes("of any form whatsoever must retain")) return "bsd-3-clause-attribution";
  if (conditions.includes("contributor hereby grants")) return "bsd-2-clause-patent";
  if (duties > 2 || conditions.length > 1000) return undefined;
  if (!conditions.includes("in binary form")) return conditions.length < 300 ? "bsd-1-clause" : undefined;
  if (conditions.includes("endorse or promote")) return threeClauseVariant(conditions, words);
  if (conditions.length > 560) return undefined;
  return words.includes("views and conclusions contained") ? "bsd-2-clause-views" : "bsd-2-clause";
}

function mitVariant(conditions: string, words: string): string | undefined {
  if (conditions.includes("endorse or promote")) return conditions.includes("deal with the") ? "ncsa" : undefined;
  if (conditions.length > 680 || countDuties(conditions) > 1) return undefined;
  if (!conditions.includes("following condition")) return countDuties(conditions) === 0 ? "mit-0" : undefined;
  return words.includes("except as contained in this notice") ? "x11" : "mit";
}

function iscVariant(conditions: string): string | undefined {
  if (conditions.length > 280) return undefined;
  return conditions.includes("provided that") ? "isc" : "0bsd";
}

/** The short licences often have no title, and differ from each other by a clause. Each is found by its first words. */
const PERMISSIVE: [RegExp, (conditions: string, words: string) => string | undefined][] = [
  [/redistribution and use in source and binary forms/g, bsdVariant],
  [/permission is hereby granted free of charge to any person obtaining a copy of th\w+ (?!font)/g, mitVariant],
  [/permission to use copy modify and (or )?distribute this software for any purpose with or without fee/g, iscVariant],
  [/permission is granted to anyone to use this software for any purpose including commercial/g, () => "zlib"],
];

/** A CeCILL text states its version apart from its name, in some versions on its last line. */
function cecillVersion(words: string): string[] {
  if (!/cecill/.test(words.slice(0, START_OF_LONG_TEXT)) || /cecill [bc]\b/.test(words.slice(0, 200))) return [];
  const [, version] = /version (1|1\.1|2\.0|2\.1) (?:dated|du|of) \d\d/.exec(words) ?? [];
  return version ? [`cecill-${version === "1" ? "1.0" : version}`] : [];
}

/** The full text of a GNU licence cannot say whether later versions apply. A notice or a manifest can. */
export function withDeclaredVersions(ids: string[], declared: string[]): string[] {
  return ids.map((id) => declared.find((other) => other === id.replace(/-only$/, "-or-later")) ?? id);
}

/** The licences that remain once each is named once, and those that another one only builds on are removed. */
export function distinctLicences(ids: string[]): string[] {
  const isBuiltOn = (id: string) =>
    BUILDS_ON.some(([upper, lower]) => lower.test(id) && ids.some((other) => upper.test(other)));
  return [...new Set(withDeclaredVersions(ids, ids))].filter((id) => !isBuiltOn(id));
}

export function recogniseLicences(text: string): LicenceText {
  const words = wordsOf(text);
  const tag = /SPDX-License-Identifier:\s*([\w.+-]+)[\s*/>-]*$/im.exec(text.slice(0, LONGEST_NOTICE))?.[1];
  const tagged = [tag && stockTermId("licenses", tag)].filter((id): id is string => Boolean(id));
  // Above a licence's text, a tag is often about the file itself. It counts only where it stands alone.
  if (words.length < 40 && tagged.length > 0) return { ids: tagged, hasOtherTerms: false };

  const isLong = words.length > LONGEST_NOTICE;
  const named = namedLicences(isLong ? words.slice(0, START_OF_LONG_TEXT) : words);
  const permissive = PERMISSIVE.flatMap(([grant, variant]) =>
    [...words.matchAll(grant)].slice(0, 100).map(({ index }) => variant(conditionsAfter(words, index), words)),
  );
  const found = [
    ...named.map(({ id }) => id),
    ...cecillVersion(words),
    ...permissive.filter((id) => id !== undefined),
    ...FULL_TEXTS.filter(([sentence]) => sentence.test(words)).map(([, id]) => id),
  ];
  const ids = withDeclaredVersions(distinctLicences(found), tagged);

  // What the project wrote itself is all of a short text, and what stands before the title of a long one.
  const ownWords = isLong ? words.slice(0, Math.min(START_OF_LONG_TEXT, ...named.map(({ at }) => at))) : words;
  const isRestricted =
    RESTRICTIONS.test(ownWords) || (NON_COMMERCIAL.test(ownWords) && !ids.some((id) => /-nc-|unlicense/.test(id)));
  const hasAdditions = ids.length === 1 && permissive.length === 1 && words.length > LONGEST_PERMISSIVE;
  const isChanged = permissive.includes(undefined) || words.includes("commons clause");
  const known = ids.filter((id) => isStockTerm("licenses", id));
  const mentionsOther = mentionsOtherLicence(ownWords, ids) || /under the terms of either/.test(ownWords);
  const hasUnknown = known.length === 0 || known.length < ids.length || mentionsOther;
  return { ids: known, hasOtherTerms: isRestricted || hasAdditions || isChanged || hasUnknown };
}
