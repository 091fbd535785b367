import { useState } from "react";
import type { Sharing } from "../../sdk/endpoints/access.js";
import type { Grantee } from "../../sdk/endpoints/grants.js";
import { GRANT_PERMISSIONS, granteeRefusal } from "../../sdk/rules/sharing.js";
import type { Permission } from "../../sdk/wire/permissions.js";
import { useUi } from "../frame/hooks.js";
import type { Ui } from "../frame/ui.js";
import { t } from "../i18n.js";
import { confirm } from "../parts/confirm.js";
import type { Column } from "../parts/list.js";
import { showMenu } from "../parts/menu.js";
import { refusalText } from "../wording.js";
import { AddDialog, describeGrantee } from "./add-dialog.js";
import { type Follow, levelChoice, ShareTable, type TabProps, useRowStatus } from "./tab.js";

/** The owner has no `permission`. */
type Row = Grantee & { permission?: Permission };

const isYou = (row: Row) => row.type === "person" && row.you;

export function holdersOf({ owner, people, groups }: Sharing, type: Grantee["type"]): Row[] {
  return type === "group" ? groups : [...(owner ? [{ type, ...owner }] : []), ...people];
}

/** What can be done with one holder. */
export function grantActions(ui: Ui, { client, sharing: { record }, write }: TabProps, holder: Row, follow: Follow) {
  const changeLevel = async (row: Row) => {
    const choices = GRANT_PERMISSIONS.map(levelChoice);
    const permission = await showMenu(ui, { title: row.name, choices, current: row.permission });
    if (!permission || permission === row.permission) return;
    const stepDown = { title: t("share.changeLevel"), text: [t("share.ownAccess")], action: t("frame.change") };
    if (isYou(row) && !(await confirm(ui, { ...stepDown, danger: true }))) return;
    await follow(row.id, () => write((signal) => client.grants.update(record, row, { permission, signal })));
  };
  const remove = async (row: Row) => {
    const text = [isYou(row) ? t("share.ownAccess") : t("share.removeText", { name: row.name })];
    if (!(await confirm(ui, { title: t("share.remove"), text, action: t("share.remove"), danger: true }))) return;
    await write((signal) => client.grants.delete(record, row, { signal }));
    ui.flash(t("share.removed", { name: row.name }));
  };

  const disabled = holder.type === "person" ? refusalText(granteeRefusal(record, holder.id)) : undefined;
  return [
    { key: "l", label: t("share.changeLevel"), disabled, run: () => changeLevel(holder) },
    { key: ["d", "delete"], label: t("share.remove"), disabled, run: () => remove(holder) },
  ];
}

/** The people, or the groups, that a record is shared with. */
export function GrantsTab({ type, ...tab }: TabProps & { type: Grantee["type"] }) {
  const ui = useUi();
  const [index, setIndex] = useState(-1);
  const { statuses, follow } = useRowStatus();
  const rows = holdersOf(tab.sharing, type);

  const add = async () => {
    const added = await ui.dialog<number>((close) => <AddDialog {...tab} type={type} holders={rows} close={close} />);
    if (!added) return;
    setIndex(rows.length + added - 1);
    ui.flash(t(`share.${type}.added`, { count: added }));
  };
  const columns: Column<Row>[] = [
    { title: t("share.name"), cell: (row) => (isYou(row) ? `${row.name} [${t("frame.you")}]` : row.name) },
    { cell: describeGrantee, width: "grow", look: () => "muted" },
    { title: t("share.access"), cell: ({ permission }) => t(permission ? `share.level.${permission}` : "share.owner") },
    { cell: ({ id }) => statuses.get(id)?.text ?? "", width: 1, look: ({ id }) => statuses.get(id)?.look },
  ];
  return (
    <ShareTable
      add={{ key: "a", label: t(`share.${type}.add`), run: add }}
      rows={rows}
      columns={columns}
      empty={t("share.group.none")}
      nameOf={({ name }) => name}
      actions={(row) => grantActions(ui, tab, row, follow)}
      note={(row) => t(row?.permission ? `share.allows.${row.permission}` : "share.allVersions")}
      index={index}
      onIndex={setIndex}
    />
  );
}
