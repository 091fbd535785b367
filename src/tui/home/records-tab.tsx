import { STATUS_FILTERS } from "../../sdk/endpoints/records.js";
import { htmlToText } from "../../sdk/metadata/values/html.js";
import { partyName } from "../../sdk/metadata/values/names.js";
import { communityName } from "../../sdk/rules/community.js";
import { communityOf, doiOf, recordUrl } from "../../sdk/rules/record-details.js";
import { shareRefusal } from "../../sdk/rules/sharing.js";
import type { RepoRecord } from "../../sdk/wire/record.js";
import { useUi } from "../frame/hooks.js";
import type { Binding } from "../frame/router.js";
import { showAgo, showSize, t } from "../i18n.js";
import { browse, copyText } from "../parts/address.js";
import type { Column } from "../parts/list.js";
import { showActions } from "../parts/menu.js";
import type { Look } from "../parts/text.js";
import type { TextBlock } from "../parts/text-view.js";
import { ShareScreen } from "../share/share-screen.js";
import { firstFew, refusalText, statusText } from "../wording.js";
import { edit, type HomeContext, serverButton } from "./context.js";
import { labelledValues, SearchList } from "./search-list.js";

const LOOKS: Record<string, Look> = { published: "success", in_review: "info", declined: "error", expired: "warning" };

const titleOf = ({ metadata }: RepoRecord) => metadata.title || t("frame.untitled");
const stageOf = (record: RepoRecord) => (record.is_published && record.is_draft ? "correction" : record.status);

function details(record: RepoRecord): TextBlock[] {
  const { metadata, files } = record;
  const community = communityOf(record);
  const creators = firstFew(metadata.creators ?? [], ({ person_or_org }) => partyName(person_or_org ?? {}));
  const count = files.count ?? 0;
  return [
    { text: titleOf(record), look: "strong" },
    { text: creators.join("; "), look: "muted" },
    ...labelledValues(
      ["DOI", doiOf(record)],
      [t("home.version"), metadata.version],
      [t("home.community"), community?.slug && communityName(community)],
      [t("home.files"), count > 0 ? t("home.fileCount", { count, size: showSize(files.total_bytes ?? 0) }) : undefined],
    ),
    "",
    htmlToText(metadata.description ?? "").slice(0, 2000),
  ];
}

/** How a list of records is drawn, and what can be done with a row. */
export function useRecordList(home: HomeContext) {
  const ui = useUi();
  const { connection } = home;
  const actions = (record: RepoRecord, refresh: () => void): Binding[] => {
    // Whether anyone but a manager may edit shows only once the record is opened.
    const openLabel = t(shareRefusal(record) ? "request.record" : "home.edit");
    const share = () =>
      ui.screen((close) => <ShareScreen connection={connection} record={record.id} onClose={close} />);
    const all = [
      { key: "e", label: openLabel, run: () => edit(ui, home, { record: record.id }).then(refresh) },
      { key: "s", label: t("home.share"), disabled: refusalText(shareRefusal(record)), run: share },
      { key: "o", label: t("home.browse"), quiet: true, run: () => browse(ui, home.host, recordUrl(record)) },
      { key: "y", label: t("home.copyAddress"), quiet: true, run: () => copyText(ui, recordUrl(record)) },
    ];
    return [{ key: "enter", label: t("frame.actions"), run: () => showActions(ui, titleOf(record), all) }, ...all];
  };
  const columns: Column<RepoRecord>[] = [
    { title: t("home.title"), cell: titleOf, width: "grow" },
    {
      title: t("home.status"),
      cell: (record) => statusText(stageOf(record)),
      look: (record) => LOOKS[stageOf(record)],
    },
    { title: t("home.changed"), cell: ({ updated }) => showAgo(updated), look: () => "muted" },
    { title: "ID", cell: ({ id }) => id, look: () => "muted" },
  ];
  return { columns, details, actions };
}

/** The user's own drafts and records, or those that others have shared with them. */
export function RecordsTab({ home, shared, onChanged }: { home: HomeContext; shared: boolean; onChanged(): void }) {
  const ui = useUi();
  const { connection } = home;
  return (
    <SearchList<RepoRecord, "all" | (typeof STATUS_FILTERS)[number]>
      search={({ filter, ...query }) =>
        connection.client.records.minePage({ ...query, shared, status: filter === "all" ? undefined : filter })
      }
      filters={[
        { value: "all", label: t("home.all") },
        ...STATUS_FILTERS.map((value) => ({ value, label: statusText(value) })),
      ]}
      {...useRecordList(home)}
      empty={t(shared ? "home.noneShared" : "home.noRecords")}
      buttons={(refresh) => ({
        before: [{ key: "n", label: t("home.new"), run: () => edit(ui, home, { new: true }).then(refresh) }],
        after: [serverButton(home)],
      })}
      onChanged={onChanged}
    />
  );
}
