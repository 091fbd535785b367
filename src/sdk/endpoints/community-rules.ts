// From InvenioRDM 13 on, a community can have rules for its records. The server runs them when a draft is saved, and
// tells the result in its answer to that request and nowhere else.

import * as z from "zod";
import { callback } from "../arguments.js";
import { hasErrors, InputError, type Problem } from "../errors.js";
import { isCommunityRule, serverProblems } from "../http/failure.js";
import { toBody } from "../metadata/body.js";
import { communityOf } from "../rules/record-details.js";
import { CallOptions, type Session } from "../session.js";
import type { RepoRecord } from "../wire/record.js";
import { replaceDraft } from "./save.js";

export function mayHaveRules(record: RepoRecord): boolean {
  return record.is_draft && (communityOf(record) !== undefined || Boolean(record.parent.communities?.ids?.length));
}

/** Saves a draft exactly as it is, so that its communities' rules are run on its present fields and files. */
export async function runCommunityRules(session: Session, draft: RepoRecord, options: CallOptions) {
  const saved = await replaceDraft(session, draft, toBody(draft), options);
  return { draft: saved, findings: serverProblems(saved.errors).filter(isCommunityRule) };
}

/** The server would refuse to publish or submit such a draft. */
export function assertRulesKept({ id }: RepoRecord, findings: Problem[]): void {
  if (!hasErrors(findings)) return;
  throw new InputError("community_rules", `Draft ${id} breaks its community's rules, so it cannot go out.`, {
    problems: findings,
    hint: "The draft is saved. Correct the errors, and run this again.",
  });
}

export const RuleOptions = z.object({
  ...CallOptions.shape,
  /** Called with what the rules of the record's communities have found, unless that stops the call. */
  onFindings: callback<(problems: Problem[]) => void>().optional(),
});
export type RuleOptions = z.infer<typeof RuleOptions>;

/** The server goes by what the rules found at the last save, which may have been before the files changed. */
export async function heedCommunityRules(session: Session, draft: RepoRecord, options: RuleOptions): Promise<void> {
  const { findings = [] } = mayHaveRules(draft) ? await runCommunityRules(session, draft, options) : {};
  assertRulesKept(draft, findings);
  if (findings.length > 0) options.onFindings?.(findings);
}
