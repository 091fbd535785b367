import { useMemo } from "react";
import { useKeys } from "../../frame/hooks.js";
import { t } from "../../i18n.js";
import { browse, copyText } from "../../parts/address.js";
import { Page, Panel } from "../../parts/page.js";
import { Paragraph } from "../../parts/text.js";
import { TextView } from "../../parts/text-view.js";
import type { EditorContext } from "../context.js";
import { previewText, shownIn } from "./preview-text.js";

function Preview({
  context: { ui, host, editor },
  url,
  close,
}: {
  context: EditorContext;
  url?: string;
  close(): void;
}) {
  const blocks = useMemo(() => previewText(shownIn(editor)), [editor]);
  useKeys([
    url !== undefined && { key: "o", label: t("home.browse"), run: () => browse(ui, host, url) },
    url !== undefined && { key: "y", label: t("home.copyAddress"), run: () => copyText(ui, url) },
    { key: ["escape", "enter", "q"], label: t("frame.back"), run: () => close() },
  ]);
  return (
    <Page title={t("editor:action.preview")}>
      <Panel focused>
        <TextView blocks={blocks} />
      </Panel>
      {url && <Paragraph rows={2}>{url}</Paragraph>}
    </Page>
  );
}

export async function showPreview(context: EditorContext, url: string | undefined): Promise<void> {
  if (context.ui.plain) return context.ui.plain.say([...previewText(shownIn(context.editor)), url ?? ""]);
  await context.ui.screen((close) => <Preview context={context} url={url} close={close} />);
}
