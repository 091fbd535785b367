import { text as readAll } from "node:stream/consumers";
import { type Command, Option } from "commander";
import type { TimelineEntry } from "../../sdk/endpoints/comments.js";
import { requestParties } from "../../sdk/endpoints/requests.js";
import { htmlToText } from "../../sdk/metadata/values/html.js";
import { type RequestAction, requestActionRefusal } from "../../sdk/rules/community.js";
import { refuse } from "../../sdk/rules/reasons.js";
import { enforce } from "../../sdk/rules/refusal.js";
import type { RepoRequest } from "../../sdk/wire/schemas.js";
import type { Context } from "../context.js";
import { type ColumnFlags, columnFlags, type Listing, printColumns } from "../output/columns.js";
import { collectWords, gather, type ListFlags, listFlags, notEmpty } from "../output/listing.js";
import { labelledLines } from "../output/record-text.js";
import { requestBrief } from "../output/request-brief.js";
import { type Define, examples } from "../program.js";
import { forEachRecord } from "../several.js";

const EXAMPLE_ID = "6f1c2a9e-0b7d-4c58-9a31-5e8d7c4b2f10";
const REQUEST_ARGUMENT = "its id or URL";
const COMMENT_ARGUMENT = "the comment's id, as `repo request show` prints it";
const TEXT_ARGUMENT = "Markdown; - reads it from stdin";

/** The start of a comment's id is enough to name it. */
const SHOWN_ID_LENGTH = 8;

/** The server's kinds of request, with what accepting one does. */
const EFFECTS_OF_ACCEPTING: Record<string, string> = {
  "community-submission": "This publishes the record, which cannot be undone.",
  "community-inclusion": "This adds the record to the community.",
  "community-invitation": "This makes you a member of the community.",
  "community-membership-request": "This makes them a member, who can see the community's restricted records.",
  "user-access-request": "This opens the restricted files of every version to them.",
  "guest-access-request": "This sends them a secret link to the restricted files of every version.",
  "record-deletion": "This deletes the record, which cannot be undone.",
};

/** What whoever made a request can fill in, with the label of each field. */
const DETAIL_LABELS = {
  full_name: "Full name",
  email: "Email",
  message: "Message",
  reason: "Reason",
  comment: "Comment",
};

function detailsOf({ payload = {} }: RepoRequest): Record<string, string> {
  const details: Record<string, string> = {};
  for (const key of Object.keys(DETAIL_LABELS)) {
    const value = payload[key];
    // The message of an access request is HTML.
    if (typeof value === "string" && value) details[key] = key === "message" ? htmlToText(value) : value;
  }
  return details;
}

const REQUEST_LISTING: Listing<RepoRequest> = {
  columns: {
    id: { value: ({ id }) => id },
    type: { value: ({ type }) => type },
    status: { value: ({ status }) => status },
    title: { value: ({ title }) => title },
    record: { value: ({ topic }) => topic?.record },
    from: { value: (request) => requestParties(request).from },
    to: { value: (request) => requestParties(request).to },
    community: { value: communitySlugOf },
    created: { value: ({ created }) => created },
    updated: { value: ({ updated }) => updated },
    message: { value: (request) => detailsOf(request).message ?? detailsOf(request).comment },
    actions: { value: (request) => requestBrief(request).actions },
    url: { value: (request) => requestBrief(request).url },
  },
  tableColumns: ["id", "type", "status", "from", "title"],
  json: requestBrief,
};

/** A community sends its invitations, and receives every other kind of request. */
function communitySlugOf(request: RepoRequest): string | undefined {
  const { from, to } = requestParties(request);
  if (request.receiver?.community) return to;
  return request.created_by?.community ? from : undefined;
}

function timelineLines({ id, created, author, kind, text, markdown, replyTo }: TimelineEntry): string[] {
  const when = created.slice(0, 16).replace("T", " ");
  if (kind !== "comment") return ["", `${when}  ${author}: ${kind.replaceAll("_", " ")}`];
  // Plain text reads better, but it would lose the address of a link.
  const body = markdown?.includes("](") ? markdown : text;
  const head = `${when}  [${id.slice(0, SHOWN_ID_LENGTH)}] ${author} ${replyTo ? "replied" : "wrote"}:`;
  return ["", head, ...body.split("\n").map((line) => `  ${line}`)];
}

interface Filters extends ListFlags, ColumnFlags {
  state: "open" | "closed" | "all";
  type?: string;
  community?: string;
  record?: string;
}

function defineList(command: Command, context: Context): void {
  const list = columnFlags(listFlags(command.command("ls")), REQUEST_LISTING)
    .description("list the requests that you made or may decide, newest first")
    .argument("[words...]", "only those that have all these words", collectWords)
    .addOption(new Option("--state <state>", "which to list").choices(["open", "closed", "all"]).default("open"))
    .option("--type <type>", `only one kind: ${Object.keys(EFFECTS_OF_ACCEPTING).join(", ")}`, notEmpty)
    .option("--community <slug>", "only those sent to this community", notEmpty)
    .option("--record <record>", "only those about this record", notEmpty)
    .action(async (words: string[] = [], flags: Filters) => {
      const { state, type, community, record } = flags;
      const repo = await context.client(record);
      const open = state === "all" ? undefined : state === "open";
      const query = { type, community, record, open, text: words.join(" "), signal: context.signal };
      const requests = await gather(context, flags, (size) => repo.requests.list({ ...query, size }));
      const whenEmpty = state === "all" ? "No requests." : `No ${state} requests.`;
      await printColumns(context, requests, REQUEST_LISTING, flags, whenEmpty);
    });
  examples(list, "repo request ls", "repo request ls --community open-science --state all --format csv");
}

