import { Box } from "ink";
import { useMemo, useState } from "react";
import {
  htmlToText,
  type RepoRequest,
  type RequestAction,
  requestActionRefusal,
  requestUrl,
  type TimelineEntry,
} from "../../sdk/index.js";
import {
  Banner,
  Buttons,
  browse,
  errorText,
  Line,
  Page,
  Panel,
  refusalText,
  showAgo,
  showForm,
  type TextBlock,
  TextView,
  t,
  useKeys,
  useLoad,
  useRefresh,
  useUi,
} from "../parts/index.js";
import { edit, type HomeContext } from "./context.js";
import { effectOf, isFinal, kindOf, partiesOf, REQUEST_LOOKS, stateOf } from "./request-text.js";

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
  onClose(): void;
}

/** One request with its conversation, and what its reader may do about it. */
export function RequestScreen({ home, request: listed, onClose }: RequestProps) {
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
      initial: { text: "" },
      fields: () => [{ kind: "long", name: "text", label: t("frame.message"), required: true, rows: 6 }],
      submit: async ({ text }) => {
        const entry = await ui.busy(t("frame.saving"), (signal) => requests.comment(request, text, { signal }));
        setWritten((earlier) => [...earlier, entry]);
      },
    });
  const decide = async (action: RequestAction) => {
    const effect = action === "accept" ? effectOf(request) : undefined;
    const done = await showForm(ui, {
      title: t(`request.actions.${action}`),
      action: t(`request.actions.${action}`),
      intro: [{ text: title, look: "strong" }, ...(effect ? [effect] : [])],
      initial: { understood: false, message: "" },
      fields: () => [
        action === "accept" &&
          isFinal(request) && { kind: "check", name: "understood", label: t("request.final"), required: true },
        { kind: "long", name: "message", label: t("frame.message"), placeholder: t("frame.optional") },
      ],
      submit: async ({ message }) =>
        current.set(await ui.busy(t("frame.saving"), (signal) => requests[action](request, { message, signal }))),
    });
    if (!done) return;
    ui.flash(t(`request.done.${action}`));
    reload();
  };
  const decision = (key: string, action: RequestAction) => ({
    key,
    label: t(`request.actions.${action}`),
    disabled: refusalText(requestActionRefusal(request, action)),
    run: () => decide(action),
  });
  const record = request.topic?.record;
  const url = requestUrl(request);
  const ownRequest = !requestActionRefusal(request, "cancel");
  const actions = [
    ...(record ? [{ key: "e", label: t("request.record"), run: () => edit(ui, home, { record }).then(reload) }] : []),
    { key: "c", label: t("request.comment"), run: comment },
    ...(ownRequest && requestActionRefusal(request, "accept")
      ? []
      : [decision("a", "accept"), decision("d", "decline")]),
    ...(ownRequest ? [decision("w", "cancel")] : []),
    ...(url ? [{ key: "o", label: t("home.browse"), quiet: true, run: () => browse(ui, home.host, url) }] : []),
  ];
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
    <Page title={title} aside={`${kindOf(request)} · ${stateOf(request)}`}>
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
