import type { RepoClient } from "../../sdk/client.js";
import { AuthError, NotFoundError, StateError } from "../../sdk/errors.js";
import type { RequestAction } from "../../sdk/rules/community.js";
import type { RepoRequest } from "../../sdk/wire/schemas.js";
import type { Ui } from "../frame/ui.js";
import { t } from "../i18n.js";
import { showForm } from "../parts/form.js";
import type { TextBlock } from "../parts/text-view.js";
import { isSameContent, publicSummary } from "../record-summary.js";
import { effectOf, isFinal, partiesOf } from "./request-text.js";

/** The record that accepting acts on, as it is now. A submission publishes the draft; all else concerns what is published. */
export async function recordOf(client: RepoClient, request: RepoRequest, signal: AbortSignal) {
  const id = request.topic?.record;
  if (id === undefined) return undefined;
  if (request.type === "community-submission") return client.drafts.get(id, { signal });
  return client.records.get(id, { signal }).catch((error) => {
    if (error instanceof AuthError || error instanceof NotFoundError) return undefined;
    throw error;
  });
}

/** Asks for a decision and sends it. Gives the decided request, or `undefined` if the user backed out. */
export async function decide(ui: Ui, client: RepoClient, request: RepoRequest, action: RequestAction) {
  const accepting = action === "accept";
  const shown = accepting
    ? await ui.busy(t("frame.loading"), (signal) => recordOf(client, request, signal))
    : undefined;
  const effect = accepting ? effectOf(request) : undefined;
  const community = request.receiver?.community ? partiesOf(request).to : undefined;
  // The request's own title is the one that the record had when it was submitted.
  const about: TextBlock[] = shown
    ? publicSummary(shown, community)
    : [{ text: request.title || t("frame.untitled"), look: "strong" }];
  const send = async (message: string, signal: AbortSignal) => {
    const now = shown && (await recordOf(client, request, signal));
    if (shown && !(now && isSameContent(shown, now)))
      throw new StateError("changed_meanwhile", t("request.changedMeanwhile"));
    return client.requests[action](request, { message, signal });
  };
  let decided: RepoRequest | undefined;
  await showForm(ui, {
    title: t(`request.actions.${action}`),
    action: t(`request.actions.${action}`),
    irreversible: true,
    subject: request.id,
    intro: effect ? [effect, ...about] : about,
    initial: { understood: false, message: "" },
    fields: () => [
      accepting && isFinal(request) && { kind: "check", name: "understood", label: t("request.final"), required: true },
      { kind: "long", name: "message", label: t("frame.message"), placeholder: t("frame.optional"), rows: 2 },
    ],
    async submit({ message }) {
      decided = await ui.busy(t("frame.saving"), (signal) => send(message, signal));
    },
  });
  return decided;
}
