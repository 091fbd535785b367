import type { Fault, ProblemCode } from "../messages.js";

export interface PersonName {
  family_name: string;
  given_name?: string;
}

/** Names in these scripts start with the family name. */
const FAMILY_FIRST = /^[\p{Script=Han}\p{Script=Hangul}]+$/u;
export const SUFFIX = /^(?:[js]r\.?|i{2,3}|iv)$/i;
/** The words with which a family name of several words can start. */
const PARTICLE = /^(?:van|von|de[lmnrs]?|dell[ao]|d[aiou]s?|l[ae]|te[nr]|al|el|b[ei]n|abd|abu|st\.?|mac|o|zu|af)$/i;
export const INITIALS = /^(?:\p{Lu}\.-?)+\p{Lu}?$|^\p{Lu}(?:-\p{Lu})?\.?$/u;
/** Initials as medical journals write them, in `Sample BC`. */
const BARE_INITIALS = /^\p{Lu}{2,3}$/u;
/** A family name in capitals, as in `Wei LI`, looks the same. With three letters, any that has a vowel may be one. */
const FAMILY_IN_CAPITALS = /^(?:[LJQ]I|[DFGHLQSWXY]U|[GHKLY]E|[BDHJKLMV]O|[HM]A|NG|OH|AN|(?=.*[AEIOUY])...)$/;

/** The signs that refer from a byline to its footnotes, other than plain digits and letters. */
export const FOOTNOTE_SIGNS = "*∗⁎†‡§¶‖#✉⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ";
const TRAILING_MARKS = new RegExp(
  String.raw`(?:(?<=[\s,].*\p{Ll})\d{1,2}|(?<=[\p{L}.]) ?[${FOOTNOTE_SIGNS}])(?:[, ]{0,2}[\d${FOOTNOTE_SIGNS}]){0,20}$`,
  "u",
);
/** No name is longer than this, and looking for marks in a longer text would be slow. */
const LONGEST_NAME = 300;

const wordsOf = (text: string) => text.trim().split(/\s+/);

/** A name without the footnote marks of `Ada Example1,2*`. A single word keeps its digits, since it may be a user name. */
function withoutMarks(typed: string): string {
  return typed.length > LONGEST_NAME ? typed : typed.replace(TRAILING_MARKS, "");
}

/** Whether a text ends as a shortened list of authors does. */
export function endsInEtAl(typed: string): boolean {
  return /(?:^|[\s,])(?:et\.? ?al(?:\.|ii|ia)?|and others|u\. ?a\.)$|^others$/i.test(typed.trim());
}

function readingAt(words: string[], familyStart: number): PersonName {
  return { family_name: words.slice(familyStart).join(" "), given_name: words.slice(0, familyStart).join(" ") };
}

/** Reads `Example A`, `van der Berg J.M.` or `Sample BC`, where initials follow the family name. */
function familyThenInitials(words: string[]): PersonName | undefined {
  const familyEnd = words.findLastIndex((word) => !INITIALS.test(word) && !BARE_INITIALS.test(word)) + 1;
  const [family, initials] = [words.slice(0, familyEnd), words.slice(familyEnd)];
  if (initials.length === 0 || !/\p{Ll}/u.test(family.join("")) || family.some((word) => INITIALS.test(word))) {
    return undefined;
  }
  const dotted = initials.join("").replace(/\p{Lu}\.?/gu, (initial) => `${initial[0]}. `);
  return { family_name: family.join(" "), given_name: dotted.replaceAll(" -", "-").trim() };
}

/** The ways to read words that start with the given name. */
function givenThenFamily(words: string[]): PersonName[] {
  const last = words.length - 1;
  const particle = words.findIndex((word, i) => i > 0 && i < last && /^\p{Ll}/u.test(word) && PARTICLE.test(word));
  if (particle > 0) return [readingAt(words, particle)];
  if (last === 1 || INITIALS.test(words[last - 1] ?? "")) return [readingAt(words, last)];
  const [oneFamilyName, twoFamilyNames] = [readingAt(words, last), readingAt(words, last - 1)];
  // Four full words are most often two given names and two family names.
  const isLikelyTwo = words.filter((word) => !INITIALS.test(word)).length > 3 || PARTICLE.test(words[last - 1] ?? "");
  return isLikelyTwo ? [twoFamilyNames, oneFamilyName] : [oneFamilyName, twoFamilyNames];
}

