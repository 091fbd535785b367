import { hasErrors, type Problem } from "../../errors.js";
import { applyPatch, withDefaults } from "../../metadata/body.js";
import type { FieldChanges } from "../../metadata/field-changes.js";
import { tagProblems } from "../../metadata/folder/git.js";
import { assignmentsOf } from "../../metadata/list-edits.js";
import { wordFault } from "../../metadata/messages.js";
import { placeProblems, type ReadOptions, readRecord } from "../../metadata/read.js";
import type { RecordInput, RecordSource } from "../../metadata/types.js";
import { isGuessAboutTerm } from "../../metadata/validate/terms.js";
import { refusalProblems, validateRecord } from "../../metadata/validate.js";
import { type Profile, STOCK_PROFILE } from "../../profile.js";
import { doiChoiceRefusal } from "../../rules/doi.js";
import { groupsRefusal } from "../../rules/sharing.js";
import type { CallOptions, Session } from "../../session.js";
import type { RecordBody } from "../../wire/metadata.js";

export interface CheckOptions extends ReadOptions, FieldChanges, CallOptions {
  /** @internal Looks the vocabulary ids up on this server. */
  session?: Session;
}

export interface CheckResult {
  valid: boolean;
  /** The body that a first deposit would send. */
  record: RecordBody;
  problems: Problem[];
}

/** What a record file asks for, beyond the record's own fields, that this server does not offer. */
export function inputProblems({ doi, share }: RecordInput, profile: Profile): Problem[] {
  const hasGroups = Object.keys(share?.groups ?? {}).length > 0;
  return [
    ...refusalProblems("doi", doi && doiChoiceRefusal(doi, profile)),
    ...refusalProblems("share.groups", hasGroups ? groupsRefusal(profile) : undefined),
  ];
}

/** With no server in view, what depends on the server is no error. */
export function forAnyServer(problem: Problem): Problem {
  if (problem.code !== "publisher_required") return problem;
  const code = "publisher_advised";
  return { ...problem, code, message: wordFault({ code }), severity: "warning" };
}

/** What only the server can tell: which ids and names its vocabularies have, and which fields its release has. */
async function serverProblems(session: Session, record: RecordBody, options: CallOptions): Promise<Problem[]> {
  const [{ checkVocabularies }, { fitToRelease }, { linkableTerms }] = await Promise.all([
    import("../../endpoints/check-vocabularies.js"),
    import("../../endpoints/release-fields.js"),
    import("../../endpoints/link-terms.js"),
  ]);
  const [terms, release, linkable] = await Promise.all([
    checkVocabularies(session, record, options),
    fitToRelease(session, record, options),
    linkableTerms(session, record, options),
  ]);
  return [...terms, ...release.problems, ...linkable];
}

async function readInput(sources: readonly RecordSource[], options: CheckOptions): Promise<RecordInput> {
  const { session, signal, ...readOptions } = options;
  const input = await readRecord(sources, { ...readOptions, set: assignmentsOf(options) });
  input.problems.push(...(await tagProblems(input, signal)));
  if (!session) return input;
  const { withKnownOrganizations } = await import("../../endpoints/check-vocabularies.js");
  return withKnownOrganizations(session, input, { signal });
}

/**
 * Checks metadata as a first deposit would, and reports every problem at once. It goes by the settings in `profile`,
 * where one is given, and needs no server.
 */
export async function checkRecord(
  sources: RecordSource | readonly RecordSource[],
  options: CheckOptions = {},
): Promise<CheckResult> {
  const { session, signal, profile = session?.profile } = options;
  const input = await readInput([sources].flat(), { ...options, profile });
  const settings = profile ?? STOCK_PROFILE;
  const record = withDefaults(applyPatch({ metadata: {} }, input.patch), settings);
  let found = validateRecord(record, { profile: settings });
  found = profile ? [...found, ...inputProblems(input, profile)] : found.map(forAnyServer);
  if (session) {
    found = [
      ...found.filter((problem) => !isGuessAboutTerm(problem)),
      ...(await serverProblems(session, record, { signal })),
    ];
  }
  const problems = placeProblems([...input.problems, ...found], input);
  return { valid: !hasErrors(problems), record, problems };
}
