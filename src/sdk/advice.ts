// Advice is written once. It names options and methods through the functions here, which spell them as a program would.
// Another interface, such as the command line, puts its own words in their place with `reword`.

// biome-ignore format: The names read best as a paragraph.
export const OPTIONS = [
  "add", "adopt", "allVersions", "allowLower", "comment", "communities", "dryRun", "email", "exclude", "followLinks",
  "fullName", "gitIgnored", "keep", "maxFiles", "maxSize", "maxStorage", "meta", "new", "newVersion", "offline", "olderVersion", "openAccess",
  "output", "overwrite", "prune", "publish", "reason", "record", "remove", "replace", "reserveDoi", "retryForMs", "set", "shares",
  "sheet", "skipEmpty", "split", "submit", "takeDoi", "thisVersion", "timeoutMs", "token", "transfer", "update", "url", "writeId", "zip",
] as const;

// biome-ignore format: The names read best as a paragraph.
export const METHODS = [
  "access.set", "batchTemplate", "communities.add", "communities.members.list", "communities.search", "deletion.reasons",
  "dois.reserve", "drafts.delete", "drafts.diff", "drafts.publish", "drafts.linkTerms", "files.delete", "files.download", "files.list",
  "files.listZip", "files.raiseQuota", "files.read", "files.unlock", "files.upload", "files.verify", "grants.add",
  "grants.list", "initRecordFile", "mirror", "pin", "pullTable", "records.mine", "requests.list", "requests.timeline",
  "reviews.cancel", "reviews.get", "reviews.remove", "reviews.set", "reviews.submit", "versions.create", "versions.list",
  "vocabularies.all",
] as const;

export type OptionName = (typeof OPTIONS)[number];
export type MethodName = (typeof METHODS)[number];
export type OptionValue = string | number | [string];

/** An option, with the value to give it if there is a certain one. */
export function option(name: OptionName, value?: OptionValue): string {
  return value === undefined ? `\`${name}\`` : `\`${name}: ${JSON.stringify(value)}\``;
}

/** A method, with its first arguments as far as they are known. */
export function method(name: MethodName, ...known: (string | number)[]): string {
  return known.length === 0 ? `\`${name}\`` : `\`${name}(${JSON.stringify(known).slice(1, -1)})\``;
}

/** An interface's own words. It gives none for an option that it does not offer here. */
export interface Vocabulary {
  option(name: OptionName, value: OptionValue | undefined): string | undefined;
  method(name: MethodName, known: (string | number)[]): string | undefined;
}

const VALUE = String.raw`(?:"(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[0-9a-f]{4})*"|0|[1-9]\d*)`;
const REFERENCE = new RegExp(String.raw`\`([\w.]+)(?:: (${VALUE}|\[${VALUE}\])|\((${VALUE}(?:,${VALUE})*)\))?\``, "g");

/** Advice in another interface's words. Each way on is a sentence, and one that the interface lacks is left out. */
export function reword(advice: string, vocabulary: Vocabulary): string {
  const rewordSentence = (sentence: string) => {
    let isOffered = true;
    const reworded = sentence.replace(REFERENCE, (reference, name, value, known = "") => {
      let words: string | undefined = reference;
      if (OPTIONS.includes(name)) words = vocabulary.option(name, value && JSON.parse(value));
      if (METHODS.includes(name)) words = vocabulary.method(name, JSON.parse(`[${known}]`));
      isOffered &&= words !== undefined;
      return words ?? "";
    });
    return isOffered ? [reworded] : [];
  };
  return advice
    .split(/(?<=\.) (?=[A-Z`])/)
    .flatMap(rewordSentence)
    .join(" ");
}
