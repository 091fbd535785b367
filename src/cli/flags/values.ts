import { InvalidArgumentError } from "commander";
import { InputError } from "../../sdk/errors.js";

/** Parses a flag that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Parses a whole number from 1 up. */
export function positiveInteger(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError("Give a whole number from 1 up.");
  return Number(value);
}

const MS_PER_UNIT: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 };

/** Reads a length of time such as `90s`, `15m` or `2h`. A bare number is seconds, as it is for `--timeout`. */
export function durationMs(flag: string, typed: string): number {
  const [, amount, unit = "s"] =
    /^(\d+(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?)?$/i.exec(typed.trim()) ?? [];
  const msPerUnit = MS_PER_UNIT[unit.charAt(0).toLowerCase()];
  if (amount !== undefined && msPerUnit !== undefined) return Number(amount) * msPerUnit;
  throw new InputError("usage", `${flag} takes a length of time.`, { hint: "Write it like 90s, 15m or 2h." });
}
