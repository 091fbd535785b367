import {
  communityName,
  communityWarning,
  doiOf,
  enforce,
  hasErrors,
  landingUrl,
  plainLine,
  type RepoRecord,
  requestUrl,
} from "../../../sdk/index.js";
import { refusalText, showForm, type TextBlock, t } from "../../parts/index.js";
import { type ServerContext, savedRecord } from "../context.js";
import { showOutcome } from "../dialogs/outcome.js";
import { publicSummary } from "../dialogs/preview-text.js";
import { chosenCommunity } from "../model/state.js";
import { goToProblem } from "../view/sections.js";
import { applyServerAction, flash, reload, runAction, saveWork, theirChangesText } from "./save.js";

/** The four ways out of a draft, by the rules' names for their buttons. */
export type PublishAction = "publish" | "publishWithoutCommunity" | "publishToCommunity" | "submitReview";

/** Asks for the ticks, and for a submission the message, under a summary of the draft as the server has it. */
function askConsent(context: ServerContext, kind: PublishAction, record: RepoRecord) {
  const { editor, ui } = context;
  const chosen = kind === "submitReview" || kind === "publishToCommunity" ? chosenCommunity(editor.state) : undefined;
  const community = chosen && communityName(chosen);
  const submitting = kind === "submitReview";
  const warning = chosen && refusalText(communityWarning(chosen));
  const intro: TextBlock[] = [
    ...(warning ? [{ text: warning, look: "warning" as const }] : []),
    ...publicSummary(editor, record, community),
  ];
  const final = submitting ? "acceptance" : record.is_published ? "correction" : "final";
  return showForm(ui, {
    title: t(`editor:action.${kind}`),
    action: t(submitting ? "editor:release.submit" : "editor:action.publish"),
    intro,
    initial: { curators: false, final: false, message: editor.reviewMessage },
    fields: () => [
      community !== undefined && {
        kind: "check",
        name: "curators",
        required: true,
        label: t("editor:release.curators", { community }),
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

async function send(context: ServerContext, kind: PublishAction, message: string): Promise<void> {
  const { client } = context.server;
  const draft = savedRecord(context);
  const label = t(kind === "submitReview" ? "editor:busy.submitting" : "editor:busy.publishing");
  if (kind === "publishWithoutCommunity" && draft.parent.review) {
    await applyServerAction(context, label, async (signal) => (await client.reviews.remove(draft, { signal })).record);
  }
  let url: string | undefined;
  await applyServerAction(context, label, async (signal) => {
    if (kind === "publish" || kind === "publishWithoutCommunity") return client.drafts.publish(draft, { signal });
    const { record, request } = await client.reviews.submit(draft, {
      message,
      publish: kind !== "submitReview",
      signal,
    });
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

/** Saves, shows what will become public, and sends exactly that: a change by someone else in between stops it. */
export function publishOrSubmit(context: ServerContext, kind: PublishAction): Promise<void> {
  const { editor } = context;
  const failure = kind === "submitReview" ? "editor:failed.submit" : "editor:failed.publish";
  const stop = (why: string) => flash(context, "warning", `${t(failure)} ${why}`);
  const filesNow = () =>
    Object.values(savedRecord(context).files.entries ?? {})
      .map(({ key, checksum }) => `${key} ${checksum}`)
      .sort()
      .join();
  return runAction(context, failure, async () => {
    editor.dispatch({ type: "checked" });
    const taken = await saveWork(context);
    if (!taken) return stop("");
    if (taken.length > 0) return stop(theirChangesText(taken));
    if (hasErrors(editor.problems)) {
      flash(context, "error", `${t(failure)} ${t("editor:flash.savedWithProblems")}`, { listsProblems: true });
      return goToProblem(context);
    }
    const files = filesNow();
    const consent = await askConsent(context, kind, savedRecord(context));
    if (!consent) return;
    editor.reviewMessage = consent.message;
    const since = await reload(context);
    if (since?.length !== 0 || filesNow() !== files) return stop(t("editor:flash.changedMeanwhile"));
    enforce(editor.actions()[kind].refusal);
    await send(context, kind, kind === "submitReview" ? consent.message.trim() : "");
    editor.reviewMessage = "";
  });
}
