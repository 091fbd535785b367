import type { RepoClient } from "../../sdk/client.js";
import type { TimelineEntry } from "../../sdk/endpoints/comments.js";
import { htmlToText } from "../../sdk/metadata/values/html.js";
import type { RepoRequest } from "../../sdk/wire/schemas.js";
import type { Ui } from "../frame/ui.js";
import { showAgo, t } from "../i18n.js";
import { showForm } from "../parts/form.js";
import type { TextBlock } from "../parts/text-view.js";
import { labelled } from "../record-summary.js";
import { partiesOf, REQUEST_LOOKS, stateOf } from "./request-text.js";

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

export function conversationOf(request: RepoRequest, entries: readonly TimelineEntry[]): TextBlock[] {
  return [...opening(request, entries), ...entries.flatMap(timelineBlocks)].slice(0, -1);
}

/** The conversations of the submissions of the same record that were declined before this one. */
export async function earlierDeclines(
  client: RepoClient,
  request: RepoRequest,
  signal: AbortSignal,
): Promise<TextBlock[]> {
  const { type, topic, created = "" } = request;
  if (!type.startsWith("community-") || !topic?.record) return [];
  const { hits } = await client.requests.listPage({ record: topic.record, open: false, signal });
  const declined = hits.filter((other) => other.status === "declined" && (other.created ?? "") < created);
  const blocks: TextBlock[] = [];
  for (const other of declined.toSorted((a, b) => (a.created ?? "").localeCompare(b.created ?? ""))) {
    const heading = labelled(t("request.earlier"), partiesOf(other).to);
    blocks.push(
      { text: heading, look: "warning" },
      ...conversationOf(other, await client.requests.timeline(other, { signal })),
      "",
    );
  }
  return blocks.length > 0 ? [...blocks, { text: t("request.timeline"), look: "accent" }] : [];
}

/** Asks for a comment, and gives it once it is sent. */
export async function writeComment(ui: Ui, { requests }: RepoClient, request: RepoRequest) {
  let entry: TimelineEntry | undefined;
  await showForm(ui, {
    title: t("request.comment"),
    action: t("request.send"),
    irreversible: true,
    subject: request.id,
    initial: { text: "" },
    fields: () => [{ kind: "long", name: "text", label: t("frame.message"), required: true, rows: 6 }],
    async submit({ text }) {
      entry = await ui.busy(t("frame.saving"), (signal) => requests.comment(request, text, { signal }));
    },
  });
  return entry;
}
