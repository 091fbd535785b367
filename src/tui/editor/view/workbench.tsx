import { Box } from "ink";
import { useMemo } from "react";
import { Page, Panel, TextView, t, useKeys, useQuitGuard, useScreenSize, useStore } from "../../parts/index.js";
import { type Cursor, type Desk, isOnServer } from "../desk.js";
import { recordPassages } from "../dialogs/passages.js";
import { type Command, commandsOf } from "../flows/commands.js";
import { addFiles } from "../flows/files.js";
import { mayLeave } from "../flows/leave.js";
import { SECTIONS } from "../model/fields.js";
import { isDirty } from "../model/state.js";
import { FlashBanner, flashOf, HEADER_ROWS, Header } from "./banners.js";
import { SectionPane } from "./section-pane.js";
import { goToProblem } from "./sections.js";
import { Sidebar, sectionKey, sidebarWidth } from "./sidebar.js";

/** From this width on, the preview stands beside the form. */
const WIDE = 124;
const PREVIEW_CHARACTERS = 1500;

function SidePreview({ desk: { editor }, width, height }: { desk: Desk; width: number; height: number }) {
  const { state } = editor;
  const passages = useMemo(() => recordPassages(editor, PREVIEW_CHARACTERS), [editor, state]);
  return (
    <Panel title={t("editor:action.preview")} width={width} height={height}>
      <TextView passages={passages} active={false} />
    </Panel>
  );
}

function useScreenKeys(desk: Desk, cursor: Cursor, hasLinks: boolean): void {
  const { editor, ui } = desk;
  const {
    save,
    submitReview,
    publish,
    preview,
    changeFiles,
    selectCommunity,
    changeCommunity,
    share,
    undo,
    reload,
    browse,
  } = commandsOf(desk);
  const quiet = (command: Command | undefined) => command && { ...command, quiet: true };
  const panes: Cursor["pane"][] = hasLinks ? ["sections", "fields", "flash"] : ["sections", "fields"];
  const cycle = (by: number) =>
    desk.cursor.set({ ...cursor, pane: panes.at((panes.indexOf(cursor.pane) + by) % panes.length) ?? "fields" });
  const back = () => desk.cursor.set({ ...cursor, pane: "sections" });
  const quit = async () => (await mayLeave(desk)) && desk.close();
  const drop = (text: string) =>
    changeFiles !== undefined &&
    isOnServer(desk) &&
    ui.perform({ disabled: changeFiles.disabled, run: () => addFiles(desk, text) }) !== false;
  useKeys(
    [
      save,
      submitReview ?? publish,
      editor.problems.length > 0 && {
        key: "n",
        label: t("editor:action.nextProblem"),
        run: () => goToProblem(desk, { after: cursor }),
      },
      undo,
      preview,
      changeFiles,
      ...[changeCommunity ?? selectCommunity, share, browse, reload].map(quiet),
      { key: "tab", run: () => cycle(1) },
      { key: "shift+tab", run: () => cycle(-1) },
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
        run: () => desk.cursor.set({ pane: "fields", section: name, row: 0 }),
      })),
      // A terminal that does not mark a paste types a dropped path, which starts with one of these.
      ...["/", "~", "'", '"'].map((key) => ({ key, run: () => drop(key) })),
    ],
    { onKey: ({ name, text = "" }) => name === "paste" && drop(text) },
  );
}

/** The editor's own screen: the banners, the sections and the one that is open. */
export function Workbench({ desk }: { desk: Desk }) {
  const { editor } = desk;
  const state = useStore(editor.store);
  const wanted = useStore(desk.cursor);
  const screen = useScreenSize();
  const flash = flashOf(desk, screen.width);
  const cursor: Cursor = wanted.pane === "flash" && flash.links.length === 0 ? { ...wanted, pane: "fields" } : wanted;
  useScreenKeys(desk, cursor, flash.links.length > 0);
  useQuitGuard(() => mayLeave(desk));
  const height = Math.max(screen.height - 1 - HEADER_ROWS - flash.rows, 4);
  const left = sidebarWidth(screen.width);
  const right = screen.width >= WIDE ? Math.floor((screen.width - left) * 0.36) : 0;
  const name = editor.file ?? state.record?.id ?? t("home.new");
  return (
    <Page
      title={state.work.metadata.title ?? t("frame.untitled")}
      aside={isDirty(state) ? `• ${t("editor:banner.unsaved")}  ${name}` : name}
    >
      <Header desk={desk} width={screen.width} />
      <Box height={height} flexShrink={0}>
        <Sidebar desk={desk} cursor={cursor} width={left} height={height} />
        <SectionPane desk={desk} cursor={cursor} width={screen.width - left - right} height={height} />
        {right > 0 && <SidePreview desk={desk} width={right} height={height} />}
      </Box>
      <FlashBanner flash={flash} active={cursor.pane === "flash"} />
    </Page>
  );
}
