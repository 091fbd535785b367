import { AbortedError, hasErrors, RepoError } from "../../../sdk/errors.js";
import type { RepoRecord } from "../../../sdk/wire/record.js";
import { type TextKey, t } from "../../i18n.js";
import { errorText } from "../../wording.js";
import { type EditorContext, isOnServer, type ServerContext, savedRecord } from "../context.js";
import { fieldLabels, resolveConflicts } from "../dialogs/conflicts.js";
import { type Flash, isDirty, type Stored } from "../model/state.js";
import { DROPPED_EARLIER } from "../model/storage.js";
import { merge, type Work, withFieldsFrom } from "../model/work.js";

export function flash(
  { editor }: EditorContext,
  tone: Flash["tone"],
  text: string,
  { listsProblems = false } = {},
): void {
  editor.dispatch({ type: "flashed", flash: { tone, text, listsProblems } });
}

/** Runs an action. If it fails, the banner says what did not happen and why, and the server's errors go to their fields. */
export async function runAction(
  context: EditorContext,
  failure: TextKey,
  action: () => Promise<unknown>,
): Promise<void> {
  // Editing goes on while a save waits, but nothing else may talk to the server until that has ended.
  if (context.ui.hasTaskBehind) return context.ui.flash(t("refusal.busy"), "warning");
  context.editor.dispatch({ type: "flashed" });
  try {
    await action();
  } catch (error) {
    if (error instanceof RepoError && error.problems?.length) {
      context.editor.dispatch({ type: "checked", problems: error.problems });
      error.problems = undefined;
    }
    flash(context, error instanceof AbortedError ? "warning" : "error", `${t(failure)} ${errorText(error)}`);
  }
}

/** Merges `mine` with what is stored now, asking where both changed. Gives the fields that now have the other side's value, or `undefined` on Cancel. */
export async function mergeWithStored(
  context: EditorContext,
  stored: Stored,
  mine: { base: Work; work: Work } = context.editor.state,
) {
  context.editor.terms.learn(stored.record, context.editor.fields);
  const { work, taken, conflicts } = merge(mine.base, mine.work, stored.work);
  const theirs = conflicts.length > 0 ? await resolveConflicts(context, conflicts, mine.work, stored) : [];
  if (!theirs) return undefined;
  context.editor.dispatch({ type: "rebased", stored, work: withFieldsFrom(work, stored.work, theirs) });
  return [...taken, ...theirs];
}

/** Runs an action on the server under a spinner, and merges the record that it gives back into the editor. */
export async function applyServerAction(
  context: ServerContext,
  label: string,
  act: (signal: AbortSignal) => Promise<RepoRecord>,
) {
  const { storage } = context.server;
  const stored = await context.ui.busy(label, async (signal) =>
    storage.storedOf(await act(signal), context.editor.state, signal),
  );
  await mergeWithStored(context, stored);
}

export async function reload(context: EditorContext): Promise<string[] | undefined> {
  const { ui, editor, server } = context;
  const stored = await ui.busy(t("frame.loading"), async (signal) => {
    const read = await editor.storage.read(editor.state, signal);
    await server?.uploads.list(read.record, signal);
    return read;
  });
  return mergeWithStored(context, stored);
}

/** The community is no part of the body, so it is set once the draft is there. */
async function saveCommunity(context: ServerContext): Promise<void> {
  const { work, base } = context.editor.state;
  if (work.community === base.community) return;
  const { reviews } = context.server.client;
  const [draft, wanted] = [savedRecord(context), work.community];
  await applyServerAction(context, t("frame.saving"), async (signal) => {
    return (await (wanted ? reviews.set(draft, wanted, { signal }) : reviews.remove(draft, { signal }))).record;
  });
}

/** A draft that is gone may have been published by someone else, or by the curators. */
function wasChangedElsewhere(error: unknown, record: RepoRecord | undefined): boolean {
  if (!(error instanceof RepoError)) return false;
  return error.code === "conflict" || (error.code === "not_found" && record?.is_draft === true);
}

/**
 * Saves, and gives the fields that someone else changed meanwhile, or `undefined` if the user backed out. `asked` means
 * that the user pressed Save. Only then is the error about a value that an earlier run lost cleared.
 */
export async function saveWork(context: EditorContext, { asked = false } = {}): Promise<string[] | undefined> {
  const { ui, editor } = context;
  const taken: string[] = [];
  for (;;) {
    const { state } = editor;
    try {
      const write = (signal: AbortSignal) => editor.storage.write(state, signal);
      const { stored, dropped } = await ui.busy(t("frame.saving"), write, { yields: asked });
      const lostEarlier = asked ? [] : state.reported.filter(({ code }) => code === DROPPED_EARLIER);
      // A save that only makes room for an upload or a DOI is too early to complain of what is missing.
      const reportsAll = state.checked || asked;
      const fromThisSave = (stored.problems ?? []).filter(({ field }) => reportsAll || dropped.includes(field));
      const problems = [...lostEarlier, ...fromThisSave];
      editor.dispatch({ type: "saved", sent: state.work, stored: { ...stored, problems }, dropped });
      break;
    } catch (error) {
      if (!wasChangedElsewhere(error, state.record)) throw error;
      const theirs = await reload(context);
      if (!theirs) return undefined;
      if (editor.state.record?.is_published !== state.record?.is_published)
        throw new RepoError("moved", t("editor:flash.publishedMeanwhile"));
      taken.push(...theirs);
    }
  }
  if (isOnServer(context)) await saveCommunity(context);
  return taken;
}

/** For an action that needs the draft on the server as it is on the screen. Gives `false` if the user backed out. */
export async function saveIfNeeded(context: EditorContext): Promise<boolean> {
  const { state } = context.editor;
  return (state.record !== undefined && !isDirty(state)) || (await saveWork(context)) !== undefined;
}

export function theirChangesText({ editor }: EditorContext, paths: readonly string[]): string {
  return t("editor:flash.taken", { fields: fieldLabels(editor, paths) });
}

export function save(context: EditorContext): Promise<void> {
  const { editor } = context;
  return runAction(context, "editor:failed.save", async () => {
    // Saving nothing must not open a correction of a published record.
    if (editor.state.record?.is_draft === false && !isDirty(editor.state))
      return flash(context, "success", t("editor:flash.upToDate"));
    const taken = await saveWork(context, { asked: true });
    if (!taken) return flash(context, "warning", t("editor:failed.save"));
    editor.dispatch({ type: "checked" });
    const { problems } = editor;
    const text = t(problems.length > 0 ? "editor:flash.savedWithProblems" : "editor:flash.saved");
    // The links to the sections follow the last line, so that must be the one which announces them.
    const lines = taken.length > 0 ? [theirChangesText(context, taken), text] : [text];
    const hasRemarks = problems.length + taken.length > 0;
    const tone = hasRemarks ? "info" : "success";
    flash(context, hasErrors(problems) ? "warning" : tone, lines.join("\n"), { listsProblems: problems.length > 0 });
  });
}

export function refresh(context: EditorContext): Promise<void> {
  return runAction(context, "editor:failed.reload", async () => {
    const taken = await reload(context);
    if (taken?.length) flash(context, "info", theirChangesText(context, taken));
    else if (taken) flash(context, "success", t("editor:flash.upToDate"));
  });
}
