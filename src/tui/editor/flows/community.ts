import type { RepoClient } from "../../../sdk/client.js";
import { requestUrl } from "../../../sdk/endpoints/requests.js";
import { accessInCommunity } from "../../../sdk/rules/access.js";
import { communityName } from "../../../sdk/rules/community.js";
import { t } from "../../i18n.js";
import { confirm } from "../../parts/confirm.js";
import { showForm } from "../../parts/form.js";
import { type ServerContext, savedRecord } from "../context.js";
import { pickCommunity } from "../dialogs/communities.js";
import { showOutcome } from "../dialogs/outcome.js";
import { accessOf, changedFields, edited } from "../model/work.js";
import { withAccess } from "./access.js";
import { applyServerAction, flash, reload, runAction, saveWork } from "./save.js";

type Inclusion = Awaited<ReturnType<RepoClient["communities"]["add"]>>;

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

/** Asks a community to include a published record. Its curators decide. */
export function addToCommunity(context: ServerContext): Promise<void> {
  const { ui, server } = context;
  return runAction(context, "editor:failed.submit", async () => {
    const record = savedRecord(context);
    const community = await pickCommunity(context);
    if (!community) return;
    const title = t("editor:action.addToCommunity");
    const names = { community: communityName(community) };
    let inclusion: Inclusion | undefined;
    await showForm(ui, {
      title,
      action: t("editor:release.submit"),
      irreversible: true,
      intro: [t("editor:community.inclusion", names)],
      initial: { curators: false, message: "" },
      fields: () => [
        { kind: "check", name: "curators", required: true, label: t("editor:release.curators", names) },
        { kind: "long", name: "message", label: t("editor:release.message"), placeholder: t("frame.optional") },
      ],
      async submit({ message }) {
        inclusion = await ui.busy(t("editor:busy.submitting"), (signal) =>
          server.client.communities.add(record, community.id, { message: message.trim(), signal }),
        );
      },
    });
    if (!inclusion) return;
    const { included, request } = inclusion;
    await reload(context);
    const text = t(included ? "editor:community.included" : "editor:community.asked", names);
    flash(context, "success", text);
    if (request && !included) await showOutcome(context, { title, text, url: requestUrl(request) });
  });
}
