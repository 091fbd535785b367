import { useKeys } from "../frame/hooks.js";
import type { Ui } from "../frame/ui.js";
import { t } from "../i18n.js";
import { Page, Panel } from "./page.js";
import { type TextBlock, TextView } from "./text-view.js";

function TextScreen({ title, blocks, close }: { title: string; blocks: readonly TextBlock[]; close(): void }) {
  useKeys([{ key: ["escape", "enter", "q"], label: t("frame.back"), run: () => close() }]);
  return (
    <Page title={title}>
      <Panel focused>
        <TextView blocks={blocks} />
      </Panel>
    </Page>
  );
}

/** Shows a text of any length, to be read. */
export async function showText(ui: Ui, title: string, blocks: readonly TextBlock[]): Promise<void> {
  if (ui.plain) return ui.plain.say([title, ...blocks]);
  await ui.screen((close) => <TextScreen title={title} blocks={blocks} close={close} />);
}
