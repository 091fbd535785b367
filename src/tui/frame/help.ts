import { t } from "../i18n.js";
import { showActions } from "../parts/menu.js";
import { keysOf } from "./router.js";
import type { Ui } from "./ui.js";

const helping = new WeakSet<Ui>();

/** Lists all that can be done now, with its keys. It is a menu too. */
export async function showHelp(ui: Ui): Promise<void> {
  if (helping.has(ui)) return;
  helping.add(ui);
  const bindings = ui.router.offered(ui.topLayer).filter((binding) => !keysOf(binding).includes("f1"));
  await showActions(ui, t("frame.help"), bindings, t("frame.helpNote")).finally(() => helping.delete(ui));
}
