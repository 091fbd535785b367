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
import { type Passage, refusalText, showForm, t } from "../../parts/index.js";
import { type ServerDesk, savedRecord } from "../desk.js";
import { showOutcome } from "../dialogs/outcome.js";
import { publicPassages } from "../dialogs/passages.js";
import { chosenCommunity } from "../model/state.js";
import { goToProblem } from "../view/sections.js";
import { adopt, attempt, flash, reload, store, takenText } from "./save.js";

/** The four ways out of a draft, by the rules' names for their buttons. */
export type Release = "publish" | "publishWithoutCommunity" | "publishToCommunity" | "submitReview";

/** Asks for the ticks, and for a submission the message, under a summary of the draft as the server has it. */
function askConsent(desk: ServerDesk, kind: Release, record: RepoRecord) {
  const { editor, ui } = desk;
  const chosen = kind === "submitReview" || kind === "publishToCommunity" ? chosenCommunity(editor.state) : undefined;
  const community = chosen && communityName(chosen);
  const submitting = kind === "submitReview";
  const warning = chosen && refusalText(communityWarning(chosen));
  const intro: Passage[] = [
    ...(warning ? [{ text: warning, look: "warning" as const }] : []),
    ...publicPassages(editor, record, community),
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

async function send(desk: ServerDesk, kind: Release, message: string): Promise<void> {
  const { client } = desk.server;
  const draft = savedRecord(desk);
  const label = t(kind === "submitReview" ? "editor:busy.submitting" : "editor:busy.publishing");
  if (kind === "publishWithoutCommunity" && draft.parent.review) {
    await adopt(desk, label, async (signal) => (await client.reviews.remove(draft, { signal })).record);
  }
  let url: string | undefined;
  await adopt(desk, label, async (signal) => {
    if (kind === "publish" || kind === "publishWithoutCommunity") return client.drafts.publish(draft, { signal });
    const { record, request } = await client.reviews.submit(draft, {
      message,
      publish: kind !== "submitReview",
      signal,
    });
    if (!record.is_published && request) url = requestUrl(request);
    return record;
  });
  const record = savedRecord(desk);
  const text = t(record.is_published ? "editor:flash.published" : "editor:flash.submitted");
  const doi = record.is_published ? doiOf(record) : undefined;
  url ??= landingUrl(record);
  flash(desk, "success", text);
  desk.ui.farewell.push(plainLine([text, doi && `https://doi.org/${doi}`, url].filter(Boolean).join(" ")));
  await showOutcome(desk, { title: text, text: record.metadata.title ?? "", doi, url });
}

/** Saves, shows what will become public, and sends exactly that: a change by someone else in between stops it. */
export function release(desk: ServerDesk, kind: Release): Promise<void> {
  const { editor } = desk;
  const failure = kind === "submitReview" ? "editor:failed.submit" : "editor:failed.publish";
  const stop = (why: string) => flash(desk, "warning", `${t(failure)} ${why}`);
  const filesNow = () =>
    Object.values(savedRecord(desk).files.entries ?? {})
      .map(({ key, checksum }) => `${key} ${checksum}`)
      .sort()
      .join();
  return attempt(desk, failure, async () => {
    editor.dispatch({ type: "checked" });
    const taken = await store(desk);
    if (!taken) return stop("");
    if (taken.length > 0) return stop(takenText(taken));
    if (hasErrors(editor.problems)) {
      flash(desk, "error", `${t(failure)} ${t("editor:flash.savedWithProblems")}`, { listsProblems: true });
      return goToProblem(desk);
    }
    const files = filesNow();
    const consent = await askConsent(desk, kind, savedRecord(desk));
    if (!consent) return;
    editor.reviewMessage = consent.message;
    const since = await reload(desk);
    if (since?.length !== 0 || filesNow() !== files) return stop(t("editor:flash.changedMeanwhile"));
    enforce(editor.actions()[kind].refusal);
    await send(desk, kind, kind === "submitReview" ? consent.message.trim() : "");
    editor.reviewMessage = "";
  });
}
