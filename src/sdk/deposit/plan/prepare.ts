import { withKnownOrganizations } from "../../endpoints/check-vocabularies.js";
import { fitToRelease } from "../../endpoints/release-fields.js";
import { inParallel, isAboutInput } from "../../in-parallel.js";
import { inputForRecord } from "../../metadata/formats/release.js";
import type { RecordInput } from "../../metadata/types.js";
import { enforce } from "../../rules/refusal.js";
import type { CallOptions, Session } from "../../session.js";
import type { TransferOptions } from "../../transfer/types.js";
import { quotaRefusalFor } from "../../transfer/upload/quota.js";
import { assertTransferable } from "../../transfer/upload/upload.js";
import type { RepoRecord } from "../../wire/record.js";
import type { Intent } from "../inspect/intent.js";
import { assertValid } from "../inspect/validity.js";
import { readCurrent } from "../resolve/records.js";
import { resolve } from "../resolve/resolve.js";
import type { Input, Inquiry, ResolveOptions } from "../resolve/types.js";
import { withSpellingOf } from "./fields.js";
import { Lookups } from "./lookups.js";
import { assertNoOpenVersions } from "./other-versions.js";
import { type Plan, plan } from "./plan.js";
import { type Remote, survey } from "./survey.js";
import { isSameVersion } from "./version-names.js";

export interface PrepareOptions extends ResolveOptions, TransferOptions {
  lookups?: Lookups;
  /** Called each time that one more input has come through a step. */
  onAdvanced?(): void;
}

/** An input with all that applying it needs. */
export type Planned<Given extends Input = Input> = Given & { remote: Remote; plan: Plan };

export interface Prepared<Given extends Input = Input> {
  planned: Planned<Given>[];
  /** All inputs. One has an `error` if it is wrong, or if its record is in doubt or cannot be changed as it stands. */
  inputs: (Given & Inquiry)[];
  hits: RepoRecord[];
}

/**
 * Runs the resolve and plan steps, and makes every check that can be made beforehand. Its session cannot change local
 * state, and it sends only GET requests. A dry run ends here.
 */
export async function prepare<Given extends Input>(
  session: Session,
  given: readonly Given[],
  { lookups = new Lookups(session), ...options }: PrepareOptions,
): Promise<Prepared<Given>> {
  const { inputs, hits } = await resolve(session, given, options);
  const plans = new Map<Input, Planned<Given>>();
  await inParallel(inputs, options, async (input) => {
    try {
      if (!input.error) plans.set(input, await planFromRecord(session, input, { ...options, lookups }));
    } catch (error) {
      if (!isAboutInput(error)) throw error;
      input.error = error;
    }
    if (input.error) input.error.recordId ??= input.found?.record.id;
    options.onAdvanced?.();
  });
  return { inputs, hits, planned: inputs.flatMap((input) => plans.get(input) ?? []) };
}

/** For a caller whose inputs stand or fall together: their plans, or the first refusal. */
export function allPlanned({ planned, inputs }: Prepared): [Planned, ...Planned[]] {
  for (const { error } of inputs) if (error) throw error;
  return planned as [Planned, ...Planned[]];
}

type PlanOptions = TransferOptions & { lookups: Lookups };

/** A search hit is enough to see that there is nothing to do. Any write is planned from the record itself. */
async function planFromRecord<Given extends Input>(session: Session, input: Given, options: PlanOptions) {
  const { found } = input;
  if (!found?.isHit) return planInput(session, input, options);
  const fromHit = await planInput(session, input, options).catch((error) => {
    if (!isAboutInput(error)) throw error;
  });
  if (fromHit?.plan.steps.length === 0) return fromHit;
  const record = await readCurrent(session, found.record.id, options);
  return planInput(session, { ...input, found: { ...found, record } }, options);
}

async function planInput<Given extends Input>(session: Session, given: Given, options: PlanOptions) {
  const { lookups, signal } = options;
  const [remote, input] = await Promise.all([
    survey(session, given.intent, { ...options, found: given.found, nextVersionId: given.nextVersionId }),
    withKnownOrganizations(session, given.intent.input, { signal, answers: lookups.terms }),
  ]);
  const intent = { ...given.intent, input: inputFor(given.intent, input, remote) };
  const planned = plan(intent, remote);
  const [termProblems, fitted] = await Promise.all([
    lookups.vocabularies(planned.body, planned.target.base, options),
    fitToRelease(session, planned.body, options),
    assertWithinQuota(session, planned, remote, options),
    assertTransferable(session, planned.uploads, options),
    assertNoOpenVersions(session, intent, planned, options),
  ]);
  planned.warnings.push(...assertValid([...termProblems, ...fitted.problems], intent.input));
  return { ...given, intent, remote, plan: { ...planned, body: fitted.body } };
}

/** The input as it applies to the record that was found. */
function inputFor({ inPlace, copy, completeInput }: Intent, read: RecordInput, remote: Remote): RecordInput {
  const [draft, latest] = [remote.draft?.record, remote.latest?.record];
  const input = inputForRecord(read, { draft, latest, published: remote.published });
  if (inPlace) return completeInput?.(input, { current: remote.named?.record }) ?? input;
  const published = [remote.sameVersion?.record, latest].find((record) => record && isSameVersion(record, input.patch));
  const spelt = published && !copy ? { ...input, patch: withSpellingOf(published, input.patch) } : input;
  return completeInput?.(spelt, { published, current: draft ?? latest }) ?? spelt;
}

async function assertWithinQuota(
  session: Session,
  { target, files, uploads }: Plan,
  { latest }: Remote,
  options: CallOptions,
) {
  if (uploads.length === 0) return;
  const held = files.filter(({ action }) => action !== "removed");
  enforce(await quotaRefusalFor(session, target.record ?? latest?.record, held, options));
}
