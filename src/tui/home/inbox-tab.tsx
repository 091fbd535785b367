import { useState } from "react";
import type { RepoRequest } from "../../sdk/wire/schemas.js";
import { useUi } from "../frame/hooks.js";
import { showAgo, showDate, showNumber, t } from "../i18n.js";
import type { Column } from "../parts/list.js";
import { useLoad } from "../parts/use-load.js";
import { RequestScreen } from "../review/request-screen.js";
import { kindOf, partiesOf, REQUEST_LOOKS, stateOf } from "../review/request-text.js";
import { edit, type HomeContext, serverButton } from "./context.js";
import { labelledValues, SearchList } from "./search-list.js";

const OPEN = { open: true, closed: false, all: undefined };

/** How many requests the reader can walk through. */
const MAX_REQUESTS = 500;

interface InboxReaderProps {
  home: HomeContext;
  first: RepoRequest;
  query: { text: string; open?: boolean };
  onClose(): void;
}

/** Shows one request after another. The list is read once, so a request that is decided keeps its place in it. */
function InboxReader({ home, first, query, onClose }: InboxReaderProps) {
  const ui = useUi();
  const [request, setRequest] = useState(first);
  const { requests } = home.connection.client;
  const listed = useLoad(async (signal) => {
    const found: RepoRequest[] = [];
    for await (const hit of requests.list({ ...query, signal })) if (found.push(hit) >= MAX_REQUESTS) break;
    return found;
  }, []);
  const all = listed.value ?? [];
  const index = all.findIndex(({ id }) => id === request.id);
  const [previous, next] = index < 0 ? [] : [all[index - 1], all[index + 1]];
  const walk = [
    ...(next ? [{ key: "]", label: t("request.next"), run: () => setRequest(next) }] : []),
    ...(previous ? [{ key: "[", label: t("request.previous"), run: () => setRequest(previous) }] : []),
  ];
  const position = index < 0 ? undefined : `${showNumber(index + 1)}/${showNumber(all.length)}`;
  return (
    <RequestScreen
      key={request.id}
      client={home.connection.client}
      host={home.host}
      openRecord={(record) => edit(ui, home, { record })}
      request={request}
      walk={walk}
      position={position}
      onClose={onClose}
    />
  );
}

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
  const open = (first: RepoRequest, { text, filter }: { text: string; filter: keyof typeof OPEN }) =>
    ui.screen((close) => (
      <InboxReader home={home} first={first} query={{ text, open: OPEN[filter] }} onClose={close} />
    ));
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
      buttons={() => ({ before: [], after: [serverButton(home)] })}
      actions={(request, refresh, query) => [
        { key: "enter", label: t("request.read"), run: () => open(request, query).then(refresh) },
      ]}
      onChanged={onChanged}
    />
  );
}
