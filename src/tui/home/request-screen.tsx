import { Box } from "ink";
import { useMemo, useState } from "react";
import type { TimelineEntry } from "../../sdk/endpoints/comments.js";
import { requestUrl } from "../../sdk/endpoints/requests.js";
import { htmlToText } from "../../sdk/metadata/values/html.js";
import { type RequestAction, requestActionRefusal } from "../../sdk/rules/community.js";
import type { RepoRequest } from "../../sdk/wire/schemas.js";
import { useKeys, useUi } from "../frame/hooks.js";
import type { Binding } from "../frame/router.js";
import { showAgo, t } from "../i18n.js";
import { browse } from "../parts/address.js";
import { Buttons } from "../parts/buttons.js";
import { showForm } from "../parts/form.js";
import { Page, Panel } from "../parts/page.js";
import { Banner, Line } from "../parts/text.js";
import { type TextBlock, TextView } from "../parts/text-view.js";
import { useLoad, useRefresh } from "../parts/use-load.js";
import { errorText, refusalText } from "../wording.js";
import { edit, type HomeContext } from "./context.js";
import { decide } from "./decide.js";
import { kindOf, partiesOf, REQUEST_LOOKS, stateOf } from "./request-text.js";

/** What the asker wrote into the request itself. The server repeats some of it as the first comment. */
function opening(request: RepoRequest, entries: readonly TimelineEntry[]): TextBlock[] {
  const field = (name: string) => (typeof request.payload?.[name] === "string" ? request.payload[name] : "");
  const who = [
    field("full_name") || partiesOf(request).from,
    field("email"),
    request.created && showAgo(request.created),
  ];
  const said = [field("reason"), htmlToText(field("message") || field("comment"))].filter(
    (text) => text && text !== entries[0]?.text,
  );
  if (said.length === 0 && !field("email")) return [];
  return [{ text: who.filter(Boolean).join(" · "), look: "strong" }, ...said.map((text) => ({ text, indent: 2 })), ""];
}

function timelineBlocks({ kind, author, you, created, text, replyTo }: TimelineEntry): TextBlock[] {
  const indent = replyTo ? 4 : 0;
  const heading = `${you ? `${author} [${t("frame.you")}]` : author} · ${showAgo(created)}`;
  if (kind !== "comment") return [{ text: `${stateOf({ status: kind })} · ${heading}`, look: REQUEST_LOOKS[kind] }, ""];
  return [{ text: heading, look: "strong", indent }, { text, indent: indent + 2 }, ""];
}

interface RequestProps {
  home: HomeContext;
  /** As the list had it. It is read afresh. */
  request: RepoRequest;
  /** The ways to the next and to the previous request. */
  walk: readonly (Binding & { label: string })[];
  /** Its place in the list, such as 2/7. */
  position?: string;
  onClose(): void;
}

/** One request with its conversation, and what its reader may do about it. */
export function RequestScreen({ home, request: listed, walk, position, onClose }: RequestProps) {
  const ui = useUi();
  const { requests } = home.connection.client;
  const [button, setButton] = useState(0);
  // The timeline shows a comment a second late, so those written here are kept until it does.
  const [written, setWritten] = useState<TimelineEntry[]>([]);
  const current = useLoad((signal) => requests.get(listed, { signal }), []);
  const timeline = useLoad((signal) => requests.timeline(listed, { signal }), []);
  const reload = useRefresh(() => {
    current.reload();
    timeline.reload();
  });
  const request = current.value ?? listed;
  const title = request.title || t("frame.untitled");

  const comment = () =>
    showForm(ui, {
      title: t("request.comment"),
      action: t("request.send"),
      irreversible: true,
      initial: { text: "" },
      fields: () => [{ kind: "long", name: "text", label: t("frame.message"), required: true, rows: 6 }],
      submit: async ({ text }) => {
        const entry = await ui.busy(t("frame.saving"), (signal) => requests.comment(request, text, { signal }));
        setWritten((earlier) => [...earlier, entry]);
      },
    });
  const askAndDecide = async (action: RequestAction) => {
    const decided = await decide(ui, home.connection.client, request, action);
    if (!decided) return;
    current.set(decided);
    ui.flash(t(`request.done.${action}`));
    reload();
    // Enter then goes on to the next request, whose button comes first.
    setButton(0);
  };
  const decision = (key: string, action: RequestAction) => ({
    key,
    label: t(`request.actions.${action}`),
    disabled: refusalText(requestActionRefusal(request, action)),
    run: () => askAndDecide(action),
  });
  const record = request.topic?.record;
  const url = requestUrl(request);
  const ownRequest = !requestActionRefusal(request, "cancel");
  const isForOthersToDecide = ownRequest && requestActionRefusal(request, "accept") !== undefined;
  const ownActions = [
    ...(record ? [{ key: "e", label: t("request.record"), run: () => edit(ui, home, { record }).then(reload) }] : []),
    { key: "C", label: t("request.comment"), run: comment },
    ...(isForOthersToDecide ? [] : [decision("A", "accept"), decision("D", "decline")]),
    ...(ownRequest ? [decision("W", "cancel")] : []),
    ...(url ? [{ key: "o", label: t("home.browse"), quiet: true, run: () => browse(ui, home.host, url) }] : []),
  ];
  const actions = request.is_open ? [...ownActions, ...walk] : [...walk, ...ownActions];
  useKeys([
    ...actions,
    { key: "tab", run: () => setButton((button + 1) % actions.length) },
    { key: "shift+tab", run: () => setButton((button + actions.length - 1) % actions.length) },
    { key: "r", label: t("frame.reload"), quiet: true, run: reload },
    { key: ["escape", "q"], label: t("frame.back"), run: () => onClose() },
  ]);

  const blocks = useMemo(() => {
    const entries = timeline.value ?? [];
    const pending = written.filter(({ id }) => !entries.some((entry) => entry.id === id));
    return [...opening(request, entries), ...[...entries, ...pending].flatMap(timelineBlocks)].slice(0, -1);
  }, [request, timeline.value, written]);
  const error = current.error ?? timeline.error;
  return (
    <Page title={title} aside={[kindOf(request), stateOf(request), position].filter(Boolean).join(" · ")}>
      <Box paddingX={1} flexShrink={0}>
        <Line>{t("request.between", partiesOf(request))}</Line>
      </Box>
      <Panel title={t("request.timeline")}>
        {error !== undefined && <Banner tone="error">{errorText(error)}</Banner>}
        {blocks.length > 0 ? (
          <TextView key={written.length} blocks={blocks} fromEnd />
        ) : (
          <Line look="muted">{t(timeline.value || error ? "request.silent" : "frame.loading")}</Line>
        )}
      </Panel>
      <Buttons buttons={actions} index={button} onIndex={setButton} />
    </Page>
  );
}
