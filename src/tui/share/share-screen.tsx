import { Box } from "ink";
import { useState } from "react";
import { useKeys, useQuitGuard, useUi } from "../frame/hooks.js";
import type { OpenServer } from "../host.js";
import { t } from "../i18n.js";
import { Buttons } from "../parts/buttons.js";
import { confirm } from "../parts/confirm.js";
import { Page, Panel } from "../parts/page.js";
import { Tabs } from "../parts/tabs.js";
import { Banner, Line } from "../parts/text.js";
import { useLoad } from "../parts/use-load.js";
import { errorText, statusText } from "../wording.js";
import { GrantsTab } from "./grants-tab.js";
import { LinksTab } from "./links-tab.js";
import { SettingsTab, type SettingsValues } from "./settings-tab.js";
import type { TabProps } from "./tab.js";

interface ShareProps {
  connection: OpenServer;
  /** Its id, DOI or address. */
  record: string;
  onClose(): void;
}

type Tab = "people" | "groups" | "links" | "settings";

/** Who can open a record: people, groups, secret links, and the settings for access requests. */
export function ShareScreen({ connection: { client }, record, onClose }: ShareProps) {
  const ui = useUi();
  const [tab, setTab] = useState<Tab>("people");
  const [unsaved, setUnsaved] = useState<SettingsValues>();
  const read = (signal: AbortSignal) => client.access.sharing(record, { signal });
  const loaded = useLoad(read, [record]);
  const sharing = loaded.value;

  const mayLeave = async () =>
    !unsaved || confirm(ui, { title: t("share.settings.unsaved"), action: t("share.settings.discard"), danger: true });
  useQuitGuard(mayLeave);
  useKeys([
    { key: "r", label: t("frame.reload"), quiet: true, run: loaded.reload },
    { key: ["escape", "q"], label: t("frame.close"), run: async () => (await mayLeave()) && onClose() },
  ]);

  if (!sharing) {
    const buttons = [{ label: t("frame.retry"), run: loaded.reload }];
    return (
      <Page title={t("share.title", { title: record })}>
        <Panel>
          {loaded.loading ? (
            <Line look="muted">{t("frame.loading")}</Line>
          ) : (
            <Box flexDirection="column" rowGap={1}>
              <Banner tone="error">{errorText(loaded.error)}</Banner>
              <Buttons buttons={buttons} index={0} onIndex={() => {}} />
            </Box>
          )}
        </Panel>
      </Page>
    );
  }

  const write: TabProps["write"] = (work) =>
    ui.busy(t("frame.saving"), async (signal) => {
      const result = await work(signal);
      // The write is done even if this fails, as it does for a manager who has just given up that right.
      await read(signal).then(loaded.set, loaded.reload);
      return result;
    });
  const props = { client, sharing, write };
  const { id, metadata, status } = sharing.record;
  const tabs: { id: Tab; label: string; count?: number }[] = [
    { id: "people", label: t("share.person.tab"), count: sharing.people.length + (sharing.owner ? 1 : 0) },
    { id: "groups", label: t("share.group.tab"), count: sharing.groups.length },
    { id: "links", label: t("share.link.tab"), count: sharing.links.length },
    { id: "settings", label: t("share.settings.tab") + (unsaved ? " *" : "") },
  ];
  return (
    <Page
      title={t("share.title", { title: metadata.title || t("frame.untitled") })}
      aside={`${id} · ${statusText(status)}`}
    >
      <Tabs
        tabs={tabs.filter((one) => one.id !== "groups" || client.profile.groups)}
        value={tab}
        onChange={setTab}
        keys="both"
      />
      <Panel>
        {tab === "people" && <GrantsTab {...props} type="person" />}
        {tab === "groups" && <GrantsTab {...props} type="group" />}
        {tab === "links" && <LinksTab {...props} />}
        {tab === "settings" && <SettingsTab {...props} unsaved={unsaved} onUnsaved={setUnsaved} onCancel={onClose} />}
      </Panel>
    </Page>
  );
}
