import { accessStatus } from "../../../sdk/rules/access.js";
import { communityName } from "../../../sdk/rules/community.js";
import { showList, t, textByCode } from "../../i18n.js";
import { ask } from "../../parts/confirm.js";
import type { TextBlock } from "../../parts/text-view.js";
import { firstFew } from "../../wording.js";
import type { EditorContext } from "../context.js";
import type { Editor } from "../model/editor.js";
import { fieldAt, itemText, labelOf, valueText } from "../model/field-text.js";
import { isEmpty, listAt, type Path, textAt, valueAt } from "../model/paths.js";
import { sectionOf } from "../model/problems.js";
import type { Stored } from "../model/state.js";
import { accessOf, type Work } from "../model/work.js";

function fieldLabel(editor: Editor, path: Path): string {
  const field = fieldAt(path, editor.fields);
  if (field) return labelOf(field);
  const section = sectionOf(path);
  return section === "venue" || section === "actions" ? path.replace(/^\w+\./, "") : t(`editor:section.${section}`);
}

/** The labels of these fields, joined as in a sentence. */
export function fieldLabels(editor: Editor, paths: readonly Path[]): string {
  return showList([...new Set(paths.map((path) => fieldLabel(editor, path)))]);
}

/** One side's value as text. A list shows only the items that the other side lacks, so that the difference stands out. */
function sideText({ editor }: EditorContext, path: Path, work: Work, other: Work, stored: Stored): string {
  const value = valueAt(work, path);
  const field = fieldAt(path, editor.fields);
  if (path === "access") {
    const access = accessOf(work);
    return [textByCode(`editor:access.label.${accessStatus(access)}`), access.embargo?.until]
      .filter(Boolean)
      .join(" · ");
  }
  if (isEmpty(value)) return "—";
  if (path === "community") {
    const community = [stored.community, ...Object.values(editor.state.communities)].find((one) => one?.id === value);
    return community ? communityName(community) : String(value);
  }
  if (field?.kind === "list") {
    const theirs = new Set(listAt(other, field.path).map((item) => JSON.stringify(item)));
    const items = listAt(work, field.path);
    const own = items.filter((item) => !theirs.has(JSON.stringify(item)));
    const named = firstFew(own.length > 0 ? own : items, (item) =>
      Object.values(itemText(field.item, item, editor.terms))
        .filter(Boolean)
        .join(" · "),
    );
    return `${t("editor:list.count", { count: items.length })}\n${named.join("\n")}`;
  }
  return field ? valueText(field, work, editor.terms) : textAt(value, "identifier") || JSON.stringify(value);
}

/** Asks, field by field, whose value stays. Gives the fields where it is theirs, or `undefined` on Cancel. */
export async function resolveConflicts(context: EditorContext, conflicts: Path[], mine: Work, stored: Stored) {
  const taken: Path[] = [];
  for (const path of conflicts) {
    const side = (heading: string, work: Work, other: Work): TextBlock[] => [
      "",
      { text: heading, look: "strong" },
      { text: sideText(context, path, work, other, stored).slice(0, 2000), indent: 2 },
    ];
    const answer = await ask(context.ui, {
      title: t("editor:clash.title", { field: fieldLabel(context.editor, path) }),
      text: [
        t("editor:clash.text"),
        ...side(t("editor:clash.theirs"), stored.work, mine),
        ...side(t("editor:clash.mine"), mine, stored.work),
      ],
      answers: [
        { value: "theirs", label: t("editor:clash.takeTheirs") },
        { value: "mine", label: t("editor:clash.keepMine") },
      ],
      danger: true,
    });
    if (!answer) return undefined;
    if (answer === "theirs") taken.push(path);
  }
  return taken;
}
