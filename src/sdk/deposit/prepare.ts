import { withKnownOrganizations } from "../endpoints/check-vocabularies.js";
import { fitToRelease } from "../endpoints/release-fields.js";
import { inputForRecord } from "../metadata/formats/release.js";
import { enforce } from "../rules/index.js";
import type { CallOptions, Session } from "../session.js";
import { assertTransferable, quotaRefusalFor, type TransferOptions } from "../transfer/index.js";
import { DepositRun } from "./apply.js";
import type { Intent } from "./intent.js";
import { Lookups } from "./lookups.js";
import { type Plan, plan } from "./plan.js";
import { type SurveyOptions, survey } from "./survey.js";
import { assertValid } from "./validity.js";

export type PrepareOptions = Partial<SurveyOptions> & TransferOptions;

/**
 * Reads what the server holds, plans the deposit and makes every check that can be made beforehand. It writes nothing.
 * Without `found`, the plan is for a new record.
 */
export async function prepareDeposit(
  session: Session,
  given: Intent,
  options: PrepareOptions = {},
): Promise<DepositRun> {
  const { lookups = new Lookups(session) } = options;
  const { signal } = options;
  const [remote, input] = await Promise.all([
    survey(session, given, { ...options, lookups }),
    withKnownOrganizations(session, given.input, { signal, answers: lookups.terms }),
  ]);
  const intent = {
    ...given,
    input: inputForRecord(input, { draft: remote.draft?.record, latest: remote.latest?.record }),
  };
  const planned = plan(intent, remote);
  const [termProblems, fitted] = await Promise.all([
    lookups.vocabularies(planned.body, planned.target.base, options),
    fitToRelease(session, planned.body, options),
    assertWithinQuota(session, planned, options),
    assertTransferable(session, planned.uploads, options),
  ]);
  planned.warnings.push(...assertValid([...termProblems, ...fitted.problems], intent.input));
  planned.body = fitted.body;
  return new DepositRun(session, intent, remote, planned);
}

async function assertWithinQuota(
  session: Session,
  { target, files, uploads }: Plan,
  options: CallOptions,
): Promise<void> {
  if (uploads.length === 0) return;
  const held = files.filter(({ action }) => action !== "removed");
  enforce(await quotaRefusalFor(session, target.record, held, options));
}
