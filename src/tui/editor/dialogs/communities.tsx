import { useState } from "react";
import { accessInCommunity, accessRefusal } from "../../../sdk/rules/access.js";
import { communityName, communityRefusal, communityWarning } from "../../../sdk/rules/community.js";
import type { Community } from "../../../sdk/wire/schemas.js";
import { useKeys, useScreenSize } from "../../frame/hooks.js";
import { t, textByCode } from "../../i18n.js";
import { List } from "../../parts/list.js";
import { clamp } from "../../parts/measure.js";
import { Dialog } from "../../parts/page.js";
import { Tabs } from "../../parts/tabs.js";
import { Banner, Line, Paragraph } from "../../parts/text.js";
import { SearchBox, TYPING_PAUSE_MS } from "../../parts/typeahead.js";
import { useLoad, useWhenLoaded } from "../../parts/use-load.js";
import { errorText, refusalText } from "../../wording.js";
import type { ServerContext } from "../context.js";
import type { Editor } from "../model/editor.js";
import { accessOf } from "../model/work.js";

/** The rows of the dialog that are not the list. */
const CHROME_ROWS = 9;
const PAGE_SIZE = { least: 5, most: 25 };

export function communityBadges(community: Pick<Community, "theme" | "access" | "role">): string[] {
  const { theme, access, role } = community;
  return [
    theme?.enabled ? `✓ ${t("editor:community.verified")}` : "",
    access?.visibility === "restricted" ? t("editor:access.restricted") : "",
    role ? (textByCode(`editor:community.role.${role}`) ?? role) : "",
  ].filter(Boolean);
}

function refusalFor(editor: Editor, community: Community) {
  const { record } = editor.state;
  // A draft is restricted to suit the community. A published record stays as it is.
  if (record?.is_published) return communityRefusal(community, { access: record.access });
  const access = accessInCommunity(accessOf(editor.work), community);
  const situation = { profile: editor.profile, record, community };
  return communityRefusal(community, { access }) ?? accessRefusal({ ...access, embargo: undefined }, situation);
}

function Picker({
  context: { ui, editor, server },
  close,
}: {
  context: ServerContext;
  close(community?: Community): void;
}) {
  const [query, setQuery] = useState({ tab: "all" as "all" | "mine", text: "", page: 1 });
  const [index, setIndex] = useState(0);
  const { tab, text, page } = query;
  const { height } = useScreenSize();
  // The pages must not shift when the window is resized.
  const [size] = useState(clamp(height - CHROME_ROWS, PAGE_SIZE.least, PAGE_SIZE.most));
  const gap = height >= size + CHROME_ROWS && <Line />;
  const found = useLoad(
    (signal) => server.client.communities.searchPage({ text, mine: tab === "mine", roles: true, page, size, signal }),
    [query],
    text ? TYPING_PAUSE_MS : 0,
  );
  const ask = (change: Partial<typeof query>, at = 0) => {
    setQuery({ ...query, page: 1, ...change });
    setIndex(at);
  };
  const hits = found.value?.hits ?? [];
  const current = hits[Math.min(index, hits.length - 1)];
  const refusalOf = (community: Community) => refusalFor(editor, community);
  const choose = useWhenLoaded(
    found.loading,
    () => current && ui.perform({ disabled: refusalText(refusalOf(current)), run: () => close(current) }),
  );
  const [hasNext, hasPrevious] = [!found.loading && Boolean(found.value?.hasNext), !found.loading && page > 1];
  useKeys([
    { key: "enter", label: t("frame.choose"), run: choose },
    hasNext && {
      key: ["pagedown", "down", "wheeldown"],
      label: t("home.nextPage"),
      run: () => ask({ page: page + 1 }),
    },
    hasPrevious && {
      key: ["pageup", "up", "wheelup"],
      label: t("home.previousPage"),
      run: () => ask({ page: page - 1 }, size - 1),
    },
  ]);
  const why = current && refusalText(refusalOf(current) ?? communityWarning(current));
  const from = ((found.value?.page ?? 1) - 1) * size;
  const look = (community: Community) => (refusalOf(community) ? "muted" : undefined);
  return (
    <Dialog
      title={t("editor:action.selectCommunity")}
      aside={
        hits.length > 0 ? t("home.range", { from: from + 1, to: from + hits.length, total: found.value?.total }) : ""
      }
      onClose={close}
      height={size + CHROME_ROWS}
    >
      <Tabs
        keys="tab"
        tabs={[
          { id: "all", label: t("home.all") },
          { id: "mine", label: t("editor:community.mine") },
        ]}
        value={tab}
        onChange={(id) => ask({ tab: id })}
      />
      <SearchBox value={text} onChange={(typed) => ask({ text: typed })} loading={found.loading} />
      {gap}
      <List
        items={hits}
        columns={[
          {
            cell: (community) => (refusalOf(community) ? `(${communityName(community)})` : communityName(community)),
            look,
          },
          { cell: ({ slug = "" }) => slug, width: "grow", look: () => "muted" },
          { cell: (community) => communityBadges(community).join(" · "), look: () => "info" },
        ]}
        index={index}
        onIndex={setIndex}
        paged
        empty={found.loading || found.error ? "" : t("frame.noMatch")}
      />
      {gap}
      {found.error || why ? (
        <Banner tone={found.error ? "error" : "warning"} rows={3}>
          {found.error ? errorText(found.error) : (why ?? "")}
        </Banner>
      ) : (
        <Paragraph look="muted" rows={3}>
          {current?.metadata.description ?? ""}
        </Paragraph>
      )}
    </Dialog>
  );
}

export function pickCommunity(context: ServerContext): Promise<Community | undefined> {
  const { ui, editor, server } = context;
  const search = async (text: string, signal: AbortSignal) => {
    const { hits } = await server.client.communities.searchPage({ text, roles: true, size: PAGE_SIZE.most, signal });
    return hits.map((value) => ({
      value,
      label: communityName(value),
      detail: value.slug,
      disabled: refusalText(refusalFor(editor, value)),
    }));
  };
  if (ui.plain) return ui.plain.search({ title: t("editor:action.selectCommunity"), search });
  return ui.dialog<Community>((close) => <Picker context={context} close={close} />);
}
