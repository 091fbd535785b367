import { useMemo } from "react";
import { browse, copyText, Page, Panel, Paragraph, TextView, t, useKeys } from "../../parts/index.js";
import type { Desk } from "../desk.js";
import { recordPassages } from "./passages.js";

function Preview({ desk: { ui, host, editor }, url, close }: { desk: Desk; url?: string; close(): void }) {
  const passages = useMemo(() => recordPassages(editor), [editor]);
  useKeys([
    url !== undefined && { key: "o", label: t("home.browse"), run: () => browse(ui, host, url) },
    url !== undefined && { key: "c", label: t("home.copyAddress"), run: () => copyText(ui, url) },
    { key: ["escape", "enter", "q"], label: t("frame.back"), run: () => close() },
  ]);
  return (
    <Page title={t("editor:action.preview")}>
      <Panel focused>
        <TextView passages={passages} />
      </Panel>
      {url && <Paragraph rows={2}>{url}</Paragraph>}
    </Page>
  );
}

export async function showPreview(desk: Desk, url: string | undefined): Promise<void> {
  await desk.ui.screen((close) => <Preview desk={desk} url={url} close={close} />);
}
