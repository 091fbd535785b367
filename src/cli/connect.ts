import { setFlagsFromString } from "node:v8";
import { type ClientOptions, createClient, InputError, type RepoClient, userFolders } from "../sdk/index.js";
import type { Context } from "./context.js";
import { durationMs } from "./flags/values.js";
import type { Server } from "./settings/server.js";

// undici parses HTTP in WebAssembly. After the first answer, V8 would spend about 35 MB of memory on optimising that
// parser, which makes no transfer faster. The SDK leaves this choice to the program that imports it.
setFlagsFromString("--liftoff-only");

/** A client that prints its notices, unless `overrides` takes them. */
export function connect(context: Context, server: Server, overrides: Partial<ClientOptions> = {}): RepoClient {
  const { timeout, retryFor, verbose, locale = server.locale } = context.options;
  if (timeout !== undefined && !(Number(timeout) > 0 && Number(timeout) <= 86_400)) {
    throw new InputError("usage", "--timeout takes a number of seconds, above 0 and up to 86400.");
  }
  context.secrets.push(server.token);
  return createClient({
    url: server.url,
    token: server.token,
    fetch: server.fetch,
    profile: server.profile,
    locale: locale?.replace(/[.@].*/, "").replace(/[^a-z0-9]/gi, "-"),
    stateDir: userFolders(context.io.env).state,
    timeoutMs: timeout === undefined ? undefined : Number(timeout) * 1000,
    retryForMs: retryFor === undefined ? undefined : durationMs("--retry-for", retryFor),
    onNotice: (notice) => context.showNotice(notice),
    onRequest: verbose
      ? ({ method, url, status, ms }) => context.out.note(`${method} ${url} ${status ?? "failed"} ${Math.round(ms)} ms`)
      : undefined,
    ...overrides,
  });
}
