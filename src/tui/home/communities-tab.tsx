import { useState } from "react";
import type { RepoClient } from "../../sdk/client.js";
import { communityName } from "../../sdk/rules/community.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import type { Community } from "../../sdk/wire/schemas.js";
import { useKeys, useUi } from "../frame/hooks.js";
import { t, textByCode } from "../i18n.js";
import { browse } from "../parts/address.js";
import { Page } from "../parts/page.js";
import { Tabs } from "../parts/tabs.js";
import { type HomeContext, serverButton } from "./context.js";
import { useRecordList } from "./records-tab.js";
import { labelledValues, SearchList } from "./search-list.js";

type Member = Awaited<ReturnType<RepoClient["communities"]["members"]["listPage"]>>["hits"][number];

const roleText = (role: string | null | undefined) =>
  role ? (textByCode(`editor:community.role.${role}`) ?? role) : "";
const noFilter = () => [{ value: "all", label: t("home.all") }] as const;

interface CommunityProps {
  home: HomeContext;
  community: Community;
}

function CommunityRecords({ home, community }: CommunityProps) {
  return (
    <SearchList<RepoRecord, string>
      {...useRecordList(home)}
      search={({ text, page, size, signal }) =>
        home.connection.client.records.searchPage({ community: community.id, text, page, size, signal })
      }
      filters={noFilter()}
      empty={t("communities.noRecords")}
    />
  );
}

function CommunityMembers({ home, community }: CommunityProps) {
  const nameOf = ({ name, you }: Member) => (you ? `${name} [${t("frame.you")}]` : name);
  return (
    <SearchList<Member, string>
      search={({ text, page, size, signal }) =>
        home.connection.client.communities.members.listPage(community, { text, page, size, signal })
      }
      filters={noFilter()}
      columns={[
        { title: t("share.name"), cell: nameOf },
        { cell: ({ description }) => description ?? "", width: "grow", look: () => "muted" },
        { title: t("editor:field.role"), cell: ({ role }) => roleText(role) },
      ]}
      details={(member) => [
        { text: nameOf(member), look: "strong" },
        member.description ?? "",
        ...labelledValues([t("editor:field.role"), roleText(member.role)]),
      ]}
      actions={() => []}
      empty={t("communities.noMembers")}
    />
  );
}

function CommunityScreen({ onClose, ...props }: CommunityProps & { onClose(): void }) {
  const [tab, setTab] = useState<"records" | "members">("records");
  useKeys([{ key: ["escape", "q"], label: t("frame.back"), run: () => onClose() }]);
  const tabs = [
    { id: "records", label: t("communities.records") },
    { id: "members", label: t("communities.members") },
  ] as const;
  return (
    <Page title={communityName(props.community)} aside={roleText(props.community.role)}>
      <Tabs tabs={tabs} value={tab} onChange={setTab} keys="both" />
      {tab === "records" ? <CommunityRecords {...props} /> : <CommunityMembers {...props} />}
    </Page>
  );
}

/** The user's communities, or all of them. Each opens on its records and its members. */
export function CommunitiesTab({ home }: { home: HomeContext }) {
  const ui = useUi();
  const { client } = home.connection;
  const open = (community: Community) =>
    ui.screen((close) => <CommunityScreen home={home} community={community} onClose={close} />);
  const pageOf = ({ slug, id }: Community) => `${client.url}/communities/${encodeURIComponent(slug ?? id)}`;
  return (
    <SearchList<Community, "mine" | "all">
      search={({ filter, ...query }) =>
        client.communities.searchPage({ ...query, mine: filter === "mine", roles: true })
      }
      filters={[{ value: "mine", label: t("editor:community.mine") }, ...noFilter()]}
      columns={[
        { title: t("share.name"), cell: communityName },
        { cell: ({ slug = "" }) => slug, width: "grow", look: () => "muted" },
        { title: t("editor:field.role"), cell: ({ role }) => roleText(role) },
      ]}
      details={(community) => [
        { text: communityName(community), look: "strong" },
        "",
        community.metadata.description ?? "",
      ]}
      empty={t("communities.none")}
      buttons={() => ({ before: [], after: [serverButton(home)] })}
      actions={(community) => [
        { key: "enter", label: t("editor:browser.open"), run: () => open(community) },
        { key: "o", label: t("home.browse"), quiet: true, run: () => browse(ui, home.host, pageOf(community)) },
      ]}
    />
  );
}
