import { t } from "../i18n.js";
import { actionChoices, showMenu } from "../parts/menu.js";
import { keysOf } from "./router.js";
import type { Ui } from "./ui.js";

const helping = new WeakSet<Ui>();

/** Lists all that can be done now, with its keys. It is a menu too. */
export async function showHelp(ui: Ui): Promise<void> {
  if (helping.has(ui)) return;
  helping.add(ui);
  const choices = actionChoices(ui.router.offered(ui.topLayer).filter((binding) => !keysOf(binding).includes("f1")));
  const chosen = await showMenu(ui, { title: t("frame.help"), choices, note: t("frame.helpNote") });
  helping.delete(ui);
  await chosen?.run();
}
