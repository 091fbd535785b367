import { accessInCommunity, communityName } from "../../../sdk/index.js";
import { confirm, t } from "../../parts/index.js";
import { type ServerContext, savedRecord } from "../context.js";
import { pickCommunity } from "../dialogs/communities.js";
import { accessOf, changedFields, edited } from "../model/work.js";
import { withAccess } from "./access.js";
import { applyServerAction, runAction, saveWork } from "./save.js";

/** Like a field, the choice reaches the server with the next save. Returns the community's id. */
export async function selectCommunity(context: ServerContext): Promise<string | undefined> {
  const { ui, editor } = context;
  const community = await pickCommunity(context);
  if (!community) return undefined;
  const work = withAccess(editor.work, accessInCommunity(accessOf(editor.work), community));
  if (changedFields(editor.work, work).length > 0) {
    const text = [t("editor:community.restricts", { community: communityName(community) })];
    if (!(await confirm(ui, { title: t("editor:section.community"), text, action: t("frame.choose") })))
      return undefined;
  }
  editor.dispatch({ type: "edited", work: edited(work, "community", community.id), community });
  return community.id;
}

/** After a decline or an expiry, even the same community needs a new request, so this one is made at once. */
export function changeCommunity(context: ServerContext): Promise<void> {
  return runAction(context, "editor:failed.save", async () => {
    const id = await selectCommunity(context);
    if (!id || !(await saveWork(context))) return;
    const { reviews } = context.server.client;
    await applyServerAction(
      context,
      t("frame.saving"),
      async (signal) => (await reviews.set(savedRecord(context), id, { signal })).record,
    );
  });
}
