import { accessStatus, communityName } from "../../../sdk/index.js";
import { ask, type Passage, someOf, t, textByCode } from "../../parts/index.js";
import type { Desk } from "../desk.js";
import { isEmpty, listAt, type Path, textAt, valueAt } from "../model/paths.js";
import { sectionOf } from "../model/problems.js";
import type { Stored } from "../model/state.js";
import { fieldAt, itemText, labelOf, valueText } from "../model/summary.js";
import { accessOf, type Work } from "../model/work.js";

export function unitLabel(unit: Path): string {
  const field = fieldAt(unit);
  if (field) return labelOf(field);
  const section = sectionOf(unit);
  return section === "venue" || section === "actions" ? unit.replace(/^\w+\./, "") : t(`editor:section.${section}`);
}

/** One side's value. Of a list, the items that the other side lacks, since the rest would hide them. */
function sideText({ editor }: Desk, unit: Path, work: Work, other: Work, stored: Stored): string {
  const value = valueAt(work, unit);
  const field = fieldAt(unit);
  if (unit === "access") {
    const access = accessOf(work);
    return [textByCode(`editor:access.label.${accessStatus(access)}`), access.embargo?.until]
      .filter(Boolean)
      .join(" · ");
  }
  if (isEmpty(value)) return "—";
  if (unit === "community") {
    const community = [stored.community, ...Object.values(editor.state.communities)].find((one) => one?.id === value);
    return community ? communityName(community) : String(value);
  }
  if (field?.kind === "list") {
    const theirs = new Set(listAt(other, field.path).map((item) => JSON.stringify(item)));
    const items = listAt(work, field.path);
    const own = items.filter((item) => !theirs.has(JSON.stringify(item)));
    const named = someOf(own.length > 0 ? own : items, (item) =>
      Object.values(itemText(field.item, item, editor.terms))
        .filter(Boolean)
        .join(" · "),
    );
    return `${t("editor:list.count", { count: items.length })}\n${named.join("\n")}`;
  }
  return field ? valueText(field, work, editor.terms) : textAt(value, "identifier") || JSON.stringify(value);
}

/** Asks, field by field, whose value stays. Gives the fields where it is theirs, or `undefined` on Cancel. */
export async function settleClashes(desk: Desk, clashes: Path[], mine: Work, stored: Stored) {
  const taken: Path[] = [];
  for (const unit of clashes) {
    const side = (heading: string, work: Work, other: Work): Passage[] => [
      "",
      { text: heading, look: "strong" },
      { text: sideText(desk, unit, work, other, stored).slice(0, 2000), indent: 2 },
    ];
    const answer = await ask(desk.ui, {
      title: t("editor:clash.title", { field: unitLabel(unit) }),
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
    if (answer === "theirs") taken.push(unit);
  }
  return taken;
}
