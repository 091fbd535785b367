import { InputError } from "../../errors.js";
import { didYouMean, nearest } from "../../metadata/values/nearest.js";
import * as kinds from "./kinds.js";
import { type Kind, kindOf } from "./kinds.js";

const { callback, flag, listOf, number, object, oneOrMore, text } = kinds;

/** An option has the same kind of value in every call that takes it. */
const OPTIONS_BY_KIND: [Kind, string][] = [
  [
    flag,
    `adopt allowLower allVersions archive checkedOut communities ifShared shares dryRun folderPerRecord followLinks importFiles join keep membershipRequests
    metadataOnly mine new newVersion notify olderVersion open openAccess overwrite prune publish published quick refresh rehash
    replace reserveDoi roles shared skipEmpty submit thisVersion writeId zip`,
  ],
  [number, `concurrency connections intervalMs limitRate maxWaitMs page retryForMs rowsAtOnce size split timeoutMs`],
  [
    text,
    `since until about archiveName dir match notes project tag
    comment conditions configDir curationPolicy description email expires file fullName funder linkToken locale member
    message messageHtml name permission q reason role sheet slug sort stateDir status style tags text title token
    transfer type version visibility website`,
  ],
  [callback, "confirm fetch onCopied onEvent onFindings onNotice onPlan onProgress onRecord onReleased onRequest"],
  [object, "checklist columns headers profile query"],
  [listOf(text), "add exclude include records remove set"],
  [listOf(number), "retryDelaysMs"],
  [listOf(object), "rows"],
  [oneOrMore(text), "table"],
  [oneOrMore(kinds.fileInput), "paths"],
  [oneOrMore(kinds.recordSource), "meta"],
  [{ name: '"include" or "exclude"', accepts: (value) => value === "include" || value === "exclude" }, "gitIgnored"],
  [kinds.signal, "signal"],
  [kinds.record, "ifUnchanged"],
  [kinds.recordRef, "record"],
  [kinds.communityRef, "community"],
];

const OPTION_KINDS = new Map(
  OPTIONS_BY_KIND.flatMap(([kind, names]) => names.split(/\s+/).map((name) => [name, kind] as const)),
);

export function wrongKind(what: string, expected: Kind, given: unknown): InputError {
  return new InputError("bad_argument", `${what} must be ${expected.name}, but it is ${kindOf(given)}.`);
}

/** Refuses an option of the wrong kind, such as `publish: "false"`. With `known`, it refuses any other name too. */
export function checkOptions(call: string, options: object, known?: readonly string[]): void {
  for (const [name, value] of Object.entries(options)) {
    if (known && !known.includes(name)) {
      throw new InputError(
        "bad_argument",
        `\`${call}\` has no option \`${name}\`.${didYouMean(nearest(name, known))}`,
        {
          hint: `Its options are ${known.toSorted().join(", ")}.`,
        },
      );
    }
    const kind = OPTION_KINDS.get(name);
    const isGiven = value !== undefined && value !== null;
    if (kind && isGiven && !kind.accepts(value)) throw wrongKind(`The option \`${name}\` of \`${call}\``, kind, value);
  }
}
