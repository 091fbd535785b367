import { Box } from "ink";
import { useMemo, useState } from "react";
import type { RepoClient } from "../../sdk/client.js";
import type { TimelineEntry } from "../../sdk/endpoints/comments.js";
import { requestUrl } from "../../sdk/endpoints/requests.js";
import { type RequestAction, requestActionRefusal } from "../../sdk/rules/community.js";
import type { RepoRequest } from "../../sdk/wire/schemas.js";
import { useKeys, useScreenSize, useUi } from "../frame/hooks.js";
import type { Binding } from "../frame/router.js";
import type { Ui } from "../frame/ui.js";
import type { Host } from "../host.js";
import { showSize, t } from "../i18n.js";
import { browse } from "../parts/address.js";
import { Buttons } from "../parts/buttons.js";
import { clamp } from "../parts/measure.js";
import { showActions } from "../parts/menu.js";
import { Page, Panel } from "../parts/page.js";
import { Banner, Line } from "../parts/text.js";
import { type TextBlock, TextView, wrapBlocks } from "../parts/text-view.js";
import { useLoad, useRefresh } from "../parts/use-load.js";
import { filesText } from "../record-summary.js";
import { errorText, refusalText } from "../wording.js";
import { conversationOf, earlierDeclines, writeComment } from "./conversation.js";
import { decide } from "./decide.js";
import { kindOf, partiesOf, stateOf } from "./request-text.js";
import { browseSubmittedFiles, readSubmission, type Submission } from "./submission.js";

interface RequestProps {
  client: RepoClient;
  host: Host;
  /** Left out where the request was opened from its record. */
  openRecord?(id: string): Promise<void>;
  /** As the list had it. It is read afresh. */
  request: RepoRequest;
  /** The ways to the next and to the previous request. */
  walk?: readonly (Binding & { label: string })[];
  /** Its place in the list, such as 2/7. */
  position?: string;
  onClose(): void;
}

/** The checks and the files, above the conversation. Each takes at most a fifth of the height, and the wheel scrolls it. */
function SubmissionPanels({ submission: { checks, files } }: { submission: Submission }) {
  const { width, height } = useScreenSize();
  const rowsFor = (blocks: TextBlock[]) =>
    clamp(wrapBlocks(blocks, width / 2 - 5).length, 1, Math.floor(height / 5)) + 2;
  const names = files.map(({ key, size }) => `${key} · ${showSize(size)}`);
  return (
    <>
      <Panel title={t("request.checks")} height={rowsFor(checks)}>
        <TextView blocks={checks} active={false} />
      </Panel>
      {files.length > 0 && (
        <Panel title={filesText(files)} height={rowsFor(names)}>
          <TextView blocks={names} active={false} />
        </Panel>
      )}
    </>
  );
}

