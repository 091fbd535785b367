import { fitToRelease } from "../endpoints/release-fields.js";
import type { Session } from "../session.js";
import { assertTransferable, type TransferOptions } from "../transfer/index.js";
import { DepositRun } from "./apply.js";
import type { Intent } from "./intent.js";
import { Lookups } from "./lookups.js";
import { plan } from "./plan.js";
import { withoutStaleDate } from "./stale-date.js";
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
  const remote = await survey(session, given, { ...options, lookups });
  const redated = withoutStaleDate(given, remote.published ?? []);
  const intent = redated?.intent ?? given;
  const planned = plan(intent, remote);
  if (redated && planned.target.kind === "new-version") planned.notes.push(redated.note);
  const [termProblems, fitted] = await Promise.all([
    lookups.vocabularies(planned.body, planned.target.base, options),
    fitToRelease(session, planned.body, options),
    assertTransferable(session, planned.uploads, options),
  ]);
  planned.warnings.push(...assertValid([...termProblems, ...fitted.problems], intent.input));
  planned.body = fitted.body;
  return new DepositRun(session, intent, remote, planned);
}
