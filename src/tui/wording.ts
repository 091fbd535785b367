import { RepoError } from "../sdk/errors.js";
import type { Notice } from "../sdk/http/notice.js";
import { isRefusalError, type Refusal } from "../sdk/rules/refusal.js";
import { plainLine } from "../sdk/text.js";
import { type TextParams, t, textByCode } from "./i18n.js";

/** A refusal, or a problem or notice that may have been made from one. */
type Reason = Pick<Refusal, "reason" | "params"> & { code: string };

/** Adds `count`, which picks a text's plural form, from the number that a refusal carries. */
const withCount = (params: TextParams = {}) => ({ count: params.days ?? params.least, ...params });

/** Why a rule says no, in the user's language: what a binding or a button takes as `disabled`. */
export function refusalText(refusal: Reason): string;
export function refusalText(refusal: Reason | undefined): string | undefined;
export function refusalText(refusal: Reason | undefined): string | undefined {
  return refusal && (textByCode(`refusal.${refusal.code}`, withCount(refusal.params)) ?? plainLine(refusal.reason));
}

/** Any failure as one paragraph. What the server said about single fields follows, with repeats merged. */
export function errorText(error: unknown): string {
  if (!(error instanceof RepoError)) return plainLine(error instanceof Error ? error.message : String(error));
  const { code, message, params } = error;
  // Some other errors share a refusal's code, but say more than the refusal's text would.
  const asRefusal = isRefusalError(error) ? textByCode(`refusal.${code}`, withCount(params)) : undefined;
  const text = asRefusal ?? textByCode(`error.${code}`, { ...params, detail: message });
  const fields = (error.problems ?? []).map(({ field, file, line, message }) => {
    const place = field || [file, line].filter(Boolean).join(":");
    return place ? `${place}: ${message}` : message;
  });
  return plainLine([text ?? error.message, ...new Set(fields)].join(" "));
}

export function noticeText({ code, message, params }: Notice): string {
  return textByCode(`notice.${code}`, params) ?? refusalText({ code, reason: message, params });
}

/** What a `retry` or `rate_limit` notice says when `seconds` of its wait are left. */
export function waitText({ code, params }: Notice, seconds: number): string {
  if (code === "rate_limit") return t("notice.rate_limit", { seconds });
  const minutes = Number(params?.minutesLeft ?? 0);
  const limit = minutes > 0 ? t("frame.retryLimit", { count: minutes }) : "";
  return `${t("frame.retryIn", { seconds })} ${limit}`.trim();
}

/** The name of a record's status. One that a newer server has added shows as the server spells it. */
export function statusText(status: string): string {
  return textByCode(`status.${status}`) ?? plainLine(status);
}

/** A summary names this many items before it counts the rest. */
const NAMED = 3;

/** The first few items, then "and N others". */
export function firstFew<T>(items: readonly T[], textOfItem: (item: T) => string, most = NAMED): string[] {
  const named = items.slice(0, most).map((item) => textOfItem(item));
  return items.length > most ? [...named, t("editor:list.others", { count: items.length - most })] : named;
}