function readingsWithoutComma(words: string[]): PersonName[] {
  const [first = "", second] = words;
  const last = words.at(-1) ?? "";
  if (second === undefined) return [{ family_name: first }];
  if (words.length === 2 && FAMILY_FIRST.test(first)) return [{ family_name: first, given_name: second }];
  if (words.length > 2 && SUFFIX.test(last) && !SUFFIX.test(words.at(-2) ?? "") && last !== "JR" && last !== "SR") {
    const withSuffix = (name: PersonName) => ({ ...name, given_name: `${name.given_name}, ${last}` });
    return readingsWithoutComma(words.slice(0, -1)).map(withSuffix);
  }
  const withInitials = familyThenInitials(words);
  if (!withInitials) return givenThenFamily(words);
  return FAMILY_IN_CAPITALS.test(last) ? [readingAt(words, words.length - 1), withInitials] : [withInitials];
}

/** The names in `Muster E, Test J` or `E. Muster, J. Test`, whose initials show that each part is a whole name. */
export function namesIn(typed: string): string[] {
  const parts = typed.split(/,\s*(?:(?:and|&)\s+)?(?=\p{L})/u).map((part) => part.trim());
  const isWholeName = (part: string) => {
    const words = wordsOf(withoutMarks(part));
    const startsWithInitial = INITIALS.test(words[0] ?? "") && /^\p{Lu}.*\p{Ll}/u.test(words.at(-1) ?? "");
    return endsInEtAl(part) || startsWithInitial || familyThenInitials(words) !== undefined;
  };
  return parts.length > 1 && parts.every(isWholeName) ? parts : [typed];
}

/**
 * The ways to read a text as one person's name, the likeliest first. There are none for a text that names several
 * people. A trailing comma marks all of the text as the family name.
 */
export function readingsOf(typed: string): PersonName[] {
  if (endsInEtAl(typed) || namesIn(typed).length > 1) return [];
  const [first = "", ...rest] = withoutMarks(typed.trim())
    .split(/[,，]/)
    .map((part) => part.trim());
  if (rest.length === 0) return readingsWithoutComma(wordsOf(first));
  if (rest.filter((part) => !SUFFIX.test(part)).length > 1) return [];
  const given = rest.filter(Boolean).join(", ");
  return [given ? { family_name: first, given_name: given } : { family_name: first }];
}

/** A person's name in its parts, or `undefined` where that would be a guess, as for three words with no comma. */
export function splitName(typed: string): PersonName | undefined {
  const [reading, other] = readingsOf(typed);
  return other ? undefined : reading;
}

/** Why `splitName` cannot read a text. */
export function faultOfName(value: string): Fault {
  if (endsInEtAl(value)) return { code: "et_al", params: { value } };
  const [first, second] = readingsOf(value).map(partyName);
  if (!first || !second) return { code: "several_names", params: { value } };
  return { code: "name_ambiguous", params: { value, first, second } };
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

// Two family names and two given names are the rule in Spanish and Portuguese. These words show such a name.
const IBERIAN_FAMILY_NAME =
  /^(?:\p{L}{2,}[aeiou]z|garcia|moreno|romero|torres|ramos|castro|ortega|morales|delgado|navarro|molina|flores|rivera|reyes|vargas|rojas|herrera|medina|aguilar|castillo|silva|santos|oliveira|sou[sz]a|pereira|ferreira|costa|almeida|carvalho|rodrigues|fernandes|gomes|lopes|martins|alves|ribeiro)$/u;
const SECOND_GIVEN_NAME =
  /^(?:jose|maria|luisa?|carlos|antoni[oa]|manuel|miguel|angel|jesus|javier|pablo|paul[oa]|pedro|alberto|eduardo|fernand[oa]|francisco|carmen|isabel|elena|teresa|cristina|ann[ae]?|ana|marie|louise|jane|elizabeth)$/;

const withoutAccents = (word: string) => word.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** Whether a text that is read as "Family, Given" could as well be two names, such as `Anna Müller, José Cruz`. */
export function mayBeTwoPeople(typed: string): boolean {
  if (/\s(?:and|und|&)\s|;/.test(typed)) return true;
  const [before = [], after = []] = typed.split(/[,，]/).map(wordsOf);
  if (before.length < 2 || after.length < 2) return false;
  // Nobody's own name starts with a particle, or ends with one or with an initial.
  const [first = "", last = ""] = [before[0], after.at(-1)];
  if (PARTICLE.test(first) || PARTICLE.test(last) || INITIALS.test(last)) return false;
  return !IBERIAN_FAMILY_NAME.test(withoutAccents(first)) && !SECOND_GIVEN_NAME.test(withoutAccents(last));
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
