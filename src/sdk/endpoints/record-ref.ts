import { InputError } from "../errors.js";
import { redact } from "../http/address.js";
import type { RepoRecord } from "../wire/record.js";

/** A record as the server gave it, or its id, concept id, DOI or URL. */
export type RecordRef = string | RepoRecord;

export type ParsedRef = { doi: string } | { id: string; server?: string; linkToken?: string; wantsLatest?: boolean };

/** Undoes percent-encoding, and leaves a stray `%` as it is. */
function decodePath(text: string): string {
  return text.replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

/** People leave out the `https://`. */
function parseAddress(text: string): URL | null {
  return URL.parse(text.includes("://") ? text : `https://${text}`);
}

/** A record's page or API address: what stands before it on the server, its id, and what follows. */
const RECORD_PATH = /^(.*?)(?:\/api)?\/(?:records?|uploads|deposit)\/([\w-]+)(\/.*)?$/;
const DOI_PATH = /^(?:(?:(?!\/records?\/).)*?\/doi)?\/(10\.\d{4,}(?:\/|%2F).+)$/i;

export function parseRef(typed: string): ParsedRef {
  const text = typed.trim();
  if (/^[\w-]+$/.test(text)) return { id: text };
  const doi = /^(?:doi:\s*)?(10\.\d{4,}\/.+)$/i.exec(text)?.[1];
  if (doi) return { doi };
  const url = parseAddress(text);
  const encodedDoi = DOI_PATH.exec(url?.pathname ?? "")?.[1];
  if (encodedDoi) return { doi: decodePath(encodedDoi) };
  const [, base, id, rest = ""] = RECORD_PATH.exec(url?.pathname ?? "") ?? [];
  const latest = /^(\/versions)?\/latest\/?$/.test(rest) && { wantsLatest: true };
  if (url && id)
    return { id, server: url.origin + base, linkToken: url.searchParams.get("token") ?? undefined, ...latest };
  throw new InputError("bad_record", `"${redact(text)}" does not name a record.`, {
    hint: "Give its id, its DOI or the address of its page.",
  });
}

export interface AddressedFile {
  key: string;
  /** The path inside the file, where the address is that of a zip's member. */
  member?: string;
  inDraft: boolean;
}

/** The file that `ref` names, if it is the address of a file's download, its preview or its API entry. */
export function fileInAddress(ref: RecordRef): AddressedFile | undefined {
  const url = typeof ref === "string" && "server" in parseRef(ref) ? parseAddress(ref.trim()) : null;
  const afterId = RECORD_PATH.exec(url?.pathname ?? "")?.[3] ?? "";
  const [, draft, rest] = /^(\/draft)?\/(?:files|preview)\/(.+)$/.exec(afterId) ?? [];
  if (!url || rest === undefined) return undefined;
  const inDraft = draft !== undefined || url.searchParams.get("preview") === "1";
  const [, zip, member] = /^(.+?)\/container(?:\/(.+))?$/.exec(rest) ?? [];
  if (zip !== undefined) return { key: decodePath(zip), member: member && decodePath(member), inDraft };
  const isApiAddress = url.pathname.includes("/api/records/");
  return { key: decodePath(isApiAddress ? rest.replace(/\/content$/, "") : rest), inDraft };
}
