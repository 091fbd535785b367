import { AbortedError, hasErrors, RepoError, type RepoRecord } from "../../../sdk/index.js";
import { errorText, showList, type TextKey, t } from "../../parts/index.js";
import { type Desk, isOnServer, type ServerDesk, savedRecord } from "../desk.js";
import { settleClashes, unitLabel } from "../dialogs/clashes.js";
import { DROPPED_EARLIER } from "../model/backing.js";
import { type Flash, isDirty, type Stored } from "../model/state.js";
import { merge, taking, type Work } from "../model/work.js";

export function flash({ editor }: Desk, tone: Flash["tone"], text: string, { listsProblems = false } = {}): void {
  editor.dispatch({ type: "flashed", flash: { tone, text, listsProblems } });
}

/** Runs an action. If it fails, the banner says what did not happen and why, and the server's errors go to their fields. */
export async function attempt(desk: Desk, failure: TextKey, action: () => Promise<unknown>): Promise<void> {
  desk.editor.dispatch({ type: "flashed" });
  try {
    await action();
  } catch (error) {
    if (error instanceof RepoError && error.problems?.length) {
      desk.editor.dispatch({ type: "checked", problems: error.problems });
      error.problems = undefined;
    }
    flash(desk, error instanceof AbortedError ? "warning" : "error", `${t(failure)} ${errorText(error)}`);
  }
}

/** Merges `mine` with what is stored now, asking where both changed. Gives what was taken over, or `undefined` on Cancel. */
export async function takeIn(desk: Desk, stored: Stored, mine: { base: Work; work: Work } = desk.editor.state) {
  desk.editor.terms.learn(stored.record);
  const { work, taken, clashes } = merge(mine.base, mine.work, stored.work);
  const theirs = clashes.length > 0 ? await settleClashes(desk, clashes, mine.work, stored) : [];
  if (!theirs) return undefined;
  desk.editor.dispatch({ type: "rebased", stored, work: taking(work, stored.work, theirs) });
  return [...taken, ...theirs];
}

/** Takes in the record that an action gave back. */
export async function adopt(desk: ServerDesk, label: string, act: (signal: AbortSignal) => Promise<RepoRecord>) {
  const { backing } = desk.server;
  const stored = await desk.ui.busy(label, async (signal) =>
    backing.storedOf(await act(signal), desk.editor.state, signal),
  );
  await takeIn(desk, stored);
}

export async function reload(desk: Desk): Promise<string[] | undefined> {
  const { ui, editor, server } = desk;
  const stored = await ui.busy(t("frame.loading"), async (signal) => {
    const read = await editor.backing.read(editor.state, signal);
    await server?.uploads.list(read.record, signal);
    return read;
  });
  return takeIn(desk, stored);
}

/** The community is no part of the body, so it is set once the draft is there. */
async function saveCommunity(desk: ServerDesk): Promise<void> {
  const { work, base } = desk.editor.state;
  if (work.community === base.community) return;
  const { reviews } = desk.server.client;
  const [draft, wanted] = [savedRecord(desk), work.community];
  await adopt(desk, t("frame.saving"), async (signal) => {
    return (await (wanted ? reviews.set(draft, wanted, { signal }) : reviews.remove(draft, { signal }))).record;
  });
}

/**
 * Saves, and gives the fields that someone else changed meanwhile, or `undefined` if the user backed out. Only a save
 * that was `asked` for accepts that a value which an earlier run lost stays lost.
 */
export async function store(desk: Desk, { asked = false } = {}): Promise<string[] | undefined> {
  const { ui, editor } = desk;
  const taken: string[] = [];
  for (;;) {
    const { state } = editor;
    try {
      const { stored, held } = await ui.busy(t("frame.saving"), (signal) => editor.backing.write(state, signal));
      const earlier = asked ? [] : state.reported.filter(({ code }) => code === DROPPED_EARLIER);
      // A save that only makes room for an upload or a DOI is too early to complain of what is missing.
      const said = stored.problems?.filter(({ field }) => state.checked || asked || held.includes(field)) ?? [];
      const problems = [...earlier, ...said];
      editor.dispatch({ type: "saved", sent: state.work, stored: { ...stored, problems }, held });
      break;
    } catch (error) {
      // A draft that is gone may have been published by someone else, or by the curators.
      const moved =
        error instanceof RepoError &&
        (error.code === "conflict" || (error.code === "not_found" && state.record?.is_draft));
      if (!moved) throw error;
      const theirs = await reload(desk);
      if (!theirs) return undefined;
      if (editor.state.record?.is_published !== state.record?.is_published)
        throw new RepoError("moved", t("editor:flash.publishedMeanwhile"));
      taken.push(...theirs);
    }
  }
  if (isOnServer(desk)) await saveCommunity(desk);
  return taken;
}

/** For an action that needs the draft on the server as it is on the screen. Gives `false` if the user backed out. */
export async function storeIfNeeded(desk: Desk): Promise<boolean> {
  const { state } = desk.editor;
  return (state.record !== undefined && !isDirty(state)) || (await store(desk)) !== undefined;
}

export function takenText(taken: readonly string[]): string {
  return t("editor:flash.taken", { fields: showList([...new Set(taken.map(unitLabel))]) });
}

export function save(desk: Desk): Promise<void> {
  const { editor } = desk;
  return attempt(desk, "editor:failed.save", async () => {
    // Saving nothing must not open a correction of a published record.
    if (editor.state.record?.is_draft === false && !isDirty(editor.state))
      return flash(desk, "success", t("editor:flash.upToDate"));
    const taken = await store(desk, { asked: true });
    if (!taken) return flash(desk, "warning", t("editor:failed.save"));
    editor.dispatch({ type: "checked" });
    const { problems } = editor;
    const text = t(problems.length > 0 ? "editor:flash.savedWithProblems" : "editor:flash.saved");
    const tone = hasErrors(problems) ? "warning" : problems.length + taken.length > 0 ? "info" : "success";
    flash(desk, tone, taken.length > 0 ? `${text} ${takenText(taken)}` : text, { listsProblems: problems.length > 0 });
  });
}

export function refresh(desk: Desk): Promise<void> {
  return attempt(desk, "editor:failed.reload", async () => {
    const taken = await reload(desk);
    if (taken?.length) flash(desk, "info", takenText(taken));
    else if (taken) flash(desk, "success", t("editor:flash.upToDate"));
  });
}
