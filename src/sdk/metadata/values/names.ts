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
