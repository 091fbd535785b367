import { accessInCommunity, communityName } from "../../../sdk/index.js";
import { confirm, t } from "../../parts/index.js";
import { type ServerDesk, savedRecord } from "../desk.js";
import { pickCommunity } from "../dialogs/communities.js";
import { accessOf, changedUnits, edited } from "../model/work.js";
import { withAccess } from "./access.js";
import { adopt, attempt, store } from "./save.js";

/** Like a field, the choice reaches the server with the next save. Returns the community's id. */
export async function selectCommunity(desk: ServerDesk): Promise<string | undefined> {
  const { ui, editor } = desk;
  const community = await pickCommunity(desk);
  if (!community) return undefined;
  const work = withAccess(editor.work, accessInCommunity(accessOf(editor.work), community));
  if (changedUnits(editor.work, work).length > 0) {
    const text = [t("editor:community.restricts", { community: communityName(community) })];
    if (!(await confirm(ui, { title: t("editor:section.community"), text, action: t("frame.choose") })))
      return undefined;
  }
  editor.dispatch({ type: "edited", work: edited(work, "community", community.id), community });
  return community.id;
}

/** After a decline or an expiry, even the same community needs a new request, so this one is made at once. */
export function changeCommunity(desk: ServerDesk): Promise<void> {
  return attempt(desk, "editor:failed.save", async () => {
    const id = await selectCommunity(desk);
    if (!id || !(await store(desk))) return;
    const { reviews } = desk.server.client;
    await adopt(
      desk,
      t("frame.saving"),
      async (signal) => (await reviews.set(savedRecord(desk), id, { signal })).record,
    );
  });
}
