import { Box } from "ink";
import { useEffect } from "react";
import { useKeys, useScreenSize, useUi } from "../frame/hooks.js";
import type { Ui } from "../frame/ui.js";
import type { Host } from "../host.js";
import { t } from "../i18n.js";
import { Page } from "./page.js";
import { Paragraph } from "./text.js";

export const COPIED_MS = 1500;

export function copyText(ui: Ui, text: string): void {
  ui.terminal.copy(text);
  ui.flash(t("frame.copied"), "success", COPIED_MS);
}

function Address({ title, url, close }: { title: string; url: string; close(): void }) {
  const ui = useUi();
  useEffect(() => {
    // The terminal selects text with the mouse only while this program does not take it.
    const before = ui.terminal.mouse;
    ui.terminal.mouse = false;
    return () => {
      ui.terminal.mouse = before;
    };
  }, [ui]);
  useKeys([
    { key: "y", label: t("frame.copy"), run: () => copyText(ui, url) },
    { key: ["escape", "enter", "q"], label: t("frame.back"), run: () => close() },
  ]);
  return (
    <Page title={title}>
      <Box flexDirection="column" width={useScreenSize().width} paddingTop={1} rowGap={1}>
        <Paragraph>{url}</Paragraph>
        <Paragraph look="muted">{t("frame.selectToCopy")}</Paragraph>
      </Box>
    </Page>
  );
}

/** Shows an address whole and with no border beside it, so that the mouse can select it. */
export async function showAddress(ui: Ui, title: string, url: string): Promise<void> {
  if (ui.plain) return ui.plain.say([title, url]);
  await ui.screen((close) => <Address title={title} url={url} close={close} />);
}

/** Opens an address in the browser, or shows it where there is none. */
export async function browse(ui: Ui, host: Host, url: string): Promise<void> {
  if (await host.browse(url)) ui.flash(t("frame.opened"));
  else await showAddress(ui, t("frame.noBrowser"), url);
}
