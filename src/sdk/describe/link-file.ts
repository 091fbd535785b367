import { withLinkedTerms } from "../endpoints/link-terms.js";
import { hasErrors, type Problem } from "../errors.js";
import { applyPatch } from "../metadata/body.js";
import { placeProblems } from "../metadata/read.js";
import { inputIfAny, updateRecordFile } from "../metadata/write/record-file.js";
import type { CallOptions, Session } from "../session.js";
import { withOrganizationNames } from "./found.js";

/** Writes the ids of the names that the server knows into a record file, and returns a note on each. */
export async function linkRecordFile(session: Session, file: string, options: CallOptions): Promise<Problem[]> {
  const input = await inputIfAny(file);
  // Rewriting a list that was not understood would lose what the user typed.
  if (!input || hasErrors(input.problems)) return [];
  const written = withOrganizationNames(applyPatch({ metadata: {} }, input.patch), input.organizationNames);
  const { body, problems } = await withLinkedTerms(session, written, options);
  await updateRecordFile(file, body, {});
  const linked = problems.filter(({ code }) => code === "term_linked");
  return placeProblems(linked, input);
}
