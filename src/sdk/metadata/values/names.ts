import type { ProblemCode } from "../messages.js";

export interface PersonName {
  family_name: string;
  given_name?: string;
}

/** Names in these scripts start with the family name. */
const FAMILY_FIRST = /^[\p{Script=Han}\p{Script=Hangul}]+$/u;
const SUFFIX = /^(?:[js]r\.?|i{2,3}|iv)$/i;

/**
 * Splits "Family, Given", "Given Family" or a single name. It gives `undefined` where it would have to guess, as for
 * three words with no comma. A trailing comma marks all of the text as the family name.
 */
export function splitName(typed: string): PersonName | undefined {
  const parts = typed.split(/[,，]/).map((part) => part.trim());
  const [first = "", ...rest] = parts;
  if (rest.length === 0) {
    const [one = "", two, three] = first.split(/\s+/);
    if (three !== undefined) return undefined;
    if (two === undefined) return { family_name: one };
    return FAMILY_FIRST.test(one) ? { family_name: one, given_name: two } : { family_name: two, given_name: one };
  }
  if (rest.filter((part) => !SUFFIX.test(part)).length > 1) return undefined;
  const given = rest.filter(Boolean).join(", ");
  return given ? { family_name: first, given_name: given } : { family_name: first };
}

/** "Family, Given" for a person, and an organisation's name. */
export function partyName(who: { type?: string; name?: string; family_name?: string; given_name?: string }): string {
  const personal = [who.family_name, who.given_name].filter(Boolean).join(", ");
  return who.type === "organizational" ? (who.name ?? "") : personal || (who.name ?? "");
}

const TRAILING_ORCID =
  /[([<（]?\s?(?:orcid(?: ?id)?:? ?)?(?:(?:https?:\/\/)?(?:www\.)?orcid\.org\/)?((?:\d{4}[\p{Pd} ]?){3}\d{3}[\dX])\/?\s?[)\]>）]?$/iu;

/** Separates an ORCID from the name before it, as in `Müller, Anna (0000-0002-1825-0097)`. */
export function takeOrcid(typed: string): { name: string; orcid?: string } {
  const match = TRAILING_ORCID.exec(typed);
  if (!match) return { name: typed };
  return { name: typed.slice(0, match.index).trim().replace(/[,;]$/, ""), orcid: match[1] };
}

/** Separates a remark in brackets from the name before it, as in `CERN (organization)`. */
export function takeRemark(typed: string): { name: string; remark?: string } {
  const match = /[([<（]([^()[\]<>（）]*)[)\]>）]$/.exec(typed);
  const name = typed.slice(0, match?.index).trim();
  return match && name ? { name, remark: match[1]?.trim() } : { name: typed };
}

/** The words with which a family name of several words can start. */
const PARTICLE = /^(?:van|von|de[lmnrs]?|dell[ao]|d[aiou]s?|l[ae]|te[nr]|al|el|b[ei]n|abd|abu|st\.?|mac|o|zu|af)$/i;
const INITIALS = /^(?:\p{Lu}\.-?)+$|^\p{Lu}$/u;

const wordsOf = (text: string) => text.trim().split(/\s+/);

/** Whether a text that is read as "Family, Given" could as well be two names, such as `Anna Müller, José Cruz`. */
export function mayBeTwoPeople(typed: string): boolean {
  if (/\s(?:and|und|&)\s|;/.test(typed)) return true;
  const [before = [], after = []] = typed.split(/[,，]/).map(wordsOf);
  if (before.length < 2 || after.length < 2) return false;
  // Nobody's own name starts with a particle, or ends with one or with an initial.
  const [first = "", last = ""] = [before[0], after.at(-1)];
  return !PARTICLE.test(first) && !PARTICLE.test(last) && !INITIALS.test(last);
}

const ORGANIZATION_WORD =
  /(?<!\p{L})(?:universi\p{L}+|institu\p{L}+|laborator\p{L}+|observato\p{L}+|consorti\p{L}+|collaboration|foundation|association|society|cent(?:re|er)|department|college|academy|museum|library|agency|council|ministry|committee|commission|group|team|project|network|initiative|community|developers|contributors|authors|labs?|inc|ltd|llc|gmbh|corporation|company)(?!\p{L})/iu;

export function looksLikeOrganization(name: string): boolean {
  return ORGANIZATION_WORD.test(name);
}

/** Whether a name is written as only a person's is: as "Family, Given", or with initials before the family name. */
export function looksLikePerson(name: string): boolean {
  const words = wordsOf(name.replace(",", " "));
  const isNameWord = (word: string) =>
    /^\p{Lu}\p{Ll}[\p{L}'’-]*$/u.test(word) || INITIALS.test(word) || PARTICLE.test(word);
  if (words.length < 2 || words.length > 4 || !words.every(isNameWord) || looksLikeOrganization(name)) return false;
  return name.includes(",") || words.slice(0, -1).some((word) => INITIALS.test(word));
}

/** The warning for a text that can be read as one person's name, but may well be something else. */
export function doubtAboutName(name: string): ProblemCode | undefined {
  if (takeRemark(name).remark !== undefined) return "name_with_remark";
  if (looksLikeOrganization(name)) return "looks_like_organization";
  return mayBeTwoPeople(name) ? "two_people" : undefined;
}
