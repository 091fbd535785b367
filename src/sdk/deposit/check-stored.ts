import { mayHaveRules, runCommunityRules } from "../endpoints/community-rules.js";
import { locate } from "../endpoints/locate.js";
import type { RecordRef } from "../endpoints/record-ref.js";
import { AuthError, hasErrors, type Problem } from "../errors.js";
import { toBody } from "../metadata/body.js";
import { isGuessAboutTerm } from "../metadata/validate/terms.js";
import { refusalProblems, validateRecord } from "../metadata/validate.js";
import { refuse } from "../rules/reasons.js";
import type { CallOptions, Session } from "../session.js";
import { droppedFrom } from "../state/dropped-fields.js";
import { filesRefusal } from "../transfer/verify/compare.js";
import type { RepoRecord } from "../wire/record.js";

/** What only a draft can have wrong, and what would stop it from being published. */
async function draftProblems(session: Session, draft: RepoRecord, options: CallOptions): Promise<Problem[]> {
  const lacksFiles = draft.files.enabled && draft.files.count === 0;
  const aboutFiles = (await filesRefusal(session, draft, options)) ?? (lacksFiles ? refuse("no_files") : undefined);
  const problems = [...(await droppedFrom(session, draft.id)), ...refusalProblems("files", aboutFiles)];
  if (!mayHaveRules(draft)) return problems;
  try {
    return [...problems, ...(await runCommunityRules(session, draft, options)).findings];
  } catch (error) {
    if (!(error instanceof AuthError)) throw error;
    const message =
      "The community's own rules were not run, because the server runs them only for those who may edit the draft.";
    return [...problems, { field: "", message, severity: "warning" }];
  }
}

export async function checkStored(session: Session, ref: RecordRef, options: CallOptions) {
  const stored = await locate(session, ref, ["draft", "published"], options);
  const record = toBody(stored);
  const inFields = validateRecord(record, { profile: session.profile, existing: stored });
  const problems = [
    ...inFields.filter((problem) => !isGuessAboutTerm(problem)),
    ...(stored.is_draft ? await draftProblems(session, stored, options) : []),
  ];
  return { id: stored.id, valid: !hasErrors(problems), record, problems };
}
