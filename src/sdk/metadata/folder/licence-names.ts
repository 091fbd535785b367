// How licences are named in their own titles, and in notices such as "Licensed under the Apache License, Version 2.0".
// The patterns match text in lower case whose punctuation has been replaced by spaces.

type IdOf = (match: RegExpMatchArray) => string;

const GNU_FAMILIES: Record<string, string> = { affero: "agpl", lesser: "lgpl", library: "lgpl" };
const withMinorVersion = (version = "") => (version.includes(".") ? version : `${version}.0`);

function gnuId(family: string | undefined, version: string | undefined, orLater: string | undefined): string {
  return `${family}-${withMinorVersion(version)}-${orLater ? "or-later" : "only"}`;
}

function creativeCommonsId([, nonCommercial, condition, version]: RegExpMatchArray): string {
  const derivatives = condition && (condition.trim().startsWith("s") ? "sa" : "nd");
  return ["cc-by", nonCommercial && "nc", derivatives, version].filter(Boolean).join("-");
}

const OR_LATER = "( (?:of the license )?or (?:at your option )?(?:any )?later)?";
const BY_THE_FSF = "(?:as published by the free software foundation (?:either )?)?";

const NAMES: [RegExp, string | IdOf][] = [
  [
    new RegExp(
      `gnu (?:(affero|lesser|library) )?general public license (?:[al]?gpl )?${BY_THE_FSF}(?:version |v ?)(\\d(?:\\.\\d)?)${OR_LATER}`,
      "g",
    ),
    ([, kind = "", version, orLater]) => gnuId(GNU_FAMILIES[kind] ?? "gpl", version, orLater),
  ],
  [
    new RegExp(`\\b([al]?gpl) ?(?:version |v ?)?(\\d(?:\\.\\d)?)\\b${OR_LATER}`, "g"),
    ([, family, version, orLater]) => gnuId(family, version, orLater),
  ],
  [/gnu free documentation license version (1\.\d)/g, ([, version]) => `gfdl-${version}-only`],
  [/attribution( non ?commercial)?( share ?alike| no ?deriv\w*)? (\d\.\d)/g, creativeCommonsId],
  [/(?:\bcc|creativecommons org licenses) by( nc)?( sa| nd)? (\d\.\d)/g, creativeCommonsId],
  [/\bcc0\b|creative commons zero/g, "cc0-1.0"],
  [/\bapache (?:software )?(?:license )?(?:version |v ?)?2(?:\.0)?\b/g, "apache-2.0"],
  [/educational community license version 2\.0/g, "ecl-2.0"],
  [/\bmit (?:expat )?license|license mit\b|^mit$/g, "mit"],
  [/\bisc license/g, "isc"],
  [/\bbsd ([234]) clause|\b([234]) clause bsd/g, ([, after, before]) => `bsd-${after ?? before}-clause`],
  [/mozilla public license (?:version |v )?(1\.1|2\.0)/g, ([, version]) => `mpl-${version}`],
  [/eclipse public license (?:version |v ?)?([12]\.0)/g, ([, version]) => `epl-${version}`],
  [/(?:european union public license|\beupl) (?:version |v ?)?(1\.[012])/g, ([, version]) => `eupl-${version}`],
  [/\bcecill ([bc])\b/g, ([, kind]) => `cecill-${kind}`],
  [/\bcecill (?:license )?(?:version |v ?)?(1\.[01]|2\.[01])/g, ([, version]) => `cecill-${version}`],
  [/artistic license (?:version )?2\.0/g, "artistic-2.0"],
  [/academic free license (?:afl )?(?:version |v ?)?(\d\.\d)/g, ([, version]) => `afl-${version}`],
  [/open software license (?:osl )?(?:version |v ?)?(\d\.\d)/g, ([, version]) => `osl-${version}`],
  [/boost software license version 1\.0/g, "bsl-1.0"],
  [/sil open font license version 1\.1/g, "ofl-1.1"],
  [/lppl version (1\.3c)/g, ([, version]) => `lppl-${version}`],
  [/blue oak model license/g, "blueoak-1.0.0"],
  [/nasa open source agreement version 1\.3/g, "nasa-1.3"],
  [/cern open hardware license version 2 ([psw])/g, ([, kind]) => `cern-ohl-${kind}-2.0`],
  [/open database license/g, "odbl-1.0"],
  [/(?:open data commons|odc) attribution license/g, "odc-by-1.0"],
  [/public domain dedication (?:and )?license pddl/g, "pddl-1.0"],
  [/community data license agreement (permissive|sharing) version 1\.0/g, ([, kind]) => `cdla-${kind}-1.0`],
  [/open government license (?:version |v ?)([123]\.0)/g, ([, version]) => `ogl-uk-${version}`],
  [/license ouverte (?:open license )?(?:version )?2\.0/g, "etalab-2.0"],
  [/free and unencumbered software released into the public domain/g, "unlicense"],
  [/do what the fuck you want to public license/g, "wtfpl"],
];

/** Each licence that `words` names together with its version, and where. */
export function namedLicences(words: string): { id: string; at: number }[] {
  return NAMES.flatMap(([pattern, id]) =>
    [...words.matchAll(pattern)].map((match) => ({ id: typeof id === "string" ? id : id(match), at: match.index })),
  );
}

/** The ways to mention a family of licences without a version, each with the ids that belong to the family. */
const FAMILIES: [mention: RegExp, ids: RegExp][] = [
  [/\bcc by\b|creative commons/, /^cc/],
  [/\b[al]?gpl\b(?! compatible)|general public license/, /gpl|cecill/],
  [/\bapache\b/, /^(apache|ecl)/],
  [/\bbsd\b/, /bsd/],
  [/artistic license/, /^artistic/],
];

/** Whether `words` mentions a kind of licence that none of `ids` is. */
export function mentionsOtherLicence(words: string, ids: string[]): boolean {
  return FAMILIES.some(([mention, family]) => mention.test(words) && !ids.some((id) => family.test(id)));
}
