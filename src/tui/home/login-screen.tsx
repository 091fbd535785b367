import { Box } from "ink";
import { useEffect } from "react";
import { serverUrl } from "../../sdk/http/address.js";
import { useKeys, useLatest, useUi } from "../frame/hooks.js";
import type { Accounts, OpenServer } from "../host.js";
import { t } from "../i18n.js";
import { showForm } from "../parts/form.js";
import { type Choice, Menu } from "../parts/menu.js";
import { Page, Panel, useRoom } from "../parts/page.js";
import { Banner, Paragraph } from "../parts/text.js";
import { useLoad } from "../parts/use-load.js";
import { errorText } from "../wording.js";

interface LoginProps {
  accounts: Accounts;
  /** Goes straight to the token of this server. */
  url?: string;
  onClose(connection?: OpenServer): void;
}

/** The address in full, or why it is none. */
function readAddress(typed: string): { url?: string; error?: string } {
  try {
    return typed.trim() ? { url: serverUrl(typed) } : {};
  } catch (error) {
    return { error: errorText(error) };
  }
}

/** Chooses a server, asks for its token if none is stored, or opens the practice repository. */
export function LoginScreen({ accounts, url, onClose }: LoginProps) {
  const ui = useUi();
  const room = useRoom();
  const servers = useLoad(accounts.servers, []);
  useKeys([{ key: ["escape", "q"], label: t("frame.close"), run: () => onClose() }]);

  const logIn = async (known?: string) => {
    let connection: OpenServer | undefined;
    const where = (typed: string) => {
      const address = readAddress(typed).url;
      return address && t("login.tokenHelp", { page: accounts.tokenPage(address) });
    };
    await showForm(ui, {
      title: known ? t("login.at", { server: new URL(known).host }) : t("login.logIn"),
      action: t("login.logIn"),
      intro: [t("login.stored")],
      initial: { address: known ?? "", token: "" },
      fields: ({ address }) => [
        !known && { kind: "text", name: "address", label: t("login.address"), placeholder: "https://", required: true },
        { kind: "secret", name: "token", label: t("login.token"), help: where(address), required: true },
      ],
      validate: ({ address }) => ({ address: readAddress(address).error }),
      submit: async ({ address, token }) => {
        connection = await ui.busy(t("login.checking"), (signal) => accounts.login(address, token, signal));
      },
    });
    if (connection) onClose(connection);
  };
  const start = useLatest(() => url && ui.perform({ run: () => logIn(url) }));
  useEffect(() => void start.current(), [start]);

  const enter = async (connect: () => Promise<OpenServer>) => onClose(await ui.busy(t("frame.loading"), connect));
  const choices: Choice<() => unknown>[] = [
    ...(servers.value ?? []).map(({ name, url: address, loggedIn }) => ({
      label: t(loggedIn ? "login.use" : "login.at", { server: new URL(address).host }),
      detail: t("login.profile", { name }),
      value: () => (loggedIn ? enter(() => accounts.use(name)) : logIn(address)),
    })),
    { label: t("login.other"), detail: t("login.otherHelp"), value: () => logIn() },
    { label: t("login.practice"), detail: t("login.practiceHelp"), value: () => enter(accounts.practice) },
  ];
  const width = Math.min(room.width, 76);
  return (
    <Page title="repo">
      <Panel title={t("login.title")}>
        <Box flexDirection="column" width={width} rowGap={1} paddingTop={1}>
          <Paragraph rows={3}>{t("login.welcome")}</Paragraph>
          {servers.error !== undefined && <Banner tone="error">{errorText(servers.error)}</Banner>}
          {!servers.loading && (
            <Menu choices={choices} onChoose={(run) => ui.perform({ run })} width={width} height={room.height - 5} />
          )}
        </Box>
      </Panel>
    </Page>
  );
}
