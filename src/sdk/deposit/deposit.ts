import { checkVocabularies } from "../endpoints/check-vocabularies.js";
import { whoAmI } from "../endpoints/me.js";
import { findNamesakes, INDEX_LAG_MS, untilIndexed } from "../endpoints/own-records.js";
import { RepoError } from "../errors.js";
import { toBody } from "../metadata/index.js";
import { conceptDoiOf, doiOf, recordUrl } from "../rules/index.js";
import type { CallOptions, Session } from "../session.js";
import { withLock } from "../state/lock.js";
import { assertTransferable } from "../transfer/index.js";
import type { RepoRecord } from "../wire/record.js";
import { Applier } from "./apply.js";
import { findRecord } from "./find.js";
import { type Intent, readIntent } from "./intent.js";
import { bookmarkKeys, writeBookmark } from "./memory.js";
import { type Plan, plan } from "./plan.js";
import { survey } from "./survey.js";
import type { DepositOptions, DepositPreview, DepositResult } from "./types.js";
import { assertValid } from "./validity.js";

/** Checks the input and the token, finds the record, plans, and applies the plan. */
export async function deposit(session: Session, options: DepositOptions): Promise<DepositResult | DepositPreview> {
  const intent = await readIntent(session, options);
  const { id: user } = await whoAmI(session, options);
  if (options.dryRun) return planAndApply(session, user, intent, options);
  const key = bookmarkKeys(user, intent)[0] ?? [user, intent.record ?? intent.input.patch.metadata?.title ?? ""];
  return withLock(
    session,
    ["deposit", ...key],
    (signal) => planAndApply(session, user, intent, { ...options, signal }),
    options,
  );
}

async function planAndApply(session: Session, user: string, intent: Intent, options: DepositOptions) {
  const { signal, onEvent } = options;
  const found = await findRecord(session, user, intent, options);
  let applier: Applier | undefined;
  try {
    const remote = await survey(session, intent, found, options);
    const planned = plan(intent, remote);
    const { target, body, uploads, ...shown } = planned;
    await assertTransferable(session, uploads, options);
    const terms = await checkVocabularies(session, body, { known: target.base, signal });
    await options.onPlan?.({ ...shown, warnings: [...shown.warnings, ...assertValid(terms, intent.input)] });
    if (options.dryRun) return preview(planned);

    const onRecord = async (record: RepoRecord) => {
      onEvent?.({ type: "record", id: record.id, url: recordUrl(record) });
      await writeBookmark(session, user, intent, record);
    };
    if (!found) await writeBookmark(session, user, intent);
    applier = new Applier(session, { intent, remote, plan: planned }, { ...options, onRecord });
    const record = await applier.apply();
    return { ...describe(record, planned), files: applier.files };
  } catch (error) {
    if (error instanceof RepoError) error.recordId ??= (applier?.record ?? found?.record)?.id;
    if (intent.new && applier?.record) {
      const message = `To continue, give --record ${applier.record.id} in place of --new, which would start another record.`;
      session.notify({ code: "new_once", message });
    }
    throw error;
  } finally {
    if (applier?.record && !intent.record) await awaitIndex(session, applier.record, applier.indexedWriteAt, options);
  }
}

/** The next run may have no local state, and must find this record by searching. So a quick run waits until it can. */
async function awaitIndex(session: Session, record: RepoRecord, writtenAt: number, { signal }: CallOptions) {
  if (Date.now() - writtenAt >= INDEX_LAG_MS) return;
  const search = async () =>
    (await findNamesakes(session, toBody(record), { signal })).find(
      (hit) => hit.id === record.id && hit.is_published === record.is_published,
    );
  // The deposit's own result matters more than a failure here.
  await untilIndexed(writtenAt, search, { signal }).catch(() => {});
}

function describe(record: RepoRecord, { outcome }: Plan): Omit<DepositResult, "files"> {
  return {
    id: record.id,
    concept_id: record.parent.id,
    status: record.is_draft && record.is_published ? "draft" : record.status,
    outcome,
    version: record.metadata.version ?? null,
    doi: doiOf(record) ?? null,
    concept_doi: conceptDoiOf(record) ?? null,
    url: recordUrl(record),
  };
}

function preview(planned: Plan): DepositPreview {
  const { target, outcome, summary, files, steps } = planned;
  const none = {
    id: null,
    concept_id: null,
    status: null,
    outcome,
    version: null,
    doi: null,
    concept_doi: null,
    url: null,
  };
  const record = target.record ? describe(target.record, planned) : none;
  return { ...record, version: summary.version ?? null, files, dry_run: true, plan: steps };
}
