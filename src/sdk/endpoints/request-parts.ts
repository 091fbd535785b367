import { InputError } from "../errors.js";
import { markdownToHtml } from "../metadata/values/markdown.js";
import type { CallOptions, Session } from "../session.js";
import { pageOf } from "../wire/record.js";
import { type RepoRequest, RequestSchema } from "../wire/schemas.js";
import { untilIndexed } from "./own-records.js";

/** Markdown as the server takes a comment, or `undefined` if it is blank. */
export async function markdownComment(markdown: string | undefined) {
  const content = markdown?.trim() && (await markdownToHtml(markdown));
  return content ? { payload: { content, format: "html" } } : undefined;
}

/** What identifies a request about a record. */
interface Wanted {
  type: string;
  record: string;
  community?: string;
  user?: string;
}

/** An open request about a record, as far as the search index knows. */
export async function findOpenRequest(
  { http }: Session,
  { type, record, community, user }: Wanted,
  { signal }: CallOptions,
): Promise<RepoRequest | undefined> {
  const query = { topic: `record:${record}`, type, is_open: true, created_by: user && `user:${user}`, size: 100 };
  const { hits } = await http.json({ url: "/api/requests/", query, signal }, pageOf(RequestSchema));
  return hits.hits.find(
    (hit) => hit.type === type && hit.is_open && (!community || hit.receiver?.community === community),
  );
}

/** Looks for a request whose creation got no answer, and gives the search index time to show it. */
export function madeRequest(session: Session, wanted: Wanted, options: CallOptions): Promise<RepoRequest | undefined> {
  return untilIndexed(session, Date.now(), () => findOpenRequest(session, wanted, options), options);
}

/** Opens a request at most once. If the server refuses because one is open already, `look` finds and returns that one. */
export async function askOnce<T>(
  { http }: Session,
  act: () => Promise<T>,
  look: () => Promise<T | undefined>,
  { signal }: CallOptions,
): Promise<T> {
  try {
    return await http.once(act, look, signal);
  } catch (error) {
    const earlier = error instanceof InputError && error.code === "rejected" ? await look() : undefined;
    if (earlier === undefined) throw error;
    return earlier;
  }
}
