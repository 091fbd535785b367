import { Box, Text } from "ink";
import { useState } from "react";
import { communityName } from "../../../sdk/rules/community.js";
import { type RecordStatus, statusOf } from "../../../sdk/rules/status.js";
import { useUi } from "../../frame/hooks.js";
import { useStore } from "../../frame/store.js";
import { t } from "../../i18n.js";
import { Buttons, buttonRows } from "../../parts/buttons.js";
import { clip, widthOf, wrapText } from "../../parts/measure.js";
import { MouseArea } from "../../parts/mouse-area.js";
import { keyLabel, type Look, SYMBOLS, styleOf } from "../../parts/text.js";
import { labelled } from "../../record-summary.js";
import { statusText } from "../../wording.js";
import type { EditorContext } from "../context.js";
import { communityBadges } from "../dialogs/communities.js";
import { commandsOf } from "../flows/commands.js";
import { countBySection } from "../model/problems.js";
import { chosenCommunity } from "../model/state.js";
import { goToProblem } from "./sections.js";
import { countText } from "./sidebar.js";

const LOOKS: Partial<Record<RecordStatus, Look>> = {
  in_review: "warning",
  declined: "error",
  expired: "error",
  published: "success",
};

export function statusBanner({ editor }: EditorContext): { label: string; text: string; look: Look } {
  const { record } = editor.state;
  if (editor.file !== undefined)
    return { label: t("editor:banner.fileLabel"), text: t("editor:banner.file"), look: "info" };
  if (editor.readOnly)
    return { label: t("editor:banner.readOnlyLabel"), text: t("editor:banner.readOnly"), look: "warning" };
  if (editor.state.standing.deletionRequest)
    return { label: t("editor:banner.deletionLabel"), text: t("editor:banner.deletion"), look: "error" };
  const status = record ? statusOf(record) : "draft";
  if (record?.is_published && record.is_draft)
    return { label: statusText("correction"), text: t("editor:banner.correction"), look: "warning" };
  const { declineReason } = editor.state.standing;
  const reason = status === "declined" && declineReason && labelled(t("editor:access.reason"), declineReason);
  return { label: statusText(status), text: reason || t(`editor:banner.${status}`), look: LOOKS[status] ?? "info" };
}

export const HEADER_ROWS = 2;

/** The status with what it means, and the community. */
export function Header({ context, width }: { context: EditorContext; width: number }) {
  const { label, text, look } = statusBanner(context);
  const community = chosenCommunity(context.editor.state);
  const name = community
    ? [communityName(community), ...communityBadges(community)].join(" · ")
    : t("editor:form.none");
  const practice = context.server?.connection.practice ? ` ${t("editor:banner.practice")} ` : "";
  const request = commandsOf(context).viewRequest;
  const button = request ? `[ ${keyLabel(request)} ${request.label} ] ` : "";
  const line = clip(labelled(t("editor:section.community"), name), width - 2 - widthOf(practice + button));
  return (
    <Box flexDirection="column" height={HEADER_ROWS} flexShrink={0}>
      <Text wrap="truncate">
        <Text {...styleOf(look)} bold>{` ${label}`}</Text>
        {` · ${clip(text, width - widthOf(label) - 5)}`}
      </Text>
      <Box justifyContent="space-between">
        <Text dimColor={!community}>{` ${line}`}</Text>
        <Box flexShrink={0}>
          <MouseArea onClick={() => request && context.ui.perform(request)}>
            <Text {...styleOf("accent")}>{button}</Text>
          </MouseArea>
          <Text {...styleOf("warning")}>{practice}</Text>
        </Box>
      </Box>
    </Box>
  );
}

/** The flash banner's lines, and a link to each section that has problems. */
export function flashOf(context: EditorContext, width: number) {
  const { state, problems } = context.editor;
  const isPutRight =
    (state.flash?.listsProblems && problems.length === 0) ||
    (state.flash?.aboutUploads && !state.files.some(({ status }) => status === "failed"));
  const flash = isPutRight ? undefined : state.flash;
  const lines = flash ? wrapText(flash.text, width - 4, 3) : [];
  const counts = flash && flash.tone !== "success" ? [...countBySection(context.editor)] : [];
  const links = counts.map(([section, count]) => ({
    label: `${t(`editor:section.${section}`)} ${countText(count)}`,
    run: () => goToProblem(context, { section }),
  }));
  return {
    tone: flash?.tone ?? "info",
    lines,
    links,
    rows: lines.length + (links.length > 0 ? buttonRows(links, width - 2) : 0),
  };
}

export function FlashBanner({
  flash: { tone, lines, links, rows },
  active,
}: {
  flash: ReturnType<typeof flashOf>;
  active: boolean;
}) {
  const [index, setIndex] = useState(0);
  // The message line lies right below, and grows over this. One at a time, the two cannot be read as one.
  if (useStore(useUi().message)) return <Box height={rows} flexShrink={0} />;
  return (
    <Box flexDirection="column" height={rows} flexShrink={0}>
      {lines.length > 0 && (
        <Text {...styleOf(tone)}>
          {lines.map((line, at) => ` ${at === 0 ? SYMBOLS[tone] : " "} ${line}`).join("\n")}
        </Text>
      )}
      {links.length > 0 && (
        <Box paddingLeft={2}>
          <Buttons buttons={links} index={active ? index : undefined} onIndex={setIndex} />
        </Box>
      )}
    </Box>
  );
}
