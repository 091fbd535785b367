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

/** Every list of awards names its entries by the funder's ROR id and the funder's own number. */
const AWARD_ID = /^0[a-z\d]{6}\d\d::\S/;

export function awardFaults(award: Record<string, unknown>): Fault[] {
  if (typeof award.id === "string" && award.id) return awardIdFaults(award.id);
  const titles = isObject(award.title) ? Object.values(award.title) : [];
  const incomplete: Fault[] = [award.number, ...titles].every(isBlank) ? [{ code: "award_incomplete" }] : [];
  // The server answers these two keys with a 500.
  const refusedKeys = ["acronym", "program"].filter((key) => key in award);
  return [...incomplete, ...refusedKeys.map((key): Fault => ({ code: "award_extra", params: { key }, part: key }))];
}

/** An instance can have ids of its own making, so only a funder that is plainly no id is refused without asking it. */
function awardIdFaults(id: string): Fault[] {
  if (AWARD_ID.test(id)) return [];
  const [funder = "", number] = id.split("::");
  const impossible = number !== undefined && (!funder || !number.trim() || /[\s/]/.test(funder));
  return [{ code: "award_id_invalid", params: { value: id }, warning: !impossible }];
}

export function locationFaults({ geometry, place, description, identifiers }: Record<string, unknown>): Fault[] {
  const isEmpty = !geometry && !identifiers && isBlank(place) && isBlank(description);
  return isEmpty ? [{ code: "location_empty" }] : [];
}
