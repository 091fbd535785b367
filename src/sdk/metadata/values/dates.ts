import type { Fault } from "../messages.js";

/** How a field differs from one that takes any date or range. */
export interface DateRules {
  /** A day may have a time. */
  time?: boolean;
  /** A date may be marked as uncertain or approximate, as `2024?` and `2024~` are. */
  uncertain?: boolean;
  /** A range must have both of its ends. */
  closed?: boolean;
}

const MONTHS = "january february march april may june july august september october november december".split(" ");
const ISO_DATE = /^-?\d{4}(?:-\d\d(?:-\d\d)?)?$/;
const TIME = /[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;
/** The ways to write the missing end of an open range. The server takes only the empty one. */
const OPEN_END = /^\s*(?:\.\.|open|unknown|present|now|ongoing)?\s*$/i;
const LONGEST_DATE = 100;

/** Today on this machine's calendar. */
export function today(now = new Date()): string {
  return iso(now.getFullYear(), now.getMonth() + 1, now.getDate());
}

function iso(...parts: (string | number | undefined)[]): string {
  return parts.flatMap((part) => (part === undefined ? [] : String(part).padStart(2, "0"))).join("-");
}

/** `2024/11/30`, `2024.11`, `20241130` and their like. */
function yearFirstReadings(text: string): string[] | undefined {
  const packed = /^(\d{4})(\d\d)(\d\d)$/.exec(text);
  if (packed) return [iso(...packed.slice(1))];
  const [, year, separator, month, day] = /^(\d{4})(?:([-/.]) ?(\d\d?)(?:\2 ?(\d\d?))?)?$/.exec(text) ?? [];
  if (year === undefined) return undefined;
  const nextYear = String(Number(year) + 1).padStart(4, "0");
  const mayBeSeason = day === undefined && month === nextYear.slice(2);
  if (!mayBeSeason) return [iso(year, month, day)];
  // `2019/20` can only be two years. `2011/12` can be a month too, and `2011-12` is the standard form of that month.
  const canBeMonth = Number(month) >= 1 && Number(month) <= 12;
  if (!canBeMonth) return [`${year}/${nextYear}`];
  return separator === "/" ? [iso(year, month), `${year}/${nextYear}`] : [iso(year, month)];
}

/** `30.11.2024`, `11/30/2024` and `11/2024`. Where day and month can change places, there are two readings. */
function yearLastReadings(text: string): string[] | undefined {
  const [, first, , second, year] = /^(\d\d?)([-/.]) ?(?:(\d\d?)\2 ?)?(\d{4})$/.exec(text) ?? [];
  if (first === undefined) return undefined;
  const monthFirst = iso(year, first, second);
  const dayFirst = iso(year, second, first);
  if (second === undefined || Number(second) > 12) return [monthFirst];
  return Number(first) > 12 ? [dayFirst] : [...new Set([dayFirst, monthFirst])];
}

/** `30 Nov 2024`, `Saturday, November 30th, 2024` and `Nov 2024`. */
function monthNameReadings(text: string): string[] {
  const words = text
    .toLowerCase()
    .replace(/^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b/g, "")
    .split(/[\s,./-]+/)
    .filter(Boolean);
  const month = MONTHS.findIndex((name) => words.some((word) => word.length >= 3 && name.startsWith(word))) + 1;
  const year = words.find((word) => /^\d{4}$/.test(word));
  const day = words.find((word) => /^\d\d?$/.test(word));
  const everyWordIsUsed = words.length === (day ? 3 : 2);
  return month > 0 && year && everyWordIsUsed ? [iso(year, month, day)] : [];
}

/** Everything that one date could mean, in ISO form. */
function readings(typed: string): string[] {
  // A spreadsheet or a data frame writes a year as 2024.0.
  const text = typed
    .trim()
    .replace(TIME, "")
    .replace(/^(\d{4})\.0$/, "$1");
  return yearFirstReadings(text) ?? yearLastReadings(text) ?? monthNameReadings(text);
}

const RANGE_SEPARATORS = [
  /\s(?:to|-|\/)\s|[–—]|--/,
  /\/(?=\s*\.\.$)|(?<=^\.\.\s*)\//,
  "..",
  "/",
  /(?<=^\d{4})-(?=\d{4}$|[a-z]+$)/i,
  // Between two days that are themselves written with slashes.
  /(?<=^\d+\/\d+\/\d+)\/(?=\d+\/\d+\/\d+$)/,
];

/** The readings of each end of a range, or of the one date. An open end reads as the empty text. */
function readingsOfEnds(typed: string): string[][] {
  if (typed.length > LONGEST_DATE) return [[]];
  const ends = RANGE_SEPARATORS.map((separator) => typed.split(separator)).find((parts) => parts.length === 2);
  const whole = readings(typed);
  if (whole.length > 0 || !ends || ends.every((end) => OPEN_END.test(end))) return [whole];
  return ends.map((end) => (OPEN_END.test(end) ? [""] : readings(end)));
}

/** A date or a range in the server's form, however it was spelt. What is unclear stays as typed, for `dateFault`. */
export function normalDate(typed: string): string {
  // Without its minus sign, a year before the common era would be another year.
  if (/(^|\/)\s*-\d{4}/.test(typed)) return typed;
  const ends = readingsOfEnds(typed);
  return ends.every((end) => end.length === 1) ? ends.join("/") : typed;
}

function inCalendar(date: string): boolean {
  const [year = 0, month = 1, day = 1] = date.split("-").map(Number);
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const days = [31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1] ?? 0;
  return day >= 1 && day <= days;
}

/** The server takes an open range to last this many years, and fails if that passes the year 1 or 9999. */
const YEARS_OF_OPEN_RANGE = 10;

function runsOffCalendar([start, end]: string[]): boolean {
  if (start === "") return Number.parseInt(end ?? "", 10) - YEARS_OF_OPEN_RANGE < 1;
  return end === "" && Number.parseInt(start ?? "", 10) + YEARS_OF_OPEN_RANGE > 9999;
}

/** Whether this is a day with a time, in the one form that the server takes. */
export function hasTime(value: string): boolean {
  return /^\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:Z|[+-](?:0\d|1[0-3]):[0-5]\d|[+-]14:00)?$/.test(value);
}

