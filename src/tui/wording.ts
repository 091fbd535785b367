import { type Notice, plainLine, type Refusal, RepoError } from "../sdk/index.js";
import { textByCode } from "./i18n.js";

/** Why a rule says no, in the user's language: what a binding or a button takes as `disabled`. */
export function refusalText(refusal: Refusal): string;
export function refusalText(refusal: Refusal | undefined): string | undefined;
export function refusalText(refusal: Refusal | undefined): string | undefined {
  return refusal && (textByCode(`refusal.${refusal.code}`, refusal.params) ?? plainLine(refusal.reason));
}

/** Any failure as one paragraph. What the server said about single fields follows, with repeats merged. */
export function errorText(error: unknown): string {
  if (!(error instanceof RepoError)) return plainLine(error instanceof Error ? error.message : String(error));
  const params = { ...error.params, detail: error.message };
  const text = textByCode(`refusal.${error.code}`, params) ?? textByCode(`error.${error.code}`, params);
  const fields = (error.problems ?? []).map(({ field, message }) => (field ? `${field}: ${message}` : message));
  return plainLine([text ?? error.message, ...new Set(fields)].join(" "));
}

export function noticeText({ code, message, params }: Notice): string {
  return textByCode(`notice.${code}`, params) ?? plainLine(message);
}

/** The name of a record's status. One that a newer server has added shows as the server spells it. */
export function statusText(status: string): string {
  return textByCode(`status.${status}`) ?? plainLine(status);
}
