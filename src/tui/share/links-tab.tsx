import { useState } from "react";
import type { SecretLink } from "../../sdk/endpoints/links.js";
import { expiryRefusal, linkPermissionRefusal } from "../../sdk/rules/sharing.js";
import { LINK_PERMISSIONS, type LinkPermission } from "../../sdk/wire/permissions.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import { useUi } from "../frame/hooks.js";
import type { Ui } from "../frame/ui.js";
import { showDate, t } from "../i18n.js";
import { COPIED_MS, showAddress } from "../parts/address.js";
import { confirm } from "../parts/confirm.js";
import { showForm } from "../parts/form.js";
import type { Column } from "../parts/list.js";
import { graphemes, widthOf } from "../parts/measure.js";
import { showMenu } from "../parts/menu.js";
import { refusalText } from "../wording.js";
import { type Follow, levelChoice, ShareTable, type TabProps, useRowStatus } from "./tab.js";

const NAME_LENGTH = 60;

export function nameOf({ name }: SecretLink): string {
  const characters = [...graphemes(name)];
  return characters.length > NAME_LENGTH
    ? `${characters.slice(0, NAME_LENGTH).join("")}…`
    : name || t("share.link.unnamed");
}

export function expiryOf({ expires, expired }: SecretLink): string {
  return expired ? t("share.link.expired") : expires ? showDate(expires) : t("share.never");
}

function levelChoices(record: RepoRecord) {
  return LINK_PERMISSIONS.map((level) => ({
    ...levelChoice(level),
    disabled: refusalText(linkPermissionRefusal(record, level)),
  }));
}

/** Asks for a new link and makes it. Tells whether it did. */
export async function createLink(ui: Ui, { client, sharing: { record }, write }: TabProps): Promise<boolean> {
  const choices = levelChoices(record);
  const made = await showForm<{ name: string; expires: string; permission: LinkPermission }>(ui, {
    title: t("share.link.create"),
    action: t("share.link.create"),
    subject: record.id,
    failure: t("share.link.failed"),
    initial: { name: "", expires: "", permission: choices.find(({ disabled }) => !disabled)?.value ?? "preview" },
    fields: ({ permission }) => [
      { kind: "text", name: "name", label: t("share.name"), placeholder: t("frame.optional") },
      {
        kind: "short",
        name: "expires",
        label: t("share.link.expires"),
        placeholder: t("share.never"),
        help: t("share.link.expiresHelp"),
      },
      {
        kind: "choice",
        name: "permission",
        label: t("share.access"),
        choices,
        help: t(`share.allows.${permission}`),
      },
    ],
    validate: ({ expires }) => ({ expires: refusalText(expiryRefusal(expires)) }),
    submit: (values) => write((signal) => client.links.create(record, { ...values, signal })),
  });
  if (made) ui.flash(t("share.link.made"));
  return made !== undefined;
}

/** What can be done with one link. */
export function linkActions(
  ui: Ui,
  { client, sharing: { record }, write }: TabProps,
  link: SecretLink,
  follow: Follow,
) {
  const choices = levelChoices(record);
  const changeLevel = async () => {
    const permission = await showMenu(ui, { title: nameOf(link), choices, current: link.permission });
    if (!permission || permission === link.permission) return;
    await follow(link.id, () => write((signal) => client.links.update(record, link.id, { permission, signal })));
  };
  const remove = async () => {
    const text = [t("share.link.deleteText")];
    if (!(await confirm(ui, { title: nameOf(link), text, action: t("frame.delete"), danger: true }))) return;
    await write((signal) => client.links.delete(record, link.id, { signal }));
    ui.flash(t("share.link.deleted"));
  };

  return [
    { key: "v", label: t("share.link.show"), run: () => showAddress(ui, nameOf(link), link.url) },
    { key: "l", label: t("share.changeLevel"), run: changeLevel },
    { key: ["d", "delete"], label: t("frame.delete"), run: remove },
  ];
}

/** The record's secret links. An address is drawn only when it is asked for. */
export function LinksTab(tab: TabProps) {
  const ui = useUi();
  const [index, setIndex] = useState(-1);
  const { statuses, show, follow } = useRowStatus();
  const rows = tab.sharing.links.toSorted((a, b) => b.created.localeCompare(a.created));

  const create = async () => {
    if (await createLink(ui, tab)) setIndex(0);
  };
  const copy = (link: SecretLink) => {
    ui.terminal.copy(link.url);
    show(link.id, { text: t("frame.copied"), look: "success" }, COPIED_MS);
  };
  const columns: Column<SecretLink>[] = [
    { title: t("share.name"), cell: nameOf, width: "grow" },
    { title: t("share.link.created"), cell: ({ created }) => showDate(created) },
    { title: t("share.link.expires"), cell: expiryOf, look: ({ expired }) => (expired ? "warning" : undefined) },
    { title: t("share.access"), cell: ({ permission }) => t(`share.level.${permission}`) },
    {
      cell: ({ id }) => statuses.get(id)?.text ?? "",
      width: widthOf(t("frame.copied")),
      look: ({ id }) => statuses.get(id)?.look,
    },
  ];
  const actions = (link: SecretLink) => [
    { key: "y", label: t("frame.copy"), run: () => copy(link) },
    ...linkActions(ui, tab, link, follow),
  ];
  return (
    <ShareTable
      add={{ key: "a", label: t("share.link.create"), run: create }}
      rows={rows}
      columns={columns}
      empty={t("share.link.none")}
      nameOf={nameOf}
      actions={actions}
      note={(link) => t(link ? `share.allows.${link.permission}` : "share.link.about")}
      index={index}
      onIndex={setIndex}
    />
  );
}
