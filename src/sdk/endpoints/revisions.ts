import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { AuthError } from "../errors.js";
import { refuse } from "../rules/reasons.js";
import { refused } from "../rules/refusal.js";
import type { CallOptions, Session } from "../session.js";
import { link } from "../wire/record.js";
import { locate } from "./locate.js";
import type { RecordRef } from "./record-ref.js";
import { requireFeature } from "./release.js";

/** One saved state of a published version. Publishing a correction adds one. */
export interface Revision {
  /** The server counts revisions across all records, so a record's own have gaps between them. */
  id: number;
  /** When it was saved, as an ISO time. */
  saved: string;
  /** The fields that differ from the revision before, such as `metadata.title`. The first revision has none. */
  changed: string[];
  /** The record as the server's database held it, which is not quite the form that a read gives. */
  content: Record<string, unknown>;
}

const Content = z.record(z.string(), z.unknown());
const WireRevisions = z.array(z.object({ revision_id: z.number(), updated: z.string(), json: Content.nullable() }));

/** The parts of a record whose fields are compared one by one. */
const COMPARED_PARTS = ["metadata", "custom_fields", "access", "pids", "files"];

function changedFields(before: Revision["content"], after: Revision["content"]): string[] {
  return COMPARED_PARTS.flatMap((part) => {
    const [old = {}, now = {}] = [before, after].map((content) => Content.safeParse(content[part]).data);
    const names = new Set([...Object.keys(old), ...Object.keys(now)]);
    return [...names].filter((name) => !isDeepStrictEqual(old[name], now[name])).map((name) => `${part}.${name}`);
  });
}

/** A published version's revisions, newest first. A stock server shows them to its administrators only. */
export async function listRevisions(
  session: Session,
  ref: RecordRef,
  { signal }: CallOptions = {},
): Promise<Revision[]> {
  const record = await locate(session, ref, ["published"], { signal });
  await requireFeature(session, "revisions", { signal });
  // The list needs none of what the vendor media type adds to a record.
  const request = { url: `${link(record, "self")}/revisions`, headers: { accept: "application/json" }, signal };
  const revisions = await session.http.json(request, WireRevisions).catch((error) => {
    throw error instanceof AuthError && error.code === "forbidden" ? refused(refuse("revisions_hidden")) : error;
  });
  return revisions.map(({ revision_id, updated, json }, index) => {
    const content = json ?? {};
    const previous = revisions[index + 1];
    const changed = previous ? changedFields(previous.json ?? {}, content) : [];
    return { id: revision_id, saved: new Date(updated).toISOString(), changed, content };
  });
}
