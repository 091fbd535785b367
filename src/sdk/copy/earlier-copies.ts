import * as z from "zod";
import { readCurrent } from "../deposit/resolve/records.js";
import { searchOwn } from "../endpoints/own-records.js";
import { NotFoundError } from "../errors.js";
import type { CallOptions, Session } from "../session.js";
import { phrase, type RepoRecord } from "../wire/record.js";
import { pointerTo, SAME_WORK } from "./fit-to-target.js";
import { type Original, stateKeyOf } from "./originals.js";

const EarlierCopy = z.object({ id: z.string() });

async function unlessGone(target: Session, id: string, options: CallOptions): Promise<RepoRecord | undefined> {
  return readCurrent(target, id, options).catch((error) =>
    error instanceof NotFoundError ? undefined : Promise.reject(error),
  );
}

/** The copy that this machine remembers making, or else the user's first record that names the original as the same work. */
export async function earlierCopyOf(target: Session, original: Original, options: CallOptions & { user: string }) {
  const remembered = await target.state.read("copies", stateKeyOf(original), EarlierCopy);
  const known = remembered && (await unlessGone(target, remembered.id, options));
  const pointer = pointerTo(original);
  if (known || !pointer) return known;
  const isCopy = ({ metadata, parent }: RepoRecord) =>
    parent.access?.owned_by?.user === options.user &&
    metadata.related_identifiers?.some(
      ({ identifier, relation_type }) => identifier === pointer.identifier && relation_type?.id === SAME_WORK,
    );
  const hits = await searchOwn(
    target,
    `metadata.related_identifiers.identifier:${phrase(pointer.identifier)}`,
    options,
  );
  // A version that someone adds to a copy inherits that pointer.
  for (const hit of hits.filter(isCopy).sort((a, b) => (a.versions.index ?? 0) - (b.versions.index ?? 0))) {
    const record = await unlessGone(target, hit.id, options);
    if (record) return record;
  }
  return undefined;
}
