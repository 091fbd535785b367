import { locate, sessionFor } from "../../endpoints/locate.js";
import { listOwnRecords, searchRecords } from "../../endpoints/records.js";
import { listVersions } from "../../endpoints/versions.js";
import { InputError, RepoError, throwIfAborted } from "../../errors.js";
import { redact } from "../../http/address.js";
import type { Session } from "../../session.js";
import type { RepoRecord } from "../../wire/record.js";
import type { MirrorOptions } from "./types.js";

/** What is kept of a search hit. Thousands of whole records would take too much memory. */
export interface Listed {
  session: Session;
  id: string;
  title: string;
  isPublished: boolean;
  /** Why a record that was named could not be found. */
  error?: RepoError;
}

function listed(session: Session, { id, metadata, is_published }: RepoRecord): Listed {
  return { session, id, title: metadata.title ?? "", isPublished: is_published };
}

async function findNamed(clientSession: Session, ref: string, options: MirrorOptions): Promise<Listed[]> {
  try {
    const session = sessionFor(clientSession, ref);
    const record = await locate(session, ref, ["published", "draft"], options);
    const hasOthers = options.allVersions && (record.is_published || record.status === "new_version_draft");
    // The list is a search, which can lack a version that was published a moment ago.
    const newest = hasOthers ? [await locate(session, record.parent.id, ["published"], options)] : [];
    const versions = hasOthers ? [...(await listVersions(session, record, options)), ...newest] : [];
    return [...versions, record].map((version) => listed(session, version));
  } catch (error) {
    throwIfAborted(options.signal);
    if (!(error instanceof RepoError)) throw error;
    return [{ session: clientSession, id: redact(ref), title: "", isPublished: false, error }];
  }
}

async function search(session: Session, options: MirrorOptions): Promise<Listed[]> {
  const { community, q, text, allVersions, signal } = options;
  // An unset variable in a script must not turn one community's backup into that of the whole server.
  if ([community, q, text].some((filter) => filter?.trim() === "")) {
    throw new InputError("usage", "The community or the search to mirror is empty.");
  }
  const isMine = options.mine || [community, q, text].every((filter) => filter === undefined);
  // In this order the list is read by ranges of time, so that no change meanwhile can hide a record.
  const query = { community, q, text, allVersions, signal, sort: "oldest" };
  const found: Listed[] = [];
  for await (const hit of isMine
    ? listOwnRecords(session, { ...query, shared: false })
    : searchRecords(session, query)) {
    found.push(listed(session, hit));
  }
  return found;
}

/** The records to mirror, each once. */
export async function findRecordsToMirror(session: Session, options: MirrorOptions): Promise<Listed[]> {
  const { records, community, q, text, mine } = options;
  if (records && (mine || [community, q, text].some((filter) => filter !== undefined))) {
    throw new InputError("usage", "A mirror takes either a list of records or a search, and not both.");
  }
  const found = records ? [] : await search(session, options);
  for (const ref of records ?? []) found.push(...(await findNamed(session, ref, options)));
  return [...new Map(found.map((record) => [record.id, record])).values()];
}
