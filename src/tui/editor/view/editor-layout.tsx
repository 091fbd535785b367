import { existsSync } from "node:fs";
import { Box } from "ink";
import { useEffect, useMemo } from "react";
import { useKeys, useQuitGuard, useScreenSize } from "../../frame/hooks.js";
import { useStore } from "../../frame/store.js";
import { t } from "../../i18n.js";
import { Page, Panel } from "../../parts/page.js";
import { Line } from "../../parts/text.js";
import { TextView } from "../../parts/text-view.js";
import { type Cursor, type EditorContext, isOnServer } from "../context.js";
import { previewText, shownIn } from "../dialogs/preview-text.js";
import { type Command, commandsOf } from "../flows/commands.js";
import { addFiles } from "../flows/files.js";
import { mayLeave } from "../flows/leave.js";
import { SECTIONS } from "../model/fields.js";
import { isDirty } from "../model/state.js";
import { isDrop, typedPaths } from "../model/typed-paths.js";
import { FlashBanner, flashOf, HEADER_ROWS, Header } from "./banners.js";
import { statusLine } from "./progress.js";
import { SectionPane } from "./section-pane.js";
import { goToProblem } from "./sections.js";
import { Checklist, NARROW_SIDEBAR, Sidebar, sectionKey, sidebarWidth } from "./sidebar.js";

/** From this width on, the preview stands beside the form. */
const WIDE = 110;
/** Below this width, the file table needs the room of the preview. */
const VERY_WIDE = 160;
const SIDEBAR_ROWS = SECTIONS.length + 2;
const LEAST_CHECKLIST_ROWS = 9;
/** In a window with no more rows than these for the panes, the line of what is still needed gives way. */
const LEAST_PANE_ROWS = 9;
const PREVIEW_CHARACTERS = 1500;

function SidePreview({
  context: { editor },
  width,
  height,
}: {
  context: EditorContext;
  width: number;
  height: number;
}) {
  const { state } = editor;
  const blocks = useMemo(() => previewText(shownIn(editor), PREVIEW_CHARACTERS), [editor, state]);
  return (
    <Panel title={t("editor:action.preview")} width={width} height={height}>
      <TextView blocks={blocks} active={false} />
    </Panel>
  );
}

function useScreenKeys(context: EditorContext, cursor: Cursor, hasLinks: boolean): void {
  const { editor, ui } = context;
  const commands = commandsOf(context);
  const { changeFiles } = commands;
  const chooseCommunity = commands.changeCommunity ?? commands.selectCommunity ?? commands.addToCommunity;
  const quiet = (command: Command | undefined) => command && { ...command, quiet: true };
  // Tab walks through the whole form first, so the links in the banner come right after the list of sections.
  const panes: Cursor["pane"][] = hasLinks ? ["sections", "flash", "fields"] : ["sections", "fields"];
  const cycle = (by: number) =>
    context.cursor.set({ ...cursor, pane: panes.at((panes.indexOf(cursor.pane) + by) % panes.length) ?? "fields" });
  const back = () => context.cursor.set({ ...cursor, pane: "sections" });
  const quit = async () => (await mayLeave(context)) && context.close();
  const drop = (text: string) => {
    if (!changeFiles || !isOnServer(context)) return false;
    ui.perform({ disabled: changeFiles.disabled, run: () => addFiles(context, text) });
    return true;
  };
  useKeys(
    [
      commands.tryEditing,
      commands.save,
      commands.submitReview ?? commands.submitAgain ?? commands.publish,
      editor.problems.length > 0 && {
        key: "!",
        label: t("editor:action.nextProblem"),
        run: () => goToProblem(context, { after: cursor }),
      },
      commands.undo,
      commands.redo,
      // Ctrl+Z is Undo here even when there is nothing to undo, so that one press too many does not suspend the program.
      { key: "ctrl+z", run: () => {} },
      commands.preview,
      changeFiles,
      ...[chooseCommunity, commands.viewRequest, commands.share, commands.browse, commands.reload].map(quiet),
      cursor.pane !== "fields" && { key: "tab", run: () => cycle(1) },
      cursor.pane !== "fields" && { key: "shift+tab", run: () => cycle(-1) },
      { key: "left", run: back },
      cursor.pane !== "sections" && { key: "escape", label: t("frame.back"), run: back },
      {
        key: cursor.pane === "sections" ? ["escape", "q"] : "q",
        label: t("frame.close"),
        quiet: cursor.pane !== "sections",
        run: quit,
      },
      ...SECTIONS.map(({ name }, at) => ({
        key: sectionKey(at),
        label: t("editor:action.goTo", { section: t(`editor:section.${name}`) }),
        quiet: true,
        run: () => context.cursor.set({ pane: "fields", section: name, row: 0 }),
      })),
      // A terminal that does not mark a paste types a dropped path, which starts with one of these.
      ...["/", "~", "'", '"'].map((key) => ({ key, run: () => drop(key) })),
    ],
    { onPaste: (text) => isDrop(text) && existsSync(typedPaths(text)[0] ?? "") && drop(text) },
  );
}

