import { method, option } from "../advice.js";
import { checkValue, reference } from "../arguments.js";
import { AuthError, InputError, ifFound, NotFoundError } from "../errors.js";
import { type CallOptions, expansionFor, type Session } from "../session.js";
import { link, pageOf, phrase, RecordSchema, type RepoRecord } from "../wire/record.js";
import { parseRef, type RecordRef } from "./record-ref.js";

/** The session that reaches `ref`: through its secret link, if it is one. */
export function sessionFor<Given extends Session>(session: Given, ref: RecordRef): Given {
  checkValue("A record", reference, ref);
  const parsed = typeof ref === "string" ? parseRef(ref) : undefined;
  if (!parsed || "doi" in parsed || parsed.server === undefined) return session;
  if (new URL(parsed.server).host !== new URL(session.http.url).host) {
    throw new InputError("other_server", `That record is on ${parsed.server}, not on ${session.http.url}.`, {
      hint: `Name that server, with ${option("url", parsed.server)}.`,
      params: { server: parsed.server },
    });
  }
  return parsed.linkToken ? { ...session, http: session.http.withLinkToken(parsed.linkToken) } : session;
}

/** A published record that is being corrected has a draft too. This says which of the two to read. */
export type Side = "draft" | "published";

const isDeleted = (error: unknown): error is NotFoundError =>
  error instanceof NotFoundError && error.code === "deleted";

export async function readSide(session: Session, id: string, side: Side, { signal }: CallOptions): Promise<RepoRecord> {
  const { http } = session;
  const read = (url: string) => http.json({ url, query: expansionFor(session), signal }, RecordSchema);
  try {
    return await read(`/api/records/${encodeURIComponent(id)}${side === "draft" ? "/draft" : ""}`);
  } catch (error) {
    if (side === "draft" || !isDeleted(error)) throw error;
    // Deleting the draft of a second version makes the server call the concept id deleted, though the record lives on.
    const query = { q: `parent.id:${phrase(id)}`, size: 1 };
    const [version] = (await http.json({ url: "/api/records", query, signal }, pageOf(RecordSchema))).hits.hits;
    if (version?.parent.id !== id) throw error;
    return read(link(version, "latest"));
  }
}

/** The first of `sides` that exists and that we may read. A concept id leads to the newest published version. */
async function readFirst(
  session: Session,
  id: string,
  sides: readonly Side[],
  options: CallOptions,
): Promise<RepoRecord | undefined> {
  let refusal: AuthError | NotFoundError | undefined;
  const refusedSides: Side[] = [];
  for (const side of sides) {
    try {
      const record = await ifFound(readSide(session, id, side, options));
      // A concept id redirects to a published version. That is read again by its own id, because it may have a
      // draft, and because the redirect drops `expand`.
      if (record) return record.id === id ? record : await readFirst(session, record.id, sides, options);
    } catch (error) {
      if (!(error instanceof AuthError || (side === "draft" && isDeleted(error)))) throw error;
      refusal ??= error;
      refusedSides.push(side);
    }
  }
  const isUnpublished = sides.includes("published") && !refusedSides.includes("published");
  if (refusal?.code === "forbidden" && isUnpublished) {
    throw new AuthError("forbidden", `${id} is a draft, which takes the right to preview or to edit.`, {
      status: refusal.status,
      hint: "The right to view opens only what is published. Ask its owner for one of the other two.",
    });
  }
  if (refusal) throw refusal;
  return undefined;
}

/** A minted DOI ends in its record's id, which spares the search index and its lag. An external one needs the search. */
async function findByDoi(session: Session, doi: string, options: CallOptions): Promise<RepoRecord | undefined> {
  const carries = (record: RepoRecord) =>
    [record.pids, record.parent.pids].some((pids) => pids.doi?.identifier?.toLowerCase() === doi.toLowerCase());
  const id = /[/.]([a-z0-9]{5}-[a-z0-9]{5}|\d+)$/.exec(doi.toLowerCase())?.[1];
  let refusal: unknown;
  const guess = id
    ? await readFirst(session, id, ["published", "draft"], options).catch((error) => {
        if (!(error instanceof AuthError || error instanceof NotFoundError)) throw error;
        refusal = error;
      })
    : undefined;
  if (guess && carries(guess)) return guess;
  const query = {
    q: `pids.doi.identifier:${phrase(doi)} OR parent.pids.doi.identifier:${phrase(doi)}`,
    allversions: true,
  };
  for (const url of session.http.hasToken ? ["/api/records", "/api/user/records"] : ["/api/records"]) {
    const { hits } = await session.http.json({ url, query, signal: options.signal }, pageOf(RecordSchema));
    const found = hits.hits.filter(carries);
    if (found.length > 0) return found.find((hit) => hit.versions.is_latest) ?? found[0];
  }
  if (refusal) throw refusal;
  return undefined;
}

/** Reads `ref` afresh, as the first of `sides` that it has. */
export async function locate(
  base: Session,
  ref: RecordRef,
  sides: readonly Side[],
  options: CallOptions = {},
): Promise<RepoRecord> {
  const session = sessionFor(base, ref);
  const parsed = typeof ref === "string" ? parseRef(ref) : ref;
  const named = "id" in parsed ? parsed.id : (await findByDoi(session, parsed.doi, options))?.id;
  const version =
    named && "wantsLatest" in parsed ? await readFirst(session, named, ["published"], options) : undefined;
  const id = version ? version.parent.id : named;
  const record = id === undefined ? undefined : await readFirst(session, id, sides, options);
  if (record) return record;
  const name = "id" in parsed ? parsed.id : parsed.doi;
  const kind = sides.length > 1 ? "record" : sides[0] === "draft" ? "draft" : "published record";
  const aside = kind === "published record" ? "A draft has to be published first. Otherwise, check" : "Check";
  throw new NotFoundError("not_found", `There is no ${kind} ${name} on ${session.http.url}.`, {
    status: 404,
    hint: `${aside} the id and the server. ${method("records.mine")} lists your own records.`,
  });
}

/** Returns a record object as it is. For a name, it reads the draft if that is allowed, or else the published record. */
export async function asRecord(session: Session, ref: RecordRef, options: CallOptions = {}): Promise<RepoRecord> {
  return typeof ref === "string" ? locate(session, ref, ["draft", "published"], options) : ref;
}

/** What the public has now: the record itself, or for a new version's draft the newest published one. */
export async function publishedSide(
  session: Session,
  record: RepoRecord,
  options: CallOptions,
): Promise<RepoRecord | undefined> {
  if (!record.is_draft) return record;
  if (record.is_published) return readSide(session, record.id, "published", options);
  return (record.versions.index ?? 1) > 1
    ? ifFound(readSide(session, record.parent.id, "published", options))
    : undefined;
}