function defineShow(command: Command, context: Context): void {
  const { signal, out } = context;
  const show = command
    .command("show")
    .description("show a request and its conversation")
    .argument("<request>", REQUEST_ARGUMENT)
    .action(async (ref: string) => {
      const { requests } = await context.client();
      const request = await requests.get(ref, { signal });
      const timeline = await requests.timeline(request, { signal });
      const brief = requestBrief(request);
      const details = detailsOf(request);
      const head = labelledLines([
        ["Title", brief.title],
        ["Type", brief.type],
        ["Status", brief.status],
        ["Record", brief.record],
        ["From", brief.from],
        ["To", brief.to],
        ...Object.entries(DETAIL_LABELS).map(([key, label]) => [label, details[key]] as const),
        ["You may", brief.actions.join(", ")],
        ["Page", brief.url],
      ]);
      out.result({ ...brief, details, timeline }, [...head, ...timeline.flatMap(timelineLines)]);
    });
  examples(show, `repo request show ${EXAMPLE_ID}`);
}

function defineComments(command: Command, context: Context): void {
  const { signal, out, io } = context;
  const verb = (name: string, description: string, exampleArguments: string) =>
    examples(command.command(name), `repo request ${name} ${EXAMPLE_ID} ${exampleArguments}`)
      .description(description)
      .argument("<request>", REQUEST_ARGUMENT);
  const readText = async (typed: string) => (typed === "-" ? readAll(io.stdin) : typed);

  verb("comment", "add a comment to a request", '"Could you add a **licence**?"')
    .argument("<text>", TEXT_ARGUMENT)
    .action(async (ref: string, text: string) => {
      const { requests } = await context.client();
      out.result(await requests.comment(ref, await readText(text), { signal }), "Added the comment.");
    });

  verb("reply", "answer a comment", '1a2b3c4d "Done."')
    .argument("<comment>", COMMENT_ARGUMENT)
    .argument("<text>", TEXT_ARGUMENT)
    .action(async (ref: string, commentId: string, text: string) => {
      const { requests } = await context.client();
      out.result(await requests.reply(ref, commentId, await readText(text), { signal }), "Added the reply.");
    });

  verb("edit-comment", "replace the text of a comment of your own", '1a2b3c4d "Could you add a README?"')
    .argument("<comment>", COMMENT_ARGUMENT)
    .argument("<text>", TEXT_ARGUMENT)
    .action(async (ref: string, commentId: string, text: string) => {
      const { requests } = await context.client();
      out.result(await requests.editComment(ref, commentId, await readText(text), { signal }), "Changed the comment.");
    });

  verb("delete-comment", "delete a comment of your own, for good", "1a2b3c4d --yes")
    .argument("<comment>", COMMENT_ARGUMENT)
    .action(async (ref: string, commentId: string) => {
      const { requests } = await context.client();
      const request = await requests.get(ref, { signal });
      const { id, you, author, text } = await requests.getComment(request, commentId, { signal });
      if (!you) enforce(refuse("comment_not_yours", { author }));
      await context.confirm(`Delete your comment "${text.split("\n")[0]}" for good?`, { needsYes: true });
      out.result(await requests.deleteComment(request, id, { signal }), "Deleted the comment.");
    });
}

interface DecisionFlags {
  message?: string;
  dryRun?: boolean;
}

async function decide(context: Context, action: RequestAction, refs: string[], flags: DecisionFlags): Promise<void> {
  const { message, dryRun } = flags;
  const { signal } = context;
  const { requests } = await context.client();
  const subjectOf = async (ref: string) => {
    const { topic } = await requests.get(ref, { signal });
    return topic?.record ?? topic?.community;
  };
  await forEachRecord(
    context,
    refs,
    async (turn) => {
      const request = await requests.get(turn.ref, { signal });
      enforce(requestActionRefusal(request, action));
      const effect =
        action === "accept" ? (EFFECTS_OF_ACCEPTING[request.type] ?? "") : "A closed request cannot be opened again.";
      const name = `"${request.title}" from ${requestParties(request).from}`;
      if (dryRun) {
        const data = { ...requestBrief(request), dry_run: true, action };
        return { data, lines: `This would ${action} ${name}. ${effect}`.trim() };
      }
      const deletesRecord = action === "accept" && request.type === "record-deletion";
      await turn.confirm(`${effect} Do you ${action} ${name}?`.trim(), { needsYes: deletesRecord });
      const decided = await requests[action](request, { message, signal });
      return { data: requestBrief(decided), lines: `${name} is ${decided.status}.` };
    },
    { noun: "request", onlyReads: dryRun, subjectOf },
  );
}

function defineDecisions(command: Command, context: Context): void {
  const decisions = [
    ["accept", "accept requests or invitations; accepting a submission publishes its record"],
    ["decline", "decline requests or invitations"],
    ["cancel", "take back requests of your own"],
  ] as const;
  for (const [action, description] of decisions) {
    examples(command.command(action), `repo request ${action} ${EXAMPLE_ID}`)
      .description(description)
      .argument("<request...>", "ids or URLs; - reads them from stdin, one a line")
      .option("--message <text>", "a comment to go with it, in Markdown")
      .option("-n, --dry-run", "show what would be decided, and decide nothing")
      .action((refs: string[], flags: DecisionFlags) => decide(context, action, refs, flags));
  }
}

export const define: Define = (command, context) => {
  defineList(command, context);
  defineShow(command, context);
  defineComments(command, context);
  defineDecisions(command, context);
  examples(command, "repo request ls", `repo request accept ${EXAMPLE_ID} --message "Thank you."`);
};
