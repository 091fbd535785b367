import type { RepoRequest } from "../../sdk/index.js";
import { type Column, showAgo, showDate, t, useUi } from "../parts/index.js";
import type { HomeContext } from "./context.js";
import { RequestScreen } from "./request-screen.js";
import { kindOf, partiesOf, REQUEST_LOOKS, stateOf } from "./request-text.js";
import { labelledValues, SearchList } from "./search-list.js";

const OPEN = { open: true, closed: false, all: undefined };

/** The requests that the user made or may decide. */
export function InboxTab({ home, onChanged }: { home: HomeContext; onChanged(): void }) {
  const ui = useUi();
  const titleOf = ({ title }: RepoRequest) => title || t("frame.untitled");
  const columns: Column<RepoRequest>[] = [
    { title: t("home.title"), cell: titleOf, width: "grow" },
    { title: t("request.kind"), cell: kindOf },
    { title: t("home.status"), cell: stateOf, look: ({ status }) => REQUEST_LOOKS[status] },
    { title: t("home.changed"), cell: ({ updated }) => (updated ? showAgo(updated) : ""), look: () => "muted" },
  ];
  const open = (request: RepoRequest) =>
    ui.screen((close) => <RequestScreen home={home} request={request} onClose={close} />);
  return (
    <SearchList<RepoRequest, keyof typeof OPEN>
      search={({ filter, ...query }) => home.connection.client.requests.listPage({ ...query, open: OPEN[filter] })}
      filters={[
        { value: "open", label: t("request.open") },
        { value: "closed", label: t("request.closed") },
        { value: "all", label: t("home.all") },
      ]}
      columns={columns}
      details={(request) => [
        { text: titleOf(request), look: "strong" },
        ...labelledValues(
          [t("request.from"), partiesOf(request).from],
          [t("request.to"), partiesOf(request).to],
          [t("request.made"), request.created && showDate(request.created)],
        ),
      ]}
      empty={t("request.none")}
      buttons={() => ({ before: [], after: [{ key: "S", label: t("home.server"), run: home.changeServer }] })}
      actions={(request, refresh) => [
        { key: "enter", label: t("request.read"), run: () => open(request).then(refresh) },
      ]}
      onChanged={onChanged}
    />
  );
}
