import { refuse } from "./reasons.js";
import type { Refusal } from "./refusal.js";

const DAY_MS = 86_400_000;

/** The day that is `days` after `from`, as YYYY-MM-DD. The server counts days in UTC. */
export function dayAfter(days: number, from = new Date()): string {
  return new Date(from.getTime() + days * DAY_MS).toISOString().slice(0, 10);
}

export function daysSince(time: string, now = new Date()): number {
  return (now.getTime() - Date.parse(time)) / DAY_MS;
}

/** Refuses all but a real day after today. */
export function futureDayRefusal(date: string, now = new Date()): Refusal | undefined {
  const parsed = new Date(/^\d{4}-\d\d-\d\d$/.test(date) ? date : Number.NaN);
  // The 30th of February parses, as a day in March.
  if (Number.isNaN(parsed.getTime()) || dayAfter(0, parsed) !== date) return refuse("bad_date", { date });
  return date > dayAfter(0, now) ? undefined : refuse("date_not_future", { date });
}
