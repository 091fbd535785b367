import type { Fault } from "../messages.js";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const ISO = /^(\d{4})(?:-(\d\d)(?:-(\d\d))?)?$/;
const TIME = /[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;

/** Today on this machine's calendar. */
export function today(now = new Date()): string {
  return iso(now.getFullYear(), now.getMonth() + 1, now.getDate());
}

function iso(...parts: (string | number | undefined)[]): string {
  return parts.flatMap((part) => (part === undefined ? [] : String(part).padStart(2, "0"))).join("-");
}

/** What one date could mean, in ISO form: nothing, one day, or two where day and month can change places. */
function readings(typed: string): string[] {
  // A spreadsheet or a data frame writes a year as 2024.0.
  const text = typed
    .trim()
    .replace(TIME, "")
    .replace(/^(\d{4})\.0$/, "$1");
  const yearFirst = /^(\d{4})(?:([-/.]) ?(\d\d?)(?:\2 ?(\d\d?))?)?$/.exec(text);
  if (yearFirst) return [iso(yearFirst[1], yearFirst[3], yearFirst[4])];
  const packed = /^(\d{4})(\d\d)(\d\d)$/.exec(text);
  if (packed) return [iso(...packed.slice(1))];
  const [, a, , b, year] = /^(\d\d?)([-/.]) ?(?:(\d\d?)\2 ?)?(\d{4})$/.exec(text) ?? [];
  if (a !== undefined) {
    if (b === undefined || Number(b) > 12) return [iso(year, a, b)];
    return Number(a) > 12 ? [iso(year, b, a)] : [...new Set([iso(year, b, a), iso(year, a, b)])];
  }
  const words = text
    .toLowerCase()
    .replace(/^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b/g, "")
    .split(/[\s,./-]+/)
    .filter(Boolean);
  const month = MONTHS.findIndex((name) => words.some((word) => word.length >= 3 && name.startsWith(word))) + 1;
  const fullYear = words.find((word) => /^\d{4}$/.test(word));
  const day = words.find((word) => /^\d\d?$/.test(word));
  return month > 0 && fullYear && words.length === (day ? 3 : 2) ? [iso(fullYear, month, day)] : [];
}

/** The readings of each end of a range, or of the one date. */
function ends(typed: string): string[][] {
  if (typed.length > 100) return [[]];
  const whole = readings(typed);
  if (whole.length > 0) return [whole];
  for (const separator of [/\s(?:to|-|\/)\s|[–—]|\.\.|--/, "/", /(?<=^\d{4})-(?=\d{4}$)/]) {
    const parts = typed.split(separator);
    if (parts.length === 2) return parts.map(readings);
  }
  // Two days that are themselves written with slashes.
  const days = /^(\d+\/\d+\/\d+)\/(\d+\/\d+\/\d+)$/.exec(typed);
  if (days) return days.slice(1).map(readings);
  return [[]];
}

/** A date or a range in the server's form, however it was spelt. What is unclear stays as typed, for `dateFault`. */
export function normalDate(typed: string): string {
  const parts = ends(typed);
  return parts.every((part) => part.length === 1) ? parts.join("/") : typed;
}

function inCalendar(date: string): boolean {
  const [year = 0, month = 1, day = 1] = date.split("-").map(Number);
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const days = [31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1] ?? 0;
  return day >= 1 && day <= days;
}

/** Whether this is a day with a time in the one form that the server takes, and only under `dates`. */
export function hasTime(value: string): boolean {
  return /^\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:Z|[+-]\d\d:\d\d)?$/.test(value);
}

/** Why the server would refuse `value` as a date or a range; with `day`, as one day. */
export function dateFault(value: string, { day = false } = {}): Fault | undefined {
  const params = { value };
  // A year before the common era has a minus sign.
  const parts = value.split("/");
  const unsigned = parts.map((part) => part.replace(/^-/, ""));
  if (parts.length > 2 || !unsigned.every((part) => ISO.test(part))) {
    const [first, second] = ends(value).find((part) => part.length > 1) ?? [];
    if (first && second) return { code: "date_ambiguous", params: { value, first, second } };
    return { code: day ? "day_required" : "date_invalid", params };
  }
  if (!unsigned.every(inCalendar)) return { code: "date_impossible", params };
  if (day && value.length !== 10) return { code: "day_required", params };
  const [start = "", end = start] = parts;
  const years = Number.parseInt(end, 10) - Number.parseInt(start, 10);
  const reversed = years === 0 ? end < start.slice(0, end.length) : years < 0;
  return reversed ? { code: "range_reversed", params } : undefined;
}
