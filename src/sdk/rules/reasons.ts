import { REFUSALS, type RefusalCode } from "../codes/refusals.js";
import type { Refusal } from "./refusal.js";

/** The refusal with this code, worded in English. */
export function refuse(code: RefusalCode, params?: Refusal["params"]): Refusal {
  const { reason, hint, kind } = REFUSALS[code];
  const fill = (text: string) => text.replace(/\{\{(\w+)\}\}/g, (_, name: string) => String(params?.[name]));
  return { code, reason: fill(reason), hint: hint && fill(hint), kind, params };
}