/** One request with its conversation, the record that is under review, and what its reader may do about it. */
export function RequestScreen({
  client,
  host,
  openRecord,
  request: listed,
  walk = [],
  position,
  onClose,
}: RequestProps) {
  const ui = useUi();
  const { requests } = client;
  const [scrollsRecord, setScrollsRecord] = useState(true);
  const [button, setButton] = useState(0);
  // The timeline shows a comment a second late, so those written here are kept until it does.
  const [written, setWritten] = useState<TimelineEntry[]>([]);
  const current = useLoad((signal) => requests.get(listed, { signal }), []);
  const timeline = useLoad((signal) => requests.timeline(listed, { signal }), []);
  const earlier = useLoad((signal) => earlierDeclines(client, listed, signal), []);
  const submission = useLoad(async (signal) => (openRecord ? readSubmission(client, listed, signal) : undefined), []);
  const reload = useRefresh(() => {
    current.reload();
    timeline.reload();
  });
  const request = current.value ?? listed;
  const title = request.title || t("frame.untitled");

  const comment = async () => {
    const entry = await writeComment(ui, client, request);
    if (entry) setWritten((before) => [...before, entry]);
  };
  const reloadAll = () => {
    reload();
    submission.reload();
  };
  const askAndDecide = async (action: RequestAction) => {
    const decided = await decide(ui, client, request, action);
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
  const underReview = submission.value;
  const url = requestUrl(request);
  const ownRequest = !requestActionRefusal(request, "cancel");
  const isForOthersToDecide = ownRequest && requestActionRefusal(request, "accept") !== undefined;
  const ownActions = [
    ...(record && openRecord
      ? [{ key: "e", label: t("request.record"), run: () => openRecord(record).then(reloadAll) }]
      : []),
    ...(underReview?.files.length
      ? [{ key: "f", label: t("home.files"), run: () => browseSubmittedFiles(ui, client, underReview) }]
      : []),
    { key: "C", label: t("request.comment"), run: comment },
    ...(isForOthersToDecide ? [] : [decision("A", "accept"), decision("D", "decline")]),
    ...(ownRequest ? [decision("W", "cancel")] : []),
    ...(url ? [{ key: "o", label: t("home.browse"), quiet: true, run: () => browse(ui, host, url) }] : []),
  ];
  const actions = request.is_open ? [...ownActions, ...walk] : [...walk, ...ownActions];
  useKeys([
    ...actions,
    { key: "tab", run: () => setButton((button + 1) % actions.length) },
    { key: "shift+tab", run: () => setButton((button + actions.length - 1) % actions.length) },
    underReview && { key: "v", label: t("request.otherPanel"), run: () => setScrollsRecord(!scrollsRecord) },
    { key: "r", label: t("frame.reload"), quiet: true, run: reloadAll },
    { key: ["escape", "q"], label: t("frame.back"), run: () => onClose() },
  ]);

  const blocks = useMemo(() => {
    const entries = timeline.value ?? [];
    const pending = written.filter(({ id }) => !entries.some((entry) => entry.id === id));
    return [...(earlier.value ?? []), ...conversationOf(request, [...entries, ...pending])];
  }, [request, timeline.value, earlier.value, written]);
  const error = current.error ?? timeline.error ?? earlier.error ?? submission.error;
  const isRecordActive = underReview !== undefined && scrollsRecord;
  return (
    <Page title={title} aside={[kindOf(request), stateOf(request), position].filter(Boolean).join(" · ")}>
      <Box paddingX={1} flexShrink={0}>
        <Line>{t("request.between", partiesOf(request))}</Line>
      </Box>
      <Box flexGrow={1}>
        {underReview && (
          <Panel title={t("editor:field.record")} focused={isRecordActive}>
            <TextView blocks={underReview.metadata} active={isRecordActive} />
          </Panel>
        )}
        <Box flexDirection="column" flexGrow={1} flexBasis={0}>
          {underReview && <SubmissionPanels submission={underReview} />}
          <Panel title={t("request.timeline")} focused={underReview && !scrollsRecord}>
            {error !== undefined && <Banner tone="error">{errorText(error)}</Banner>}
            {blocks.length > 0 ? (
              <TextView key={blocks.length} blocks={blocks} active={!isRecordActive} fromEnd />
            ) : (
              <Line look="muted">{t(timeline.value || error ? "request.silent" : "frame.loading")}</Line>
            )}
          </Panel>
        </Box>
      </Box>
      <Buttons buttons={actions} index={button} onIndex={setButton} />
    </Page>
  );
}

/** Shows a request from its record's editor. */
export async function showRequest(ui: Ui, props: Pick<RequestProps, "client" | "host" | "request">): Promise<void> {
  const { client, request } = props;
  if (!ui.plain) return ui.screen((close) => <RequestScreen {...props} onClose={() => close()} />);
  const [earlier, entries] = await ui.busy(t("frame.loading"), (signal) =>
    Promise.all([earlierDeclines(client, request, signal), client.requests.timeline(request, { signal })]),
  );
  ui.plain.say([t("request.between", partiesOf(request)), ...earlier, ...conversationOf(request, entries)]);
  await showActions(ui, stateOf(request), [
    { label: t("request.comment"), run: () => writeComment(ui, client, request) },
  ]);
}
