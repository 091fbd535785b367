import type { Fault } from "../messages.js";
import { isObject } from "../values/objects.js";
import { isBlank } from "../values/unicode.js";

// The rules that concern several parts of one entry, or that no kind of field implies.

/** A licence is either a standard one, given by its id, or one's own. */
export function licenceFaults(licence: Record<string, unknown>): Fault[] {
  if (licence.id) return licence.link ? [{ code: "licence_mixed" }] : [];
  return ["title", "description"].flatMap((part): Fault[] => {
    const texts = licence[part];
    const [language = "en", another] = isObject(texts) ? Object.keys(texts) : [];
    if (another !== undefined) return [{ code: "one_language", part }];
    // The server takes only the languages of its own pages, and a stock one has English alone.
    return language === "en"
      ? []
      : [{ code: "language_not_offered", params: { value: language }, part, warning: true }];
  });
}

export function awardFaults(award: Record<string, unknown>): Fault[] {
  if (award.id) return [];
  const titles = isObject(award.title) ? Object.values(award.title) : [];
  const incomplete: Fault[] = [award.number, ...titles].every(isBlank) ? [{ code: "award_incomplete" }] : [];
  // The server answers these two keys with a 500.
  const refusedKeys = ["acronym", "program"].filter((key) => key in award);
  return [...incomplete, ...refusedKeys.map((key): Fault => ({ code: "award_extra", params: { key }, part: key }))];
}

export function locationFaults({ geometry, place, description, identifiers }: Record<string, unknown>): Fault[] {
  const isEmpty = !geometry && !identifiers && isBlank(place) && isBlank(description);
  return isEmpty ? [{ code: "location_empty" }] : [];
}
