// A report shows a creator as a name and a grant as a line of text. When such a cell comes back in a table, its entries
// are the record's own, with all that the report left out.
import { method, option } from "../advice.js";
import type { Intent } from "../deposit/inspect/intent.js";
import { StateError } from "../errors.js";
import { toBody } from "../metadata/body.js";
import { partyName } from "../metadata/values/names.js";
import { fundingText } from "../rules/record-values.js";
import type { Funding, Party } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";

/** A text by its words alone, since the name of an organisation may have been taken apart as that of a person. */
const wordsOf = (text: string) => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).sort().join(" ");

interface ListKind<Entry> {
  text(entry: Entry): string;
  /** True if the text is all that the entry holds. */
  isBare(entry: Entry): boolean;
}

const PEOPLE: ListKind<Party> = {
  text: ({ person_or_org }) => partyName(person_or_org),
  isBare: ({ person_or_org: who, affiliations, role }) =>
    who.type !== "organizational" && !who.identifiers?.length && !affiliations?.length && !role,
};
const GRANTS: ListKind<Funding> = { text: fundingText, isBare: ({ funder, award }) => !award && !funder?.id };
const KEYWORDS: ListKind<{ id?: string; subject?: string }> = {
  text: ({ subject, id }) => subject ?? id ?? "",
  isBare: ({ id }) => !id,
};

/** `shown` are the record's entries as the server gives them, and `held` the same as it takes them. */
function withOwnEntries<Entry>(kind: ListKind<Entry>, given: Entry[], shown: Entry[] = [], held: Entry[] = []) {
  const wordsOfAll = (entries: Entry[]) => wordsOf(entries.map(kind.text).join(" "));
  // A semicolon or a comma inside an entry has split it.
  if (given.length !== shown.length && given.every(kind.isBare) && wordsOfAll(given) === wordsOfAll(shown))
    return { entries: held };
  const unmatched = new Map(shown.entries());
  const entries = given.map((entry) => {
    const [index] = [...unmatched].find(([, own]) => wordsOf(kind.text(own)) === wordsOf(kind.text(entry))) ?? [];
    if (index === undefined) return entry;
    unmatched.delete(index);
    return (kind.isBare(entry) && held[index]) || entry;
  });
  const hasNewBareEntry = entries.some((entry) => given.includes(entry) && kind.isBare(entry));
  const impoverished = hasNewBareEntry ? [...unmatched.values()].find((own) => !kind.isBare(own)) : undefined;
  return { entries, lost: impoverished && kind.text(impoverished) };
}

function assertNothingLost(lost: string | undefined, { id }: RepoRecord): void {
  if (lost === undefined) return;
  throw new StateError(
    "row_loses_details",
    `This would replace "${lost}" in record ${id} by a bare text, without its identifiers and other parts.`,
    {
      hint: `Edit a table from ${method("pullTable")}, which has every part, or add ${option("overwrite")}.`,
      params: { id },
    },
  );
}

export function keepingDetails({ overwrite }: Pick<Intent, "overwrite">): Intent["completeInput"] {
  return (input, { current }) => {
    if (!current) return input;
    const [shown, held] = [current.metadata, toBody(current).metadata];
    const { creators, funding, subjects } = input.patch.metadata ?? {};
    const people = creators && withOwnEntries(PEOPLE, creators, shown.creators, held.creators);
    const grants = funding && withOwnEntries(GRANTS, funding, shown.funding, held.funding);
    const keywords = subjects && withOwnEntries(KEYWORDS, subjects, shown.subjects, held.subjects);
    if (!overwrite) assertNothingLost(people?.lost ?? grants?.lost, current);
    const metadata = {
      ...input.patch.metadata,
      ...(people && { creators: people.entries }),
      ...(grants && { funding: grants.entries }),
      ...(keywords && { subjects: keywords.entries }),
    };
    const { pids, ...rest } = input.patch;
    const namesOwnDoi = pids?.doi?.identifier?.toLowerCase() === current.pids.doi?.identifier?.toLowerCase();
    return { ...input, patch: { ...rest, ...(pids && !(pids.doi && namesOwnDoi) && { pids }), metadata } };
  };
}
