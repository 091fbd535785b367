import { checkVocabularies } from "../endpoints/check-vocabularies.js";
import { editRecord } from "../endpoints/drafts.js";
import { publishedSide } from "../endpoints/locate.js";
import { droppedError, saveDraft } from "../endpoints/save.js";
import { applyPatch, namedFields, type RecordSource, readRecord, toBody, withDefaults } from "../metadata/index.js";
import { accessRefusal, enforce, isRestrictedCommunity, opensAccess, refuse } from "../rules/index.js";
import { communityOf } from "../rules/record-details.js";
import type { CallOptions, Session } from "../session.js";
import type { RepoRecord } from "../wire/record.js";
import { assertValid, newProblems } from "./validity.js";

export async function writeDraft(
  session: Session,
  record: RepoRecord | undefined,
  data: RecordSource | RecordSource[],
  options: UpdateOptions,
) {
  const { profile } = session;
  const { signal, set, openAccess } = options;
  const input = await readRecord([data].flat(), { set, profile });
  const base = record ? toBody(record) : withDefaults({ metadata: {} }, profile);
  const body = applyPatch(base, input.patch);
  assertValid([...input.problems, ...newProblems(body, base, { profile, existing: record })], input);
  assertValid(await checkVocabularies(session, body, { known: base, signal }), input);
  const community = record && input.patch.access ? communityOf(record) : undefined;
  if (body.access && isRestrictedCommunity(community))
    enforce(accessRefusal(body.access, { profile, record, community }));
  const published = record && input.patch.access && !openAccess && (await publishedSide(session, record, { signal }));
  if (published && body.access && opensAccess(published.access, body.access)) enforce(refuse("opens_access"));
  const unused = (["community", "share", "doi"] as const).filter((key) => input[key] !== undefined);
  if (unused.length > 0) session.notify({ code: "unused", message: `Only a deposit applies ${unused.join(" and ")}.` });
  const open = record && (await editRecord(session, record, { signal }));
  const { draft, dropped } = await saveDraft(session, open, applyPatch(open ? toBody(open) : base, input.patch), {
    signal,
    fields: namedFields(input.patch),
  });
  if (dropped.length > 0) throw droppedError(draft.id, dropped, input);
  return draft;
}

export interface DraftOptions extends CallOptions {
  /** Overrides such as `version=2.1`, applied last. */
  set?: string[];
}

export interface UpdateOptions extends DraftOptions {
  /** Allows a change that opens what is restricted on a published record. */
  openAccess?: boolean;
}
