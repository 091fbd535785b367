import { useState } from "react";
import type { Grantee } from "../../sdk/endpoints/grants.js";
import { GRANT_PERMISSIONS, granteeRefusal } from "../../sdk/rules/sharing.js";
import type { Permission } from "../../sdk/wire/permissions.js";
import { useUi } from "../frame/hooks.js";
import { t } from "../i18n.js";
import { confirm } from "../parts/confirm.js";
import type { Column } from "../parts/list.js";
import { showMenu } from "../parts/menu.js";
import { refusalText } from "../wording.js";
import { AddDialog, describeGrantee } from "./add-dialog.js";
import { levelChoice, ShareTable, type TabProps, useRowStatus } from "./tab.js";

/** The owner has no `permission`. */
type Row = Grantee & { permission?: Permission };

const isYou = (row: Row) => row.type === "person" && row.you;

/** The people, or the groups, that a record is shared with. */
export function GrantsTab({ type, ...tab }: TabProps & { type: Grantee["type"] }) {
  const { client, sharing, write } = tab;
  const { record, owner } = sharing;
  const ui = useUi();
  const [index, setIndex] = useState(-1);
  const { statuses, follow } = useRowStatus();
  const rows: Row[] = type === "group" ? sharing.groups : [...(owner ? [{ type, ...owner }] : []), ...sharing.people];

  const add = async () => {
    const added = await ui.dialog<number>((close) => <AddDialog {...tab} type={type} holders={rows} close={close} />);
    if (!added) return;
    setIndex(rows.length + added - 1);
    ui.flash(t(`share.${type}.added`, { count: added }));
  };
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

  const columns: Column<Row>[] = [
    { title: t("share.name"), cell: (row) => (isYou(row) ? `${row.name} [${t("frame.you")}]` : row.name) },
    { cell: describeGrantee, width: "grow", look: () => "muted" },
    { title: t("share.access"), cell: ({ permission }) => t(permission ? `share.level.${permission}` : "share.owner") },
    { cell: ({ id }) => statuses.get(id)?.text ?? "", width: 1, look: ({ id }) => statuses.get(id)?.look },
  ];
  const actions = (row: Row) => {
    const disabled = row.type === "person" ? refusalText(granteeRefusal(record, row.id)) : undefined;
    return [
      { key: "l", label: t("share.changeLevel"), disabled, run: () => changeLevel(row) },
      { key: ["d", "delete"], label: t("share.remove"), disabled, run: () => remove(row) },
    ];
  };
  return (
    <ShareTable
      add={{ key: "a", label: t(`share.${type}.add`), run: add }}
      rows={rows}
      columns={columns}
      empty={t("share.group.none")}
      nameOf={({ name }) => name}
      actions={actions}
      note={(row) => t(row?.permission ? `share.allows.${row.permission}` : "share.allVersions")}
      index={index}
      onIndex={setIndex}
    />
  );
}
