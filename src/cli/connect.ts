import { createClient, type RepoClient } from "../sdk/client.js";
import { InputError } from "../sdk/errors.js";
import { userFolders } from "../sdk/folders.js";
import type { ClientOptions } from "../sdk/session.js";
import type { Context } from "./context.js";
import { durationMs } from "./flags/values.js";
import type { Server } from "./settings/server.js";

/** How to wait, retry and report, for a repository and for an outside service alike. */
export function connectionOptions(context: Context) {
  const { timeout, retryFor, verbose } = context.options;
  if (timeout !== undefined && !(Number(timeout) > 0 && Number(timeout) <= 86_400)) {
    throw new InputError("usage", "--timeout takes a number of seconds, above 0 and up to 86400.");
  }
  return {
    timeoutMs: timeout === undefined ? undefined : Number(timeout) * 1000,
    retryForMs: retryFor === undefined ? undefined : durationMs("--retry-for", retryFor),
    onNotice: (notice) => context.showNotice(notice),
    onRequest: verbose
      ? ({ method, url, status, ms }) => context.out.note(`${method} ${url} ${status ?? "failed"} ${Math.round(ms)} ms`)
      : undefined,
  } satisfies Partial<ClientOptions>;
}

/** The same, with the addresses of the DOI resolver and of ORCID. */
export function lookUpOptions(context: Context) {
  const { INVENIO_DOI_RESOLVER, INVENIO_ORCID_API } = context.io.env;
  return {
    ...connectionOptions(context),
    resolver: INVENIO_DOI_RESOLVER || undefined,
    orcidApi: INVENIO_ORCID_API || undefined,
    signal: context.signal,
  };
}

/** A client that prints its notices, unless `overrides` takes them. */
export function connect(context: Context, server: Server, overrides: Partial<ClientOptions> = {}): RepoClient {
  const { locale = server.locale } = context.options;
  context.secrets.push(server.token);
  return createClient({
    url: server.url,
    token: server.token,
    fetch: server.fetch,
    profile: server.profile,
    locale: locale?.replace(/[.@].*/, "").replace(/[^a-z0-9]/gi, "-"),
    configDir: userFolders(context.io.env).config,
    stateDir: userFolders(context.io.env).state,
    ...connectionOptions(context),
    ...overrides,
  });
}
