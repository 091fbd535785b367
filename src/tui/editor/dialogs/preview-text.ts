import { htmlToText } from "../../../sdk/metadata/values/html.js";
import { partyName } from "../../../sdk/metadata/values/names.js";
import { communityName } from "../../../sdk/rules/community.js";
import { showSize, t } from "../../i18n.js";
import type { TextBlock } from "../../parts/text-view.js";
import { accessTexts, filesText } from "../../record-summary.js";
import { firstFew } from "../../wording.js";
import type { Editor } from "../model/editor.js";
import { labelOf, listLines, valueText } from "../model/field-text.js";
import { chosenCommunity } from "../model/state.js";
import { accessOf } from "../model/work.js";

const IN_THE_HEAD = ["title", "resourceType", "publicationDate", "version", "creators", "description"];

/** The record as its page will show it. `most` cuts the description, for a pane that is redrawn on every key. */
export function previewText(editor: Editor, most = Number.POSITIVE_INFINITY): TextBlock[] {
  const { work, terms, state } = editor;
  const { title, creators = [], description = "", publication_date, version, resource_type } = work.metadata;
  const block = (heading: string, lines: readonly string[]): TextBlock[] =>
    lines.some(Boolean) ? ["", { text: heading, look: "accent" }, ...lines.map((text) => ({ text, indent: 2 }))] : [];
  const { label, lines } = accessTexts(accessOf(work));
  const community = chosenCommunity(state);
  const headline = [resource_type && terms.nameOf("resourcetypes", resource_type), publication_date, version, label];
  const files = state.files.map(({ key, size }) => `${key} · ${showSize(size)}`);
  const fields = editor.fields.filter(({ name }) => !IN_THE_HEAD.includes(name));
  return [
    { text: headline.filter(Boolean).join(" · "), look: "muted" },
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
