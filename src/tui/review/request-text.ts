import { requestParties } from "../../sdk/endpoints/requests.js";
import { valueAt } from "../../sdk/metadata/values/objects.js";
import type { RepoRequest } from "../../sdk/wire/schemas.js";
import { t, textByCode } from "../i18n.js";
import type { Look } from "../parts/text.js";

export const REQUEST_LOOKS: Record<string, Look> = { accepted: "success", declined: "error", expired: "warning" };

const KINDS: Record<string, "submission" | "inclusion" | "access" | "deletion" | "invitation" | "membership"> = {
  "community-submission": "submission",
  "community-inclusion": "inclusion",
  "user-access-request": "access",
  "guest-access-request": "access",
  "record-deletion": "deletion",
  "community-invitation": "invitation",
  "community-membership-request": "membership",
};

/** A kind that is not known here shows as the server names it. */
export function kindOf({ type }: RepoRequest): string {
  const kind = KINDS[type];
  return kind ? t(`request.kinds.${kind}`) : type;
}

/** What accepting it does, where that is known. */
export function effectOf({ type }: RepoRequest): string | undefined {
  const kind = KINDS[type];
  return kind && t(`request.effects.${kind}`);
}

/** Whether accepting it can never be taken back. */
export function isFinal({ type }: RepoRequest): boolean {
  return KINDS[type] === "submission" || KINDS[type] === "deletion";
}

export function stateOf({ status }: Pick<RepoRequest, "status">): string {
  return textByCode(`request.states.${status}`) ?? status;
}

/** The command line names a community by its slug, which commands take. A person knows it by its title. */
function titleOr(name: string, expanded: unknown): string {
  const title = valueAt(expanded, "metadata.title");
  return typeof title === "string" && title ? title : name;
}

export function partiesOf(request: RepoRequest): { from: string; to: string } {
  const { from, to } = requestParties(request);
  const { expanded, receiver } = request;
  const hasReceiver = Object.keys(receiver ?? {}).length > 0;
  return {
    from: titleOr(from, expanded?.created_by),
    to: hasReceiver ? titleOr(to, expanded?.receiver) : t("request.staff"),
  };
}
