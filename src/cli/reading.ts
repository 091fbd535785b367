import type { RepoClient } from "../sdk/client.js";
import { serverOfDoi } from "../sdk/endpoints/doi-resolver.js";
import { parseRef } from "../sdk/endpoints/record-ref.js";
import { AbortedError, ifFound, RepoError } from "../sdk/errors.js";
import type { TakenVersion } from "../sdk/transfer/types.js";
import { connect, lookUpOptions } from "./connect.js";
import type { Context } from "./context.js";
import { namedBy, savedServer } from "./settings/server.js";

/** The server gets a token only if one is stored for it. `INVENIO_TOKEN` never goes to a server that a DOI named. */
async function clientOfDoi(context: Context, doi: string): Promise<RepoClient> {
  const { env } = context.io;
  const url = await serverOfDoi(doi, lookUpOptions(context));
  return context.sharedClient(url, async () => {
    context.out.note(`${doi} is on ${url}.`);
    return connect(context, await savedServer(url, env));
  });
}

/** The client for a server that a lock file names. It has a token only if the user has named that server or logged in to it. */
export function clientOfServer(context: Context, url: string): Promise<RepoClient> {
  return context.sharedClient(url, async () => {
    const named = await context.server();
    return connect(context, named?.url === url ? named : await savedServer(url, context.io.env));
  });
}

/** Says which version the files come from. A concept DOI and `latest` stand for another one with each release. */
export function versionNote({ id, name, doi, isDraft }: TakenVersion): string {
  return isDraft ? `From the draft ${id}.` : `From version ${name} (${doi ?? id}).`;
}

/**
 * The client for a command that only reads `ref`. Unless a flag or a variable names the server, a DOI leads to its
 * own. The default profile's server is asked first, since it alone knows the DOIs that are reserved for its drafts.
 */
export async function clientForReading(context: Context, ref: string): Promise<RepoClient> {
  const { options, io, signal } = context;
  const server = await context.server(ref);
  const usualClient = () => context.sharedClient(server?.url, () => context.client(ref));
  const parsed = parseRef(ref);
  const named = namedBy(options, io.env);
  if (!("doi" in parsed) || options.practice || named.url || named.profile) return usualClient();
  if (!server) return clientOfDoi(context, parsed.doi);

  const client = await usualClient();
  const hasIt = await ifFound(client.records.current(ref, { signal })).catch(unlessInterrupted);
  if (hasIt) return client;
  // Where the DOI leads nowhere, the default server's own answer is the one to report.
  return (await clientOfDoi(context, parsed.doi).catch(unlessInterrupted)) ?? client;
}

function unlessInterrupted(error: unknown): undefined {
  if (!(error instanceof RepoError) || error instanceof AbortedError) throw error;
  return undefined;
}
