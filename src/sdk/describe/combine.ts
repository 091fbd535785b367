// How the sources of one record are laid over each other.
import { applyPatch } from "../metadata/body.js";
import { squash } from "../metadata/values/nearest.js";
import type { Funding, Metadata, Party, RecordBody } from "../wire/metadata.js";

type RelatedWork = NonNullable<Metadata["related_identifiers"]>[number];

/** The same for "Example, Ada K." and "Example, A.". */
function nameKey({ person_or_org: { family_name, given_name = "", name = "" } }: Party): string {
  return `${squash(family_name ?? name)} ${squash(given_name).slice(0, 1)}`;
}

/** Gives each person the ORCID and the affiliations that another source has for them, if the name fits only them. */
export function withDetailsFrom(people: Party[], others: Party[]): Party[] {
  return people.map((person) => {
    const isNamesake = (other: Party) => nameKey(other) === nameKey(person);
    const [known, second] = others.filter(isNamesake);
    const [own = "", theirs = ""] = [person, known].map((one) =>
      squash(one?.person_or_org.given_name?.split(/[ .]/)[0] ?? ""),
    );
    const givenNamesFit = own.startsWith(theirs) || theirs.startsWith(own);
    if (!known || second || !givenNamesFit || people.filter(isNamesake).length > 1) return person;
    const identifiers = person.person_or_org.identifiers ?? known.person_or_org.identifiers;
    const affiliations = person.affiliations ?? known.affiliations;
    return { ...person, person_or_org: { ...person.person_or_org, identifiers }, affiliations };
  });
}

function isSameWork(one: RelatedWork, other: RelatedWork): boolean {
  return (
    one.identifier?.toLowerCase() === other.identifier?.toLowerCase() &&
    one.relation_type?.id === other.relation_type?.id
  );
}

function isSameGrant(one: Funding, other: Funding): boolean {
  const numberOf = ({ award }: Funding) => award?.id?.split("::").at(-1) ?? award?.number;
  if (numberOf(one) || numberOf(other)) return numberOf(one) === numberOf(other);
  return (["id", "name"] as const).some((key) => one.funder?.[key] && one.funder[key] === other.funder?.[key]);
}

function joined<T>(kept: T[] = [], further: T[] = [], isSame: (one: T, other: T) => boolean): T[] | undefined {
  const all = [...kept, ...further.filter((entry) => !kept.some((other) => isSame(entry, other)))];
  return all.length > 0 ? all : undefined;
}

/** The related works and the funding of both. */
export function joinedLists(kept: Metadata, further: Metadata): Metadata {
  return {
    related_identifiers: joined(kept.related_identifiers, further.related_identifiers, isSameWork),
    funding: joined(kept.funding, further.funding, isSameGrant),
  };
}

/** A field of `over` replaces that of `under`, but related works and funding add up. */
export function laidOver(under: RecordBody, over: RecordBody): RecordBody {
  return applyPatch(applyPatch(under, over), { metadata: joinedLists(under.metadata, over.metadata) });
}
