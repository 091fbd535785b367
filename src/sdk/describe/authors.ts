import { personWithOrcid } from "../endpoints/orcid.js";
import { hasErrors, InputError } from "../errors.js";
import { Findings } from "../metadata/messages.js";
import { readRecord } from "../metadata/read.js";
import type { PartyData } from "../metadata/record-data.js";
import { identifierFault, normalIdentifier } from "../metadata/values/identifiers.js";
import { endsInEtAl, faultOfName, looksLikeOrganization, partyName, readingsOf } from "../metadata/values/names.js";
import { type BylineEntry, parseByline } from "./byline.js";
import { type Found, foundIn } from "./found.js";
import type { LookUpOptions } from "./types.js";

/** The largest collaborations' bylines, of some 5,000 names, fit into this. */
const MAX_BYLINE_LENGTH = 500_000;
/** No name is longer than this. A longer text between two commas is prose. */
const LONGEST_PIECE = 1000;

function partyOf(entry: BylineEntry, field: string, findings: Findings): PartyData {
  const { name, affiliations: affiliation, unknownMarks } = entry;
  const orcid = entry.orcid && normalIdentifier("orcid", entry.orcid);
  if (orcid) findings.fault(field, identifierFault("orcid", orcid));
  for (const value of unknownMarks) findings.warn(field, "mark_unknown", { name, value });
  if (!name) return { orcid };
  if (!orcid && looksLikeOrganization(name) && !endsInEtAl(name)) {
    return { type: "organizational", name: name.replace(/^(?:(?:on behalf of|for) )?the /, ""), affiliation };
  }
  const [reading, other] = readingsOf(name);
  if (!reading) findings.fault(field, faultOfName(name));
  else if (other || entry.isGuess) findings.warn(field, "name_guessed", { value: name, name: partyName(reading) });
  return { ...reading, orcid, affiliation };
}

/** The creators in a byline or a list. Only an ORCID that stands without a name is looked up. */
export async function findAuthors(text: string, options: LookUpOptions): Promise<Found> {
  const isTooLong = text.length > MAX_BYLINE_LENGTH || text.split(/[,;\n]/).some((part) => part.length > LONGEST_PIECE);
  const entries = isTooLong ? [] : parseByline(text);
  if (entries.length === 0) {
    throw new InputError(
      "no_authors",
      isTooLong ? "This text is too long to be a byline." : "The text names no author.",
      {
        hint: "Give only the authors and their affiliations, or one name or ORCID on each line.",
      },
    );
  }
  const findings = new Findings();
  const parties = entries.map((entry, i) => partyOf(entry, `metadata.creators.${i}`, findings));
  if (hasErrors(findings.problems)) {
    throw new InputError("no_authors", "Some of the authors cannot be read.", { problems: findings.problems });
  }
  const creators: PartyData[] = [];
  for (const party of parties) {
    const needsName = party.orcid && !party.family_name;
    creators.push(needsName ? await personWithOrcid(options.client?.session, String(party.orcid), options) : party);
  }
  const { body, problems } = foundIn(await readRecord([{ creators }]));
  return { body, problems: [...findings.problems, ...problems] };
}