/** Takes back the message that not every file has finished, once they have. */
function useEndOfUploads({ ui, editor }: EditorContext): void {
  const haveFinished = editor.state.files.every(({ status }) => status === "done");
  useEffect(() => {
    const text = t("refusal.files_unfinished");
    if (haveFinished && ui.message.get()?.text === text) ui.message.set(undefined);
    if (haveFinished && editor.state.flash?.text.includes(text)) editor.dispatch({ type: "flashed" });
  }, [haveFinished, ui, editor]);
}

/** The editor's own screen: the banners, the sections and the one that is open. */
export function EditorLayout({ context }: { context: EditorContext }) {
  const { editor } = context;
  const state = useStore(editor.store);
  const wanted = useStore(context.cursor);
  const screen = useScreenSize();
  const flash = flashOf(context, screen.width);
  const cursor: Cursor = wanted.pane === "flash" && flash.links.length === 0 ? { ...wanted, pane: "fields" } : wanted;
  useScreenKeys(context, cursor, flash.links.length > 0);
  useQuitGuard(() => mayLeave(context));
  useEndOfUploads(context);
  const room = Math.max(screen.height - 1 - HEADER_ROWS - flash.rows, 4);
  const inFileTable = cursor.section === "files" && state.files.length > 0;
  // File names need the width more than the names of the sections do.
  const isNarrowed = inFileTable && cursor.pane !== "sections" && screen.width < WIDE;
  const left = isNarrowed ? NARROW_SIDEBAR : sidebarWidth(screen.width);
  const right = screen.width >= (inFileTable ? VERY_WIDE : WIDE) ? Math.floor((screen.width - left) * 0.36) : 0;
  const hasChecklist = !isNarrowed && !editor.readOnly && room >= SIDEBAR_ROWS + LEAST_CHECKLIST_ROWS;
  const status = room > LEAST_PANE_ROWS ? statusLine(editor, { withNeeded: !hasChecklist && !editor.readOnly }) : "";
  const height = status ? room - 1 : room;
  const name = editor.file ?? state.record?.id ?? t("home.new");
  return (
    <Page
      title={state.work.metadata.title ?? t("frame.untitled")}
      aside={isDirty(state) ? `• ${t("editor:banner.unsaved")}  ${name}` : name}
    >
      <Header context={context} width={screen.width} />
      <Box height={height} flexShrink={0}>
        <Box flexDirection="column" width={left} flexShrink={0}>
          <Sidebar context={context} cursor={cursor} width={left} height={hasChecklist ? SIDEBAR_ROWS : height} />
          {hasChecklist && <Checklist context={context} width={left} height={height - SIDEBAR_ROWS} />}
        </Box>
        <SectionPane context={context} cursor={cursor} width={screen.width - left - right} height={height} />
        {right > 0 && <SidePreview context={context} width={right} height={height} />}
      </Box>
      {status && <Line look="warning">{` ${status}`}</Line>}
      <FlashBanner flash={flash} active={cursor.pane === "flash"} />
    </Page>
  );
}
