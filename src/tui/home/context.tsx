import type { Ui } from "../frame/ui.js";
import type { EditorTarget, Host, OpenServer } from "../host.js";
import { t } from "../i18n.js";

/** What the parts of the home screen work with. */
export interface HomeContext {
  connection: OpenServer;
  host: Host;
  stateDir: string;
  changeServer(): unknown;
}

/** Resolves when the editor is left. Its code is loaded only now. */
export async function edit(ui: Ui, { connection, host, stateDir }: HomeContext, target: EditorTarget): Promise<void> {
  const { EditorScreen } = await ui.busy(t("frame.loading"), () => import("../editor/editor-screen.js"));
  const props = { connection, profile: connection.client.profile, host, stateDir, target };
  await ui.screen((close) => <EditorScreen {...props} onClose={() => close()} />);
}

export function serverButton({ changeServer }: HomeContext) {
  return { key: "S", label: t("home.server"), run: changeServer };
}
