import { useState } from "react";
import { useKeys, useUi } from "../frame/hooks.js";
import type { Accounts, Host, OpenServer } from "../host.js";
import { t } from "../i18n.js";
import { Page } from "../parts/page.js";
import { Tabs } from "../parts/tabs.js";
import { useLoad, useRefresh } from "../parts/use-load.js";
import { CommunitiesTab } from "./communities-tab.js";
import type { HomeContext } from "./context.js";
import { InboxTab } from "./inbox-tab.js";
import { LoginScreen } from "./login-screen.js";
import { RecordsTab } from "./records-tab.js";

interface HomeProps {
  /** Missing until there is a server and a token for it. */
  connection?: OpenServer;
  /** A server that was named, but has no token yet. */
  url?: string;
  accounts: Accounts;
  host: Host;
  stateDir: string;
  onClose(): void;
}

/** The way in: a login if need be, then the user's records and requests. */
export function HomeScreen({ accounts, url, onClose, ...props }: HomeProps) {
  const ui = useUi();
  const [{ connection, connectionCount }, setState] = useState({ connection: props.connection, connectionCount: 0 });
  const enter = (next?: OpenServer) => next && setState({ connection: next, connectionCount: connectionCount + 1 });
  if (!connection)
    return <LoginScreen accounts={accounts} url={url} onClose={(next) => (next ? enter(next) : onClose())} />;
  const changeServer = async () =>
    enter(await ui.screen<OpenServer>((close) => <LoginScreen accounts={accounts} onClose={close} />));
  return <HomeTabs key={connectionCount} home={{ ...props, connection, changeServer }} onClose={onClose} />;
}

function HomeTabs({ home, onClose }: { home: HomeContext; onClose(): void }) {
  const { client, practice } = home.connection;
  const [tab, setTab] = useState<"mine" | "shared" | "communities" | "inbox">("mine");
  const me = useLoad((signal) => client.me({ signal }), []);
  const waiting = useLoad((signal) => client.requests.listPage({ open: true, size: 1, signal }), []);
  const recount = useRefresh(waiting.reload);
  useKeys([{ key: ["q", "escape"], label: t("frame.quit"), run: onClose }]);
  const server = [me.value?.email, new URL(client.url).host].filter(Boolean).join(" · ");
  const tabs = [
    { id: "mine", label: t("home.mine") },
    { id: "shared", label: t("home.shared") },
    { id: "communities", label: t("communities.tab") },
    { id: "inbox", label: t("home.inbox"), count: waiting.value?.total },
  ] as const;
  return (
    <Page title={practice ? t("home.practice") : "repo"} aside={practice ? undefined : server}>
      <Tabs tabs={tabs} value={tab} onChange={setTab} keys="both" />
      {(tab === "mine" || tab === "shared") && (
        <RecordsTab key={tab} home={home} shared={tab === "shared"} onChanged={recount} />
      )}
      {tab === "communities" && <CommunitiesTab home={home} />}
      {tab === "inbox" && <InboxTab home={home} onChanged={recount} />}
    </Page>
  );
}
