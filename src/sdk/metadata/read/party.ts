import type { PartyData, PersonOrOrgData } from "../record-data.js";
import { IDENTIFIER_SCHEMES, inferScheme, normalIdentifier } from "../values/identifiers.js";
import { doubtAboutName, faultOfName, looksLikePerson, splitName, takeOrcid, takeRemark } from "../values/names.js";
import { eitherKey, type ReadContext, readEach, readIdentifier, readOrganization, readTerm } from "./entries.js";
import type { Shaped } from "./shape.js";
import { type Branch, Leaf, listOf, placed, placeOf, type Tree } from "./tree.js";

// Reads a creator or a contributor.

type Who = Shaped<PersonOrOrgData>;

/** Moves an ORCID that was written after a name out of that name. */
function withoutOrcidsInNames(given: Who): { who: Who; orcids: Leaf[] } {
  const who = { ...given };
  const orcids: Leaf[] = [];
  for (const key of ["name", "family_name", "given_name"] as const) {
    const leaf = who[key];
    const { name, orcid } = takeOrcid(leaf?.text ?? "");
    if (!leaf || !orcid) continue;
    who[key] = name ? leaf.with(name) : undefined;
    orcids.push(leaf.with(orcid));
  }
  return { who, orcids };
}

/** One text has no other way to name an organisation than `CERN (organization)`, or its ROR id in the brackets. */
function withMarkedOrganization(who: Who): Who {
  const { name, remark } = takeRemark(who.name?.text ?? "");
  if (!who.name || who.type || who.organization || remark === undefined) return who;
  const organization = { ...who, name: undefined, organization: who.name.with(name) };
  if (/^(org|organi[sz]ation)$/i.test(remark)) return organization;
  return inferScheme(remark, "party") === "ror" ? { ror: who.name.with(remark), ...organization } : who;
}

function personName(who: Who, hasOrcid: boolean, { field, findings }: ReadContext): Branch {
  const { name, family_name, given_name } = who;
  if (family_name || !name) return { family_name, given_name };
  if (given_name) return { family_name: name.with(name.text.split(",")[0] ?? ""), given_name };
  const split = splitName(name.text);
  const params = { value: name.text };
  const doubt = who.type ? undefined : doubtAboutName(name.text);
  // An ORCID shows that this is one person.
  const isSettled = hasOrcid && doubt !== "name_with_remark";
  if (!split) findings.fault(`${field}.name`, faultOfName(name.text), name.place);
  else if (doubt && !isSettled) findings.warn(`${field}.name`, doubt, params, name.place);
  return {
    family_name: name.with(split?.family_name ?? name.text),
    given_name: split?.given_name ? name.with(split.given_name) : undefined,
  };
}

function organizationName(who: Who, hasOrcid: boolean, { field, findings }: ReadContext): Branch {
  const name = who.organization ?? who.name;
  // With `type`, the file has said in so many words that this is an organisation.
  if (name && !who.type && (hasOrcid || looksLikePerson(name.text))) {
    const reason = hasOrcid ? "has an ORCID, as only a person does" : "looks like a person";
    findings.warn(`${field}.name`, "looks_like_person", { value: name.text, reason }, name.place);
  }
  return { name };
}

function identifiersOf(who: Who, orcidsInNames: Leaf[], context: ReadContext) {
  const identifiers: { scheme?: Leaf; identifier?: Leaf }[] = [];
  const add = (scheme: string, typed: Leaf) => {
    const id = normalIdentifier(scheme, typed.text);
    const isRepeat = identifiers.some(({ identifier }) => identifier?.text === id);
    if (!isRepeat || !orcidsInNames.includes(typed))
      identifiers.push({ scheme: typed.with(scheme), identifier: typed.with(id) });
  };
  for (const [key, value] of Object.entries(who)) {
    if (value instanceof Leaf && IDENTIFIER_SCHEMES.party.includes(key)) add(key, value);
  }
  for (const given of listOf(who.identifiers)) {
    const { scheme, identifier } = readIdentifier(given, "party", context);
    if (scheme?.text !== "grid") identifiers.push({ scheme, identifier });
    else
      context.findings.warn(
        `${context.field}.identifiers`,
        "grid_dropped",
        { value: identifier?.text ?? "" },
        scheme.place,
      );
  }
  for (const orcid of orcidsInNames) add("orcid", orcid);
  return identifiers;
}

function readPersonOrOrg(given: Who, context: ReadContext): Branch {
  const { who, orcids } = withoutOrcidsInNames(withMarkedOrganization(given));
  const { type, name, organization, family_name, ror } = who;
  const isOrganization = type ? type.text === "organizational" : Boolean(organization ?? (ror && !family_name));
  if (organization && (!isOrganization || name || family_name)) {
    context.findings.error(context.field, "person_and_organization", {}, organization.place);
  }
  const identifiers = identifiersOf(who, orcids, context);
  const hasOrcid = identifiers.some(({ scheme }) => scheme?.text === "orcid");
  return {
    type: isOrganization ? "organizational" : "personal",
    ...(isOrganization ? organizationName : personName)(who, hasOrcid, context),
    identifiers: identifiers.length > 0 ? identifiers : undefined,
  };
}

export function readParty(given: Leaf | Shaped<PartyData>, roleVocabulary: string, context: ReadContext): Tree {
  const entry: Shaped<PartyData> = given instanceof Leaf ? { name: given } : given;
  const who = entry.person_or_org ? { ...entry, ...entry.person_or_org } : entry;
  const affiliations = eitherKey(entry, "affiliation", "affiliations", context);
  const party = {
    person_or_org: readPersonOrOrg(who, { ...context, field: `${context.field}.person_or_org` }),
    role: readTerm(roleVocabulary, entry.role),
    affiliations: readEach(affiliations, (affiliation) => readOrganization(affiliation, context)),
  };
  return placed(party, placeOf(given));
}

/** In `[Doe, Jane]`, the comma makes two entries of what was meant as one name. */
export function warnOfSplitName([first, second]: Tree[], { field, findings }: ReadContext): void {
  const isOneWord = (entry: Tree): entry is Leaf => entry instanceof Leaf && !/[\s,]/.test(entry.text);
  if (!isOneWord(first) || !isOneWord(second)) return;
  const standSideBySide = first.place.line === second.place.line && first.place.column !== second.place.column;
  if (standSideBySide) findings.warn(field, "name_split", { first: first.text, second: second.text }, first.place);
}
