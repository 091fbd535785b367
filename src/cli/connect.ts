import { setFlagsFromString } from "node:v8";
import { type ClientOptions, createClient, InputError, type RepoClient, userFolders } from "../sdk/index.js";
import type { Context } from "./context.js";
import { durationMs } from "./flags/values.js";
import type { Server } from "./settings/server.js";

// These two settings keep a transfer's memory low. The SDK leaves such choices to the program that imports it.
// undici parses HTTP in WebAssembly. After the first answer, V8 would spend about 35 MB on optimising that parser, which
// makes no transfer faster.
setFlagsFromString("--liftoff-only");
// A download makes a buffer for every piece that arrives. If V8's space for new objects grew, about 35 MB more of them
// would wait to be freed.
setFlagsFromString("--semi-space-growth-factor=1");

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
    configDir: userFolders(context.io.env).config,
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
