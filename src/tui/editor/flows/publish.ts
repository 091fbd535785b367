import { olderVersionError } from "../../../sdk/deposit/plan/remarks.js";
import { publishedSide } from "../../../sdk/endpoints/locate.js";
import { requestUrl } from "../../../sdk/endpoints/requests.js";
import { hasErrors, RepoError } from "../../../sdk/errors.js";
import { toBody } from "../../../sdk/metadata/body.js";
import { communityName, communityWarning } from "../../../sdk/rules/community.js";
import { communityOf, doiOf, landingUrl } from "../../../sdk/rules/record-details.js";
import { enforce } from "../../../sdk/rules/refusal.js";
import { plainLine } from "../../../sdk/text.js";
import type { RepoRecord } from "../../../sdk/wire/record.js";
import { t } from "../../i18n.js";
import { showForm } from "../../parts/form.js";
import type { TextBlock } from "../../parts/text-view.js";
import { changesToPublic, isSameContent, publicSummary } from "../../record-summary.js";
import { errorText, refusalText } from "../../wording.js";
import { type ServerContext, savedRecord } from "../context.js";
import { showOutcome } from "../dialogs/outcome.js";
import { chosenCommunity } from "../model/state.js";
import { goToProblem } from "../view/sections.js";
import { applyServerAction, flash, reload, runAction, saveWork, theirChangesText } from "./save.js";

/** The ways to publish or submit a draft. `submitAgain` follows a decline or an expiry. */
export type PublishAction =
  "publish" | "publishWithoutCommunity" | "publishToCommunity" | "submitReview" | "submitAgain";

const isSubmission = (kind: PublishAction) => kind === "submitReview" || kind === "submitAgain";

/** Asks for the ticks, and for a submission the message, under a summary of the draft as the server has it. */
async function askConsent(context: ServerContext, kind: PublishAction, record: RepoRecord) {
  const { editor, ui, server } = context;
  const { session, profile } = server.client;
  const { published, changes } = await ui.busy(t("frame.loading"), async (signal) => {
    const published = await publishedSide(session, record, { signal });
    return { published, changes: await changesToPublic(record, published, profile) };
  });
  const isOlderVersion = Boolean(published && !record.is_published && olderVersionError(toBody(record), published));
  const submitting = isSubmission(kind);
  const chosen = submitting || kind === "publishToCommunity" ? chosenCommunity(editor.state) : undefined;
  const community = chosen && communityName(chosen);
  const warning = chosen && refusalText(communityWarning(chosen));
  const intro: TextBlock[] = [
    ...(warning ? [{ text: warning, look: "warning" as const }] : []),
    ...changes,
    ...publicSummary(record, community),
  ];
  const whenPublishing = record.is_published ? "correction" : "final";
  const final = submitting ? "acceptance" : whenPublishing;
  return showForm(ui, {
    title: t(`editor:action.${kind}`),
    action: t(submitting ? "editor:release.submit" : "editor:action.publish"),
    irreversible: true,
    subject: record.id,
    intro,
    initial: { curators: false, older: false, final: false, message: editor.reviewMessage },
    fields: () => [
      community !== undefined && {
        kind: "check",
        name: "curators",
        required: true,
        label: t("editor:release.curators", { community }),
      },
      isOlderVersion && {
        kind: "check",
        name: "older",
        required: true,
        label: t("editor:release.older", { newest: published?.metadata.version }),
      },
      { kind: "check", name: "final", required: true, label: t(`editor:release.${final}`) },
      submitting && {
        kind: "long",
        name: "message",
        label: t("editor:release.message"),
        rows: 2,
        placeholder: t("frame.optional"),
      },
    ],
  });
}

