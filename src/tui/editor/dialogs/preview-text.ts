import { htmlToText } from "../../../sdk/metadata/values/html.js";
import { partyName } from "../../../sdk/metadata/values/names.js";
import { type CommunitySummary, communityName } from "../../../sdk/rules/community.js";
import { showSize, t } from "../../i18n.js";
import type { TextBlock } from "../../parts/text-view.js";
import { accessTexts, filesText } from "../../record-summary.js";
import { firstFew } from "../../wording.js";
import type { Editor } from "../model/editor.js";
import { labelOf, listLines, valueText } from "../model/field-text.js";
import { chosenCommunity } from "../model/state.js";
import { accessOf } from "../model/work.js";

const MAX_IN_PANE = 15;
const IN_THE_HEAD = ["title", "resourceType", "publicationDate", "version", "creators", "description"];

/** What a preview is made from. */
export interface Shown extends Pick<Editor, "work" | "terms" | "fields"> {
  files: readonly { key: string; size: number }[];
  community?: CommunitySummary;
}

export function shownIn({ work, terms, fields, state }: Editor): Shown {
  return { work, terms, fields, files: state.files, community: chosenCommunity(state) };
}

/** The record as its page will show it. `most` cuts the description and the lists, for a pane that is redrawn on every key. */
export function previewText(shown: Shown, most = Number.POSITIVE_INFINITY): TextBlock[] {
  const { work, terms, community } = shown;
  const { title, creators = [], description = "", publication_date, version, resource_type } = work.metadata;
  const block = (heading: string, lines: readonly string[]): TextBlock[] =>
    lines.some(Boolean) ? ["", { text: heading, look: "accent" }, ...lines.map((text) => ({ text, indent: 2 }))] : [];
  const { label, lines } = accessTexts(accessOf(work));
  const headline = [resource_type && terms.nameOf("resourcetypes", resource_type), publication_date, version, label];
  const files = shown.files.map(({ key, size }) => `${key} · ${showSize(size)}`);
  const isWhole = !Number.isFinite(most);
  // The head names only a few of the creators, and none of their ORCIDs.
  const fields = shown.fields.filter(({ name }) => !IN_THE_HEAD.includes(name) || (isWhole && name === "creators"));
  return [
    { text: headline.filter(Boolean).join(" · "), look: "muted" },
    { text: title ?? t("frame.untitled"), look: "strong" },
    firstFew(creators, (party) => partyName(party.person_or_org ?? {}), MAX_IN_PANE).join("; "),
    ...(description ? ["", htmlToText(description.slice(0, most))] : []),
    ...block(filesText(shown.files), isWhole ? files : firstFew(files, String, MAX_IN_PANE)),
    ...block("DOI", [work.pids?.doi?.identifier ?? ""]),
    ...block(t("editor:section.community"), [community ? communityName(community) : ""]),
    ...fields.flatMap((field) =>
      block(
        labelOf(field),
        field.kind === "list"
          ? listLines(field, work, terms, isWhole ? 200 : MAX_IN_PANE)
          : [valueText(field, work, terms)],
      ),
    ),
    ...block(t("editor:section.access"), lines),
  ];
}
