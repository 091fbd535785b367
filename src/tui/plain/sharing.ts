// The share screen as questions.
import type { RepoClient } from "../../sdk/client.js";
import type { Grantee } from "../../sdk/endpoints/grants.js";
import type { Binding } from "../frame/router.js";
import type { Ui } from "../frame/ui.js";
import { t } from "../i18n.js";
import { showForm } from "../parts/form.js";
import { actionChoices, showActions, showMenu } from "../parts/menu.js";
import { showSearch } from "../parts/typeahead.js";
import { findGrantees, granteeChoice, grantForm } from "../share/add-dialog.js";
import { grantActions, holdersOf } from "../share/grants-tab.js";
import { createLink, expiryOf, linkActions, nameOf } from "../share/links-tab.js";
import { settingsForm } from "../share/settings-tab.js";
import type { Follow, TabProps } from "../share/tab.js";

/** The list that is read out next shows the change. */
const follow: Follow = (_, change) => change();

async function addGrantee(ui: Ui, tab: TabProps, type: Grantee["type"]): Promise<void> {
  const title = t(`share.${type}.add`);
  const holders = holdersOf(tab.sharing, type);
  const search = async (text: string, signal: AbortSignal) =>
    (await findGrantees(tab.client, type, text, signal)).map((one) => granteeChoice(one, holders));
  const chosen = await showSearch(ui, { title, search });
  const added =
    chosen && (await showForm(ui, { title, action: t("share.add"), ...grantForm({ ...tab, type }, [chosen]) }));
  if (added) ui.flash(t(`share.${type}.added`, { count: 1 }));
}

function grantEntries(ui: Ui, tab: TabProps, type: Grantee["type"]): Binding[] {
  const holders = holdersOf(tab.sharing, type).map((holder) => ({
    label: `${holder.name} · ${t(holder.permission ? `share.level.${holder.permission}` : "share.owner")}`,
    run: () => showActions(ui, holder.name, grantActions(ui, tab, holder, follow)),
  }));
  return [...holders, { label: t(`share.${type}.add`), run: () => addGrantee(ui, tab, type) }];
}

function entriesOf(ui: Ui, tab: TabProps): Binding[] {
  const links = tab.sharing.links.map((link) => ({
    label: [nameOf(link), t(`share.level.${link.permission}`), `${t("share.link.expires")} ${expiryOf(link)}`].join(
      " · ",
    ),
    run: () => showActions(ui, nameOf(link), linkActions(ui, tab, link, follow)),
  }));
  const settings = t("share.settings.tab");
  return [
    ...grantEntries(ui, tab, "person"),
    ...(tab.client.profile.groups ? grantEntries(ui, tab, "group") : []),
    ...links,
    { label: t("share.link.create"), run: () => createLink(ui, tab) },
    {
      label: settings,
      run: () => showForm(ui, { title: settings, action: t("frame.save"), ...settingsForm(ui, tab) }),
    },
  ];
}

export async function askAboutSharing(ui: Ui, client: RepoClient, record: string): Promise<void> {
  const write: TabProps["write"] = (work) => ui.busy(t("frame.saving"), work);
  for (;;) {
    const sharing = await ui.busy(t("frame.loading"), (signal) => client.access.sharing(record, { signal }));
    const title = t("share.title", { title: sharing.record.metadata.title || t("frame.untitled") });
    const chosen = await showMenu(ui, { title, choices: actionChoices(entriesOf(ui, { client, sharing, write })) });
    if (!chosen) return;
    await ui.plain?.attempt(chosen.run);
  }
}
