import {
  type AccessFacts,
  accessStatus,
  communityName,
  htmlToText,
  liftedEmbargo,
  partyName,
  type RepoRecord,
  summarize,
  totalSize,
} from "../../../sdk/index.js";
import { firstFew, showDate, showSize, type TextBlock, t } from "../../parts/index.js";
import type { Editor } from "../model/editor.js";
import { labelOf, listLines, valueText } from "../model/field-text.js";
import { SECTIONS } from "../model/fields.js";
import { chosenCommunity } from "../model/state.js";
import { accessOf } from "../model/work.js";

const pair = (label: string, value: string) => t("editor:form.pair", { label, value });

/** The name of an access status, what it means, and the embargo that has run out, if one has. */
export function accessTexts(access: AccessFacts): { label: string; lines: string[] } {
  const status = accessStatus(access);
  const lifted = liftedEmbargo(access);
  const { until, reason, active } = access.embargo ?? {};
  const lines = [
    t(`editor:access.means.${status}`, { until: showDate(until ?? "") }),
    lifted && t("editor:access.lifted", { date: showDate(lifted.on) }),
    (lifted || active) && reason && pair(t("editor:access.reason"), reason),
  ];
  return {
    label: t(`editor:access.label.${status}`),
    lines: lines.filter((line) => typeof line === "string" && line !== "") as string[],
  };
}

function filesText(files: readonly { size: number }[]): string {
  return t("home.fileCount", { count: files.length, size: showSize(totalSize(files)) });
}

/** What will become public, from the draft as the server has it. */
export function publicSummary({ terms }: Editor, record: RepoRecord, community: string | undefined): TextBlock[] {
  const { title, creators, version, doi, access, files } = summarize(record);
  const licences = (record.metadata.rights ?? []).map((licence) => terms.nameOf("licenses", licence));
  const names = firstFew(files, ({ key }) => key).join(", ");
  const { label, lines } = accessTexts(access);
  return [
    { text: title, look: "strong" },
    firstFew(creators, String).join("; "),
    { text: pair(label, lines[0] ?? ""), look: "warning" },
    record.files.enabled ? pair(filesText(files), names) : t("editor:files.metadataOnly"),
    pair(t("editor:field.licences"), licences.join("; ") || t("editor:form.none")),
    ...(community ? [pair(t("editor:section.community"), community)] : []),
    ...(version ? [pair(t("editor:field.version"), version)] : []),
    ...(doi ? [pair("DOI", doi)] : []),
  ];
}

const IN_THE_HEAD = ["title", "resourceType", "publicationDate", "version", "creators", "description"];

/** The record as its page will show it. `most` cuts the description, for a pane that is redrawn on every key. */
export function previewText(editor: Editor, most = Number.POSITIVE_INFINITY): TextBlock[] {
  const { work, terms, state } = editor;
  const { title, creators = [], description = "", publication_date, version, resource_type } = work.metadata;
  const block = (heading: string, lines: readonly string[]): TextBlock[] =>
    lines.some(Boolean) ? ["", { text: heading, look: "accent" }, ...lines.map((text) => ({ text, indent: 2 }))] : [];
  const { label, lines } = accessTexts(accessOf(work));
  const community = chosenCommunity(state);
  const facts = [resource_type && terms.nameOf("resourcetypes", resource_type), publication_date, version, label];
  const files = state.files.map(({ key, size }) => `${key} · ${showSize(size)}`);
  const fields = SECTIONS.flatMap((section) => section.fields).filter(({ name }) => !IN_THE_HEAD.includes(name));
  return [
    { text: facts.filter(Boolean).join(" · "), look: "muted" },
    { text: title ?? t("frame.untitled"), look: "strong" },
    firstFew(creators, (party) => partyName(party.person_or_org ?? {})).join("; "),
    ...(description ? ["", htmlToText(description.slice(0, most))] : []),
    ...block(filesText(state.files), Number.isFinite(most) ? firstFew(files, String) : files),
    ...block("DOI", [work.pids?.doi?.identifier ?? ""]),
    ...block(t("editor:section.community"), [community ? communityName(community) : ""]),
    ...fields.flatMap((field) =>
      block(
        labelOf(field),
        field.kind === "list"
          ? listLines(field, work, terms, Number.isFinite(most) ? undefined : 200)
          : [valueText(field, work, terms)],
      ),
    ),
    ...block(t("editor:section.access"), lines),
  ];
}
