/** The terminal UI's entry. It loads neither React nor Ink: `launch` must prepare the environment for them first. */

export type { Ui } from "./frame/ui.js";
export type { Accounts, Connection, EditorTarget, Host } from "./host.js";
export { chooseLocale, isKnownLocale, serverLocale } from "./i18n.js";
export { type FirstScreen, launch } from "./launch.js";

export const screens = {
  home: async () => (await import("./home/index.js")).HomeScreen,
  share: async () => (await import("./share/index.js")).ShareScreen,
  editor: async () => (await import("./editor/index.js")).EditorScreen,
};
