import * as z from "zod";
import { option } from "../advice.js";
import { AbortedError, InputError, ifFound, NotFoundError, RepoError } from "../errors.js";
import { serverUrl } from "../http/address.js";
import { Http, type HttpOptions } from "../http/http.js";
import { isTransient } from "../http/retry.js";
import { KNOWN_SERVERS } from "../profile.js";
import type { CallOptions } from "../session.js";
import { openBytes } from "./byte-ranges.js";

export interface DoiLookupOptions extends CallOptions, Omit<HttpOptions, "url" | "token" | "linkToken"> {
  /** Default: https://doi.org. */
  resolver?: string;
}

/** The DOIs that tell their server without a look-up. The sandbox's are test DOIs, which no resolver knows. */
const KNOWN_PREFIXES = [
  { prefix: "10.5281/zenodo.", server: KNOWN_SERVERS.zenodo },
  { prefix: "10.5072/zenodo.", server: KNOWN_SERVERS["zenodo-sandbox"] },
];

/** A DOI can lead through another resolver, or through a repository's old address. */
const MAX_HOPS = 4;

/**
 * The server whose record page this is, if it is one. A concept DOI leads to a page under `/doi/`. So do many
 * publishers' DOIs, and only a repository's API tells the two apart.
 */
async function serverOfPage(page: URL, options: DoiLookupOptions): Promise<string | undefined> {
  const [, base, underDoi] = /^(.*?)\/(?:records?\/[\w-]+\/?|(doi)\/10\.\d{4,}\/.+)$/.exec(page.pathname) ?? [];
  if (base === undefined) return undefined;
  const url = serverUrl(page.origin + base);
  return !underDoi || (await isRepository(new Http({ ...options, url }), options)) ? url : undefined;
}

async function isRepository(http: Http, { signal }: CallOptions): Promise<boolean> {
  const search = { url: "/api/records", query: { size: 1 }, signal };
  try {
    const { text } = await http.retry(() => http.text({ ...search, anyContent: true, repeatable: false }), signal);
    return /^\s*\{.*"hits"/s.test(text);
  } catch (error) {
    if (!(error instanceof RepoError) || error instanceof AbortedError || isTransient(error)) throw error;
    return false;
  }
}

async function redirectOf(http: Http, address: URL, signal: AbortSignal | undefined): Promise<URL | undefined> {
  const request = { url: address.href, anonymous: true, followRedirects: false, signal } as const;
  const answer = await http.retry(() => openBytes(http, request), signal);
  answer.close();
  const { location } = answer.headers;
  const next = (location && URL.parse(location, address.href)) || undefined;
  // Many DOIs were registered with plain http, for servers that have long since moved to https.
  if (next?.protocol === "http:") next.protocol = address.protocol;
  return next;
}

function resolverOf(doi: string, options: DoiLookupOptions): { http: Http; lookUp: URL } {
  const http = new Http({ ...options, url: options.resolver ?? "https://doi.org" });
  return { http, lookUp: new URL(`${http.url}/${doi.split("/").map(encodeURIComponent).join("/")}`) };
}

/** What a DOI's registration agency says about its work, as CSL JSON. No request for it carries a token. */
export async function citationOfDoi(doi: string, options: DoiLookupOptions): Promise<Record<string, unknown>> {
  const { http, lookUp } = resolverOf(doi, options);
  const headers = { accept: "application/vnd.citationstyles.csl+json" };
  const request = { url: lookUp.href, headers, anonymous: true, anyContent: true, signal: options.signal };
  const answer = await ifFound(http.text(request)).catch((error) => {
    if (error instanceof RepoError && error.status === 406) return { text: "" };
    throw error;
  });
  if (!answer) {
    throw new NotFoundError("unknown_doi", `${lookUp.host} does not know the DOI ${doi}.`, {
      hint: "Check its spelling. A paper that is only accepted may not have its DOI registered yet.",
    });
  }
  // An agency that has no metadata answers with nothing, or leads to the publisher's page.
  if (/^\s*\{/.test(answer.text)) return http.parse(answer.text, z.looseObject({ type: z.string() }), request);
  throw new InputError("no_citation", `${lookUp.host} gives no metadata for the DOI ${doi}.`, {
    hint: "Export the citation from the work's page as BibTeX or RIS, and name that file.",
  });
}

/** The address of the repository that holds a DOI's record. No request for it carries a token. */
export async function serverOfDoi(doi: string, options: DoiLookupOptions = {}): Promise<string> {
  const known = KNOWN_PREFIXES.find(({ prefix }) => doi.toLowerCase().startsWith(prefix))?.server;
  if (known) return known.url;
  const { signal } = options;
  const { http, lookUp } = resolverOf(doi, options);
  let page = await redirectOf(http, lookUp, signal).catch((error) => {
    if (!(error instanceof NotFoundError)) throw error;
  });
  if (!page) {
    throw new NotFoundError("unknown_doi", `${lookUp.host} does not know the DOI ${doi}.`, {
      hint: `Check its spelling. A DOI that is only reserved is known to its own server alone, so name that with ${option("url")}.`,
    });
  }
  for (let hops = 1; hops <= MAX_HOPS; hops++) {
    const server = await serverOfPage(page, options);
    if (server) return server;
    const next: URL | undefined = await redirectOf(http, page, signal).catch((error) => {
      if (!(error instanceof RepoError) || signal?.aborted) throw error;
      return undefined;
    });
    if (!next) break;
    page = next;
  }
  throw new InputError("foreign_doi", `The DOI ${doi} leads to ${page.host}, and not to an InvenioRDM record.`, {
    hint: `If a repository also holds a record with this DOI, name that server with ${option("url")}.`,
  });
}
