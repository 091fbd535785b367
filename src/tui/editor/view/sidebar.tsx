import { Text } from "ink";
import { totalSize } from "../../../sdk/index.js";
import {
  fit,
  type Look,
  MARKS,
  Panel,
  POINTER,
  showNumber,
  styleOf,
  t,
  useKeys,
  useWindow,
  widthOf,
} from "../../parts/index.js";
import type { PaneProps } from "../desk.js";
import { SECTIONS, type SectionName } from "../model/fields.js";
import { type Tally, tallyBySection } from "../model/problems.js";
import { type FileRow, isRunning } from "../model/state.js";
import { percentOf } from "./file-table.js";

const BADGE = 4;

export const sectionKey = (at: number) => String((at + 1) % 10);

export function tallyText({ errors, warnings }: Tally): string {
  return errors > 0 ? MARKS.error + showNumber(errors) : MARKS.warning + showNumber(warnings);
}

function filesBadge(files: readonly FileRow[]): [string, Look] {
  const running = files.filter(isRunning);
  const stuck = files.filter(({ status }) => status === "failed" || status === "pending").length;
  if (stuck > 0) return [MARKS.error + showNumber(stuck), "error"];
  if (running.length === 0) return [files.length > 0 ? showNumber(files.length) : "", "muted"];
  const begun = files.filter(({ bytes, local }) => bytes !== undefined || local);
  const sent = totalSize(begun.map(({ status, bytes = 0, size }) => ({ size: status === "done" ? size : bytes })));
  return [percentOf(sent, totalSize(begun)), "info"];
}

export function sidebarWidth(screen: number): number {
  const widest = Math.max(...SECTIONS.map(({ name }) => widthOf(t(`editor:section.${name}`))));
  return Math.min(widest + BADGE + 8, Math.floor(screen * 0.3));
}

/** The sections, each with its number, which is its key, and with its problems counted. */
export function Sidebar({ desk, cursor, width, height }: PaneProps) {
  const { editor } = desk;
  const active = cursor.pane === "sections";
  const index = SECTIONS.findIndex(({ name }) => name === cursor.section);
  const go = (to: number) =>
    desk.cursor.set({ pane: "sections", section: SECTIONS.at(to % SECTIONS.length)?.name ?? cursor.section, row: 0 });
  useKeys(
    [
      { key: "down", run: () => go(index + 1) },
      { key: "up", run: () => go(index - 1) },
      { key: ["home", "pageup"], run: () => go(0) },
      { key: ["end", "pagedown"], run: () => go(-1) },
      {
        key: ["enter", "right", "space"],
        label: t("editor:browser.open"),
        run: () => desk.cursor.set({ ...cursor, pane: "fields" }),
      },
    ],
    { active },
  );
  const tallies = tallyBySection(editor.problems);
  const badgeOf = (name: SectionName): [string, Look] => {
    const tally = tallies.get(name);
    if (tally) return [tallyText(tally), tally.errors > 0 ? "error" : "warning"];
    return name === "files" ? filesBadge(editor.state.files) : ["", "muted"];
  };
  const first = useWindow(index, SECTIONS.length, height - 2);
  return (
    <Panel focused={active} width={width} height={height}>
      {SECTIONS.slice(first, first + height - 2).map(({ name }, row) => {
        const here = first + row === index;
        const [badge, look] = badgeOf(name);
        return (
          <Text key={name} inverse={here && active} wrap="truncate">
            <Text {...styleOf(here ? "accent" : "muted")}>
              {here ? (active ? POINTER : "›") : sectionKey(first + row)}{" "}
            </Text>
            <Text bold={here}>{fit(t(`editor:section.${name}`), width - 6 - (badge ? widthOf(badge) + 1 : 0))}</Text>
            <Text {...styleOf(look)}>{badge && ` ${badge}`}</Text>
          </Text>
        );
      })}
    </Panel>
  );
}
