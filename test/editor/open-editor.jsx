import { userFolders } from "../../src/sdk/folders.js";
import { profileFor } from "../../src/sdk/profile.js";
import { EditorScreen } from "../../src/tui/editor/editor-screen.js";
import { KEY, openScreen } from "../support/screen.jsx";
import { uniqueTitle } from "../support/servers.js";

export { KEY };
export const SAVE = KEY.ctrl("s");
/** Ticks the last box of the publish dialog, and presses its button. */
export const TICK_AND_PUBLISH = [KEY.enter, KEY.tab, KEY.enter];
/** A shortcut of the editor. They work in the list of sections, to which → and Esc lead from anywhere on the page. */
export const shortcut = (key) => [KEY.right, KEY.escape, key];
export const times = (count, key) => Array(count).fill(key);

/** Opens the editor on `target`, through `client` if there is one, and waits until it has loaded. */
export async function openEditor(client, target, options) {
  const visited = [];
  const props = {
    connection: client && { client, practice: false },
    profile: client?.profile ?? profileFor(undefined),
    stateDir: userFolders(process.env).state,
    host: { browse: async (url) => visited.push(url) > 0, lookUp: options?.lookUp },
  };
  const screen = await openScreen((close) => <EditorScreen {...props} target={target} onClose={close} />, options);
  await screen.see("┏");
  return Object.assign(screen, { visited });
}

/** A draft that could be published as it is. */
export function completeDraft(client, more) {
  const record = { title: uniqueTitle(), type: "dataset", creators: ["Carberry, Josiah"], publisher: "Observatory" };
  return client.drafts.create({ ...record, metadata_only: true, ...more });
}