/** `shown` is the draft that the user agreed to. The SDK compares it with the server's before every attempt. */
async function send(
  context: ServerContext,
  kind: PublishAction,
  shown: RepoRecord,
  { message, olderVersion }: { message: string; olderVersion: boolean },
): Promise<void> {
  const { drafts, reviews } = context.server.client;
  const label = t(isSubmission(kind) ? "editor:busy.submitting" : "editor:busy.publishing");
  if (kind === "publishWithoutCommunity" && shown.parent.review) {
    await applyServerAction(context, label, async (signal) => (await reviews.remove(shown, { signal })).record);
  }
  if (kind === "submitAgain") {
    const community = communityOf(shown)?.id ?? "";
    await applyServerAction(context, label, async (signal) => (await reviews.set(shown, community, { signal })).record);
  }
  let url: string | undefined;
  await applyServerAction(context, label, async (signal) => {
    const options = { ifUnchanged: shown, signal };
    if (kind === "publish" || kind === "publishWithoutCommunity")
      return drafts.publish(shown.id, { ...options, olderVersion });
    const { record, request } = await reviews.submit(shown.id, { ...options, message, publish: !isSubmission(kind) });
    if (!record.is_published && request) url = requestUrl(request);
    return record;
  });
  const record = savedRecord(context);
  const text = t(record.is_published ? "editor:flash.published" : "editor:flash.submitted");
  const doi = record.is_published ? doiOf(record) : undefined;
  url ??= landingUrl(record);
  flash(context, "success", text);
  context.ui.linesAfterExit.push(plainLine([text, doi && `https://doi.org/${doi}`, url].filter(Boolean).join(" ")));
  await showOutcome(context, { title: text, text: record.metadata.title ?? "", doi, url });
}

const failureOf = (kind: PublishAction) => (isSubmission(kind) ? "editor:failed.submit" : "editor:failed.publish");

function stop(context: ServerContext, kind: PublishAction, why: string): false {
  flash(context, "warning", `${t(failureOf(kind))} ${why}`);
  return false;
}

/** Saves, and tells whether the draft is now as the user sees it, with no error. If it is not, the banner says why. */
async function saveAndCheck(context: ServerContext, kind: PublishAction): Promise<boolean> {
  const { editor } = context;
  editor.dispatch({ type: "checked" });
  const theirChanges = await saveWork(context);
  if (!theirChanges) return stop(context, kind, "");
  if (theirChanges.length > 0) return stop(context, kind, theirChangesText(context, theirChanges));
  if (!hasErrors(editor.problems)) return true;
  flash(context, "error", `${t(failureOf(kind))} ${t("editor:flash.putRight")}`, { listsProblems: true });
  goToProblem(context);
  return false;
}

/** Where the SDK has found the server's record to differ from the one shown, loads it and says so. Any other error is thrown on. */
async function showDifference(context: ServerContext, kind: PublishAction, error: unknown): Promise<void> {
  const code = error instanceof RepoError ? error.code : undefined;
  if (code !== "changed_meanwhile" && code !== "published_differently") throw error;
  await reload(context);
  if (code === "changed_meanwhile") stop(context, kind, t("editor:flash.changedMeanwhile"));
  else flash(context, "error", `${t("editor:flash.publishedDifferently")} [${errorText(error)}]`);
}

/** Saves, shows what will become public, and sends exactly that: a change by someone else in between stops it. */
export function publishOrSubmit(context: ServerContext, kind: PublishAction): Promise<void> {
  const { editor } = context;
  return runAction(context, failureOf(kind), async () => {
    if (!(await saveAndCheck(context, kind))) return;
    const shown = savedRecord(context);
    const consent = await askConsent(context, kind, shown);
    if (!consent) return;
    editor.reviewMessage = consent.message;
    const isUnchanged = (await reload(context))?.length === 0 && isSameContent(shown, savedRecord(context));
    if (!isUnchanged) return stop(context, kind, t("editor:flash.changedMeanwhile"));
    enforce(editor.actions()[kind === "submitAgain" ? "publishWithoutCommunity" : kind].refusal);
    try {
      const message = isSubmission(kind) ? consent.message.trim() : "";
      await send(context, kind, shown, { message, olderVersion: consent.older });
      editor.reviewMessage = "";
    } catch (error) {
      await showDifference(context, kind, error);
    }
  });
}