/** Why a text that is not in the server's form could not be put into it. */
function unreadableDateFault(value: string, day: boolean): Fault {
  const [first, second] = readingsOfEnds(value).find((end) => end.length > 1) ?? [];
  if (first && second) return { code: "date_ambiguous", params: { value, first, second } };
  return { code: day ? "day_required" : "date_invalid", params: { value } };
}

/** Why the server would refuse `value` as a date or a range; with `day`, as one day. */
export function dateFault(value: string, rules: DateRules & { day?: boolean } = {}): Fault | undefined {
  const { day = false, time, uncertain, closed } = rules;
  const params = { value };
  const withoutTime = time && hasTime(value) ? value.slice(0, 10) : value;
  const ends = (uncertain ? withoutTime.replace(/(?<=\d)[?~%](?=\/|$)/g, "") : withoutTime).split("/");
  const dates = ends.filter(Boolean);
  const isWellFormed = ends.length <= 2 && dates.length > 0 && dates.every((date) => ISO_DATE.test(date));
  if (!isWellFormed) return unreadableDateFault(value, day);
  if (dates.some((date) => /^(-|0000)/.test(date))) return { code: "year_too_early", params };
  if (!dates.every(inCalendar)) return { code: "date_impossible", params };
  if (day && !/^\d{4}-\d\d-\d\d$/.test(value)) return { code: "day_required", params };
  if (closed && dates.length < ends.length) return { code: "range_open", params };
  if (runsOffCalendar(ends)) return { code: "date_impossible", params };
  const [start = "", end = start] = dates;
  // A range from 2024-06 to 2024 is in order, so the start is compared only as precisely as the end is given.
  return end < start.slice(0, end.length) ? { code: "range_reversed", params } : undefined;
}
