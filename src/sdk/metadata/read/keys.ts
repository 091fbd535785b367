import type { FieldProfile } from "../fields/look-up.js";
import { fileShape } from "../schema/record-file.js";
import { type Shape, takesAnything } from "../schema/shapes.js";
import { lookUp, nearest, squash } from "../values/nearest.js";

// Which key of a record file is meant by what someone typed.

type Keys = NonNullable<Shape["keys"]>;

/** Other words for a key, without separators. Each counts only where the key itself is allowed. */
const SYNONYMS: Record<string, string[]> = {
  license: ["licence", "licences"],
  organization: ["organisation"],
  community: ["communities"],
  creators: ["author", "authors"],
  family_name: ["family", "lastname", "surname"],
  given_name: ["given", "firstname"],
  lang: ["language"],
  link: ["url"],
  related: ["relatedworks"],
  lat: ["latitude"],
  lon: ["longitude", "lng"],
  program: ["programme"],
  expires: ["expiresat"],
};

/** Keys that are refused, each with the one to suggest for it. */
const SUGGESTED_FOR: Record<string, string> = {
  name: "title",
  abstract: "description",
  tags: "keywords",
  year: "date",
  grants: "funding",
};

const spellingsByKeys = new WeakMap<Keys, Map<string, string>>();

function spellingsOf(keys: Keys): Map<string, string> {
  const known = spellingsByKeys.get(keys);
  if (known) return known;
  const spellings = new Map<string, string>();
  for (const key of Object.keys(keys)) {
    const singular = squash(key).replace(/s$/, "");
    for (const word of [singular, `${squash(key)}s`, ...(lookUp(SYNONYMS, key) ?? [])]) spellings.set(word, key);
  }
  // A key's own spelling wins over the plural of another, as `dates` does over that of `date`.
  for (const key of Object.keys(keys)) spellings.set(squash(key), key);
  spellingsByKeys.set(keys, spellings);
  return spellings;
}

/** The key of a map that `typed` means: in any letter case, singular or plural, or by another word. */
export function keyIn({ keys = {}, anyKey }: Shape, typed: string): string | undefined {
  if (Object.hasOwn(keys, typed)) return typed;
  // Where any key is allowed, one that differs by a letter is another key.
  return anyKey ? undefined : spellingsOf(keys).get(squash(typed));
}

/** The key to suggest in place of one that a map does not have. */
export function nearestKey(shape: Shape, typed: string): string | undefined {
  return keyIn(shape, lookUp(SUGGESTED_FOR, squash(typed)) ?? "") ?? nearest(typed, Object.keys(shape.keys ?? {}));
}

export interface KeyStep {
  key: string;
  isList: boolean;
  /** The key that is meant where one text stands for a whole entry. */
  mainPart?: string;
}

/** What each step of a dotted key means, such as `["Authors", "ORCID"]`, or else the first step that means nothing. */
export function resolveKey(
  typedSteps: readonly string[],
  profile?: FieldProfile,
): { steps: KeyStep[] } | { unknown: string; suggestion?: string } {
  const steps: KeyStep[] = [];
  let holder = fileShape(profile);
  for (const typed of typedSteps) {
    const key = keyIn(holder, typed);
    const shapeOfOtherKeys = takesAnything(holder) ? holder : holder.anyKey;
    const shape = key === undefined ? shapeOfOtherKeys : holder.keys?.[key];
    if (!shape || shape.ignored) return { unknown: typed, suggestion: shape ? undefined : nearestKey(holder, typed) };
    steps.push({ key: key ?? typed, isList: shape.list !== undefined, mainPart: shape.mainKey });
    holder = shape;
  }
  return { steps };
}
