// The editor as questions. Its sections, rows, commands and rules are those of the full screen.
import { type EditorContext, isOnServer } from "../editor/context.js";
import { commandsOf } from "../editor/flows/commands.js";
import { mayLeave } from "../editor/flows/leave.js";
import { addPeopleIn } from "../editor/flows/people.js";
import { offerLeftOvers } from "../editor/flows/recover.js";
import { SECTIONS, type SectionName } from "../editor/model/fields.js";
import { problemText, sectionOf } from "../editor/model/problems.js";
import { isDirty, isRunning } from "../editor/model/state.js";
import { textOf, withText } from "../editor/model/text-formats.js";
import { keepUnsavedWork, openContext } from "../editor/open.js";
import { statusBanner } from "../editor/view/banners.js";
import { fileActions, progressOf } from "../editor/view/file-table.js";
import { labelOfProblem, statusLine } from "../editor/view/progress.js";
import { isFocusable, type Row } from "../editor/view/rows.js";
import { rowsOf } from "../editor/view/sections.js";
import type { Binding } from "../frame/router.js";
import type { Ui } from "../frame/ui.js";
import type { EditorProps, EditorTarget } from "../host.js";
import { showSize, t } from "../i18n.js";
import { actionChoices, showActions } from "../parts/menu.js";
import { labelled } from "../record-summary.js";
import type { Questions } from "./questions.js";

/** One open record. `isClosed` turns true when a command closes it, or opens another in its place. */
interface Sitting {
  context: EditorContext;
  questions: Questions;
  isClosed(): boolean;
}

/** The marks of choices and the brackets of buttons would be read out as signs, so they become words or go. */
function spoken(line: string): string {
  const [, isChosen, choice] = /^[([](?:([•x])|[ –])[)\]] (.*)$/.exec(line) ?? [];
  if (choice !== undefined) return labelled(choice, t(isChosen ? "editor:form.yes" : "editor:form.no"));
  return line;
}

function entryOf({ context, questions }: Sitting, row: Row, label: string | undefined): Binding {
  const { editor, ui } = context;
  const { typed, enter, problems = [] } = row;
  const value = row.isButton
    ? row.lines.join("").slice(2, -2)
    : row.lines.map(spoken).join("; ") || t("editor:form.none");
  const line = label ? labelled(row.required ? `${label} *` : label, value) : value;
  const others = (row.keys ?? []).filter((key) => key && key.key === "delete");
  const run = async () => {
    if (typed)
      return editor.edit(withText(typed, editor.work, await questions.text(label ?? "", textOf(typed, editor.work))));
    return others.length > 0 && !row.linesUpTo ? showActions(ui, line, [enter, ...others]) : enter?.run();
  };
  return { label: [line, ...problems.map(problemText)].join(" – "), disabled: enter?.disabled, run };
}

/** A screen reader would spell out the symbol or the padding that comes before a file's status. */
const withoutSymbol = (status: string) => status.replace(/^\S? +/, "");

function fileEntries(context: EditorContext): Binding[] {
  if (!isOnServer(context)) return [];
  return context.editor.state.files.map((file) => ({
    label: [file.key, showSize(file.size), withoutSymbol(progressOf(file, 0))].join(" · "),
    run: () =>
      showActions(
        context.ui,
        file.key,
        fileActions(context, file, []).filter((action) => action && action.key !== "y"),
      ),
  }));
}

function entriesOf(sitting: Sitting, section: SectionName, rows: Row[]): Binding[] {
  const { context, questions } = sitting;
  let label: string | undefined;
  const entries = rows.filter(isFocusable).map((row) => {
    // An empty label continues the row above, as the second of two choices does.
    label = row.label === "" ? label : row.label;
    return entryOf(sitting, row, label);
  });
  const readByline = async () => {
    const text = await questions.lines(t("editor:field.creators"), "");
    if (text) await addPeopleIn(context, text);
  };
  if (section === "people" && !context.editor.readOnly)
    entries.push({ label: t("editor:people.paste"), run: readByline });
  return section === "files" ? [...entries, ...fileEntries(context)] : entries;
}

/** Offers a menu again and again, until the user goes back. */
async function repeat(
  { questions, isClosed }: Sitting,
  menu: () => { title: string; entries: (Binding | undefined)[] },
) {
  while (!isClosed()) {
    const { title, entries } = menu();
    const chosen = await questions.choose(title, actionChoices(entries));
    if (!chosen) return;
    await questions.attempt(chosen.run);
  }
}

function askAboutSection(sitting: Sitting, section: SectionName): Promise<void> {
  return repeat(sitting, () => {
    const rows = rowsOf(sitting.context, section);
    const notes = rows.filter((row) => !isFocusable(row)).flatMap(({ lines }) => lines);
    return { title: [t(`editor:section.${section}`), ...notes].join("\n"), entries: entriesOf(sitting, section, rows) };
  });
}

function mainMenu(sitting: Sitting) {
  const { context } = sitting;
  const { editor } = context;
  const [{ label, text }, commands] = [statusBanner(context), commandsOf(context)];
  const title = [
    [editor.work.metadata.title ?? t("frame.untitled"), isDirty(editor.state) && t("editor:banner.unsaved")]
      .filter(Boolean)
      .join(" · "),
    labelled(label, text),
    statusLine(editor, { withNeeded: !editor.readOnly }),
  ];
  const firstProblemIn = (section: SectionName) => {
    const problem = editor.problems.find(({ field }) => sectionOf(field, editor.fields) === section);
    return problem && labelled(labelOfProblem(editor, problem), problemText(problem));
  };
  const sections = SECTIONS.map(({ name }) => ({
    label: [t(`editor:section.${name}`), firstProblemIn(name)].filter(Boolean).join(" – "),
    run: () => askAboutSection(sitting, name),
  }));
  const publish = commands.submitReview ?? commands.submitAgain ?? commands.publish;
  return {
    title: title.filter(Boolean).join("\n"),
    entries: [...sections, commands.save, publish, commands.reload, commands.undo, commands.redo],
  };
}

/** Says each new banner, and when the uploads have ended. */
function announce({ context: { editor }, questions }: Sitting): () => void {
  let before = editor.state;
  return editor.store.subscribe(() => {
    const { flash, files } = editor.state;
    if (flash && flash !== before.flash) questions.say([flash.text]);
    const haveFinished =
      before.files.some(isRunning) && files.length > 0 && files.every(({ status }) => status === "done");
    if (haveFinished) questions.say([labelled(t("editor:section.files"), t("editor:files.status.done"))]);
    before = editor.state;
  });
}

export async function askAboutRecord(ui: Ui, props: Omit<EditorProps, "onClose">): Promise<void> {
  let target: EditorTarget | undefined = props.target;
  while (target && ui.plain) {
    let isClosed = false;
    const leaveFor = (next?: EditorTarget) => {
      [isClosed, target] = [true, next];
    };
    const opening: EditorProps = { ...props, target, onClose: () => leaveFor() };
    const context = await ui.busy(t("frame.loading"), (signal) => openContext(ui, opening, leaveFor, signal));
    const leftOvers = await context.recovery.leftOvers();
    const sitting = { context, questions: ui.plain, isClosed: () => isClosed };
    const stops = [keepUnsavedWork(context), announce(sitting)];
    try {
      if (!(await offerLeftOvers(context, leftOvers))) return;
      while (!isClosed) {
        await repeat(sitting, () => mainMenu(sitting));
        if (!isClosed && (await mayLeave(context))) leaveFor();
      }
    } finally {
      for (const stop of stops) stop();
    }
  }
}
