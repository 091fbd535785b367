import * as z from "zod";
import { method } from "../advice.js";
import {
  AuthError,
  InputError,
  NetworkError,
  NotFoundError,
  type Problem,
  type RepoError,
  StateError,
} from "../errors.js";
import { plainLine } from "../text.js";
import type { Incoming } from "./transport.js";

const FieldErrors = z.array(
  z.looseObject({
    field: z.string().nullish(),
    messages: z.array(z.unknown()).optional(),
    message: z.string().optional(),
    severity: z.string().nullish(),
    description: z.string().nullish().catch(undefined),
    context: z.looseObject({ community: z.unknown() }).nullish().catch(undefined),
  }),
);

const COMMUNITY_RULE = "community_rule";

/** True for what a community's own rule has found. That does not keep a value from being saved. */
export function isCommunityRule({ code }: Problem): boolean {
  return code === COMMUNITY_RULE;
}

/** Curators write a rule's description in HTML. The addresses of its links are worth keeping. */
function withoutMarkup(html: string): string {
  return html
    .replace(/<a\s[^<>]*?href=["']([^"'<>]*)["'][^<>]*>([^<]*)<\/a>/g, "$2 ($1)")
    .replace(/<\/?[a-z][^<>]*>/g, "");
}

/** The server's `errors` list as problems, with repeats merged. Anything else yields none. */
export function serverProblems(errors: unknown): Problem[] {
  const problems = (FieldErrors.safeParse(errors).data ?? []).map((entry): Problem => {
    const texts = (entry.messages ?? [entry.message]).map((m) => (typeof m === "string" ? m : JSON.stringify(m)));
    // Where the server means one message, it sometimes sends a list of its letters.
    const isSpelledOut = texts.length > 1 && texts.every((text) => text?.length === 1);
    const messages = isSpelledOut ? [texts.join("")] : new Set(texts);
    return {
      field: entry.field ?? "",
      message: plainLine([...messages, withoutMarkup(entry.description ?? "")].join(" ").trim()),
      severity: (entry.severity ?? "error") === "error" ? "error" : "warning",
      ...(entry.severity === "info" && { note: true }),
      ...(entry.context?.community !== undefined && { code: COMMUNITY_RULE }),
    };
  });
  return [...new Map(problems.map((problem) => [`${problem.field} ${problem.message}`, problem])).values()];
}

const JsonFailure = z.looseObject({ message: z.unknown().optional(), errors: z.unknown().optional() });

/** The server answers in JSON, a proxy before it in HTML, and S3 in XML. */
function readBody(text: string): { message?: string; problems?: Problem[]; s3Code?: string } {
  try {
    const { message, errors } = JsonFailure.parse(JSON.parse(text));
    const problems = serverProblems(errors);
    return {
      message: typeof message === "string" ? message : message ? JSON.stringify(message) : undefined,
      problems: problems.length > 0 ? problems : undefined,
    };
  } catch {
    const head = text.slice(0, 8192);
    const tag = (name: string) => new RegExp(`<${name}(?: [^>]*)?>([^<]+)<`, "i").exec(head)?.[1]?.trim();
    if (head.includes("<Error>")) return { message: `${tag("Code")}: ${tag("Message")}`, s3Code: tag("Code") };
    return { message: head.includes("<") ? (tag("title") ?? tag("h1")) : head.trim() || undefined };
  }
}

/** The typed error for an answer of 400 or above. `what` names the request; neither it nor `text` holds a secret. */
export function failureOf(status: number, text: string, what: string, retryAfterMs?: number): RepoError {
  const { message, problems, s3Code } = readBody(text);
  const said = plainLine(message ?? `HTTP ${status}`).slice(0, 500);
  const details = { status, problems, params: s3Code ? { s3Code } : undefined };
  const full = `${said} (${status} on ${what})`;
  if (status === 403 && /bucket is locked/i.test(said)) {
    return new StateError("files_locked", "The files of a published record cannot change.", {
      ...details,
      hint: `Make a new version with ${method("versions.create")}.`,
    });
  }
  if (s3Code && /^(BadDigest|IncompleteBody|RequestTimeout)$/.test(s3Code)) {
    const hint = "Run it again to continue.";
    return new NetworkError("garbled", `What was sent did not arrive whole: ${full}`, { ...details, hint });
  }
  if (status === 401 || status === 403) return new AuthError("forbidden", full, details);
  if (status === 404) return new NotFoundError("not_found", full, details);
  if (status === 410) return new NotFoundError("deleted", full, details);
  if (status === 409 || status === 412) {
    return new StateError("conflict", "Someone else changed this meanwhile, so nothing was saved.", {
      ...details,
      hint: "Look at their change, then try again.",
    });
  }
  if (status === 413) return new InputError("too_large", full, details);
  if (status === 429) return new NetworkError("rate_limited", full, { ...details, hint: "Run it again later." });
  if (status === 501) return new StateError("unsupported", full, details);
  if (status === 408 || status >= 500) {
    return new NetworkError("server_error", `The server failed: ${full}`, {
      ...details,
      // Every answer of the server carries `Retry-After`, but among its failures only a 503 means it.
      params: status === 503 && retryAfterMs ? { retryAfterSeconds: Math.ceil(retryAfterMs / 1000) } : details.params,
      hint: "Run it again to continue.",
    });
  }
  return new InputError("rejected", `The server refused it: ${said}`, details);
}

/** Whether an answer is a web page. The API never sends one, although it labels its empty answers as HTML. */
export function isWebPage(headers: Incoming["headers"], text: string): boolean {
  const isLabelledAsPage = /html/i.test(headers["content-type"] ?? "") && /^\s*[^\s{[]/.test(text);
  return isLabelledAsPage || /^\s*<(!doctype html|html)/i.test(text);
}

/** The error for a request that something in front of the server has answered with a page of its own. */
export function blockedError(status: number, page: string, what: string): NetworkError {
  const title = plainLine(readBody(page).message ?? "").slice(0, 200);
  const answer = `a web page (${status}${title ? `, "${title}"` : ""})`;
  return new NetworkError("blocked", `${what} did not reach the repository: a gateway answered it with ${answer}.`, {
    hint: "A firewall, a bot check or a sign-in page stands in the way. Try another network, or show this message to the people who run the server.",
    params: { pageStatus: status },
  });
}
