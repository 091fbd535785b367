import { option } from "../../advice.js";
import type { Problem } from "../../errors.js";
import { type Params, wordFault } from "../messages.js";
import type { Place } from "../types.js";

/** A note needs no action. A warning is about something that is probably a mistake in the file. */
export type Level = "note" | "warning" | "error";

/** The problem for a finding about another tool's file. */
export function problemAt(
  level: Level,
  finding: { field: string; code: string; message: string; params?: Params },
  place?: Place,
): Problem {
  const severity = level === "error" ? "error" : "warning";
  return { ...finding, severity, ...(level === "note" && { note: true }), ...place };
}

/** How advice names an assignment. */
export function setOption(assignment: string): string {
  return option("set", [assignment]);
}

const MAX_REMARKS = 200;

/** Collects the remarks about one file. A key that each of a thousand authors has is named once. */
export class Remarks {
  readonly #made = new Set<string>();

  constructor(readonly problems: Problem[]) {}

  /** Whether the file has so many remarks that further ones would not be read. */
  get isFull(): boolean {
    return this.#made.size > MAX_REMARKS;
  }

  add(
    level: Level,
    field: string,
    code: "not_carried" | "carried_as" | "no_such_field",
    params: Params,
    place: Place | undefined,
  ): void {
    const key = `${field} ${Object.values(params)}`;
    if (this.isFull || this.#made.has(key)) return;
    this.#made.add(key);
    const finding = { field, code, params, message: wordFault({ code, params }) };
    const last = { field: "", code: "too_many_remarks", message: "More is left out from here on, but is not listed." };
    this.problems.push(this.isFull ? problemAt("warning", last, place) : problemAt(level, finding, place));
  }
}
