/** Two requests about a record's files, which the server either grants at once or refuses. */
import * as z from "zod";
import { AuthError, InputError, NotFoundError, StateError } from "../errors.js";
import type { CallOptions, Session } from "../session.js";
import { optionalLink, pageOf, type RepoRecord } from "../wire/record.js";
import { listVersions } from "./versions.js";

const Decision = z.looseObject({ status: z.string() });
const PastRequest = z.looseObject({
  type: z.string(),
  status: z.string(),
  created: z.string(),
  topic: z.looseObject({ record: z.string().optional() }).nullish(),
  payload: z.looseObject({ quota_size: z.string().optional() }).nullish(),
});

interface Ask {
  link: string;
  json: unknown;
  /** What is asked for, as it reads after "cannot". */
  what: string;
  /** Why the server may have said no. */
  whyRefused: string;
}

async function ask(session: Session, record: RepoRecord, { link, json, what, whyRefused }: Ask, options: CallOptions) {
  const url = optionalLink(record, link);
  if (url === undefined) {
    throw new StateError("not_offered", `This server cannot ${what}: that came with InvenioRDM 14.`, {
      hint: "Ask the people who run it.",
    });
  }
  // A repeat asks for the same state again, so it does no harm.
  const request = { method: "POST", url, json, repeatable: true, signal: options.signal };
  const { status } = await session.http.json(request, Decision).catch((error) => {
    if (!(error instanceof AuthError && error.code === "forbidden")) throw error;
    throw new AuthError("forbidden", `The server refuses to ${what}.`, { status: error.status, hint: whyRefused });
  });
  if (status === "accepted") return;
  throw new StateError("not_granted", `The request to ${what} is ${status}, and not yet granted.`, {
    hint: "Wait for the answer of the people who run the server.",
  });
}

/** Sets a draft's quota, up or down. */
export function requestQuota(session: Session, draft: RepoRecord, gigabytes: number, options: CallOptions) {
  return ask(
    session,
    draft,
    {
      link: "quota_increase",
      // The server fails on a number, and on text that is not a whole number.
      json: { quota_size: String(gigabytes) },
      what: `set the quota of ${draft.id} to ${gigabytes} GB`,
      whyRefused:
        "Most servers leave this to their administrators. Zenodo allows a record's owner up to 200 GB, less what their other records have been granted.",
    },
    options,
  );
}

/** Unlocks the files of a published record's draft, which must be open already. */
export function requestUnlock(session: Session, published: RepoRecord, options: CallOptions & { comment?: string }) {
  return ask(
    session,
    published,
    {
      link: "file_modification",
      json: { comment: options.comment },
      what: `unlock the files of ${published.id}`,
      whyRefused:
        "Most servers leave this to their administrators, and Zenodo allows it for 30 days after publishing. Make a new version instead.",
    },
    options,
  );
}

/** The bytes that the user's last granted quota request for any version of this record names, as far as a search finds one. */
export async function grantedQuota(session: Session, record: RepoRecord, { signal }: CallOptions) {
  if (record.is_draft && optionalLink(record, "quota_increase") === undefined) return undefined;
  const query = { q: 'type:"quota-increase"', sort: "newest", size: 100 };
  const page = await session.http
    .json({ url: "/api/user/requests", query, signal }, pageOf(PastRequest))
    .catch((error) => {
      const searchRefused = error instanceof AuthError || error instanceof NotFoundError || error instanceof InputError;
      if (!searchRefused) throw error;
    });
  const granted = (page?.hits.hits ?? []).filter(
    ({ type, status }) => type === "quota-increase" && status === "accepted",
  );
  const hasPublishedVersions = record.is_published || (record.versions.index ?? 1) > 1;
  const versions = granted.length > 0 && hasPublishedVersions ? await listVersions(session, record, { signal }) : [];
  const ids = [record, ...versions].map(({ id }) => id);
  const [latest] = granted
    .filter(({ topic }) => ids.includes(topic?.record ?? ""))
    .sort((a, b) => b.created.localeCompare(a.created));
  return Number(latest?.payload?.quota_size) * 1e9 || undefined;
}
