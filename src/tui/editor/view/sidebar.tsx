import { Text } from "ink";
import { useKeys, useOnTop } from "../../frame/hooks.js";
import { showNumber, t } from "../../i18n.js";
import { useWindow } from "../../parts/list.js";
import { clamp, fit, widthOf } from "../../parts/measure.js";
import { MouseArea } from "../../parts/mouse-area.js";
import { Panel } from "../../parts/page.js";
import { Banner, Line, type Look, POINTER, SYMBOLS, styleOf } from "../../parts/text.js";
import type { PaneProps } from "../context.js";
import { SECTIONS, type SectionName } from "../model/fields.js";
import { countBySection, type ProblemCount } from "../model/problems.js";
import { type FileRow, isRunning, isStuck } from "../model/state.js";
import { percentSent, stillNeeded } from "./progress.js";

const BADGE = 4;
/** In this width, it shows only the sections' numbers. */
export const NARROW_SIDEBAR = 5;

export const sectionKey = (at: number) => String((at + 1) % 10);

export function countText({ errors, warnings }: ProblemCount): string {
  return errors > 0 ? SYMBOLS.error + showNumber(errors) : SYMBOLS.warning + showNumber(warnings);
}

function filesBadge(files: readonly FileRow[]): [string, Look] {
  const running = files.filter(isRunning);
  const stuck = files.filter(isStuck).length;
  if (stuck > 0) return [SYMBOLS.error + showNumber(stuck), "error"];
  if (running.length === 0) return [files.length > 0 ? showNumber(files.length) : "", "muted"];
  return [percentSent(files), "info"];
}

export function sidebarWidth(screen: number): number {
  const widest = Math.max(...SECTIONS.map(({ name }) => widthOf(t(`editor:section.${name}`))));
  return Math.min(widest + BADGE + 8, Math.floor(screen * 0.3));
}

/** The sections, each with its number, which is its key, and with its problems counted. */
export function Sidebar({ context, cursor, width, height }: PaneProps) {
  const { editor } = context;
  const active = cursor.pane === "sections";
  const index = SECTIONS.findIndex(({ name }) => name === cursor.section);
  const go = (to: number) =>
    context.cursor.set({
      pane: "sections",
      section: SECTIONS.at(to % SECTIONS.length)?.name ?? cursor.section,
      row: 0,
    });
  useKeys(
    [
      { key: "down", run: () => go(index + 1) },
      { key: "up", run: () => go(index - 1) },
      { key: ["home", "pageup"], run: () => go(0) },
      { key: ["end", "pagedown"], run: () => go(-1) },
      {
        key: ["enter", "right", "space"],
        label: t("editor:browser.open"),
        run: () => context.cursor.set({ ...cursor, pane: "fields" }),
      },
    ],
    { active },
  );
  const counts = countBySection(editor);
  const badgeOf = (name: SectionName): [string, Look] => {
    const count = counts.get(name);
    if (count) return [countText(count), count.errors > 0 ? "error" : "warning"];
    return name === "files" ? filesBadge(editor.state.files) : ["", "muted"];
  };
  const first = useWindow(index, SECTIONS.length, height - 2);
  const showsCursor = useOnTop() && active;
  const pointer = showsCursor ? POINTER : "›";
  return (
    <Panel focused={active} width={width} height={height}>
      {SECTIONS.slice(first, first + height - 2).map(({ name }, row) => {
        const here = first + row === index;
        const [badge, look] = width > NARROW_SIDEBAR ? badgeOf(name) : [""];
        return (
          <MouseArea
            key={name}
            onClick={() => context.cursor.set({ pane: "fields", section: name, row: 0 })}
            onWheel={(by) => go(clamp(index + by, 0, SECTIONS.length - 1))}
          >
            <Text inverse={here && showsCursor} wrap="truncate">
              <Text {...styleOf(here ? "accent" : "muted")}>{here ? pointer : sectionKey(first + row)}</Text>
              {width > NARROW_SIDEBAR && (
                <Text bold={here}>
                  {" "}
                  {fit(t(`editor:section.${name}`), width - 6 - (badge ? widthOf(badge) + 1 : 0))}
                </Text>
              )}
              <Text {...styleOf(look)}>{badge && ` ${badge}`}</Text>
            </Text>
          </MouseArea>
        );
      })}
    </Panel>
  );
}

/** Under the sections in a tall terminal: the fields that must still be filled in or put right before publishing. */
export function Checklist({ context: { editor }, width, height }: Omit<PaneProps, "cursor">) {
  const labels = stillNeeded(editor);
  return (
    <Panel title={t("editor:checklist.title")} width={width} height={height}>
      {labels.length === 0 && (
        <Banner tone="success" rows={height - 2}>
          {t("editor:checklist.done")}
        </Banner>
      )}
      {labels.slice(0, height - 2).map((label) => (
        <Line key={label} look="warning">{`· ${label}`}</Line>
      ))}
    </Panel>
  );
}
