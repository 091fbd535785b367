import { Option } from "commander";
import {
  enforce,
  htmlToText,
  type RepoRequest,
  requestActionRefusal,
  requestParties,
  type TimelineEntry,
} from "../../sdk/index.js";
import { gather, type ListFlags, listFlags, printList } from "../output/listing.js";
import { factLines } from "../output/record-text.js";
import { requestBrief } from "../output/request-brief.js";
import { type Define, examples } from "../program.js";

const EXAMPLE_ID = "6f1c2a9e-0b7d-4c58-9a31-5e8d7c4b2f10";

/** The server's kinds of request, with what accepting one does. */
const KINDS: Record<string, string> = {
  "community-submission": "This publishes the record, which cannot be undone.",
  "community-inclusion": "This adds the record to the community.",
  "user-access-request": "This opens the restricted files of every version to them.",
  "guest-access-request": "This sends them a secret link to the restricted files of every version.",
  "record-deletion": "This deletes the record, which cannot be undone.",
};

/** What the asker filled in. The message of an access request is HTML. */
function detailsOf({ payload = {} }: RepoRequest): Record<string, string> {
  const given = ["full_name", "email", "message", "reason", "comment"].filter(
    (key) => typeof payload[key] === "string" && payload[key],
  );
  return Object.fromEntries(
    given.map((key) => [key, key === "message" ? htmlToText(String(payload[key])) : String(payload[key])]),
  );
}

function entryLines({ created, author, kind, text, replyTo }: TimelineEntry): string[] {
  const head = `${created.slice(0, 16).replace("T", " ")}  ${author}${kind === "comment" ? (replyTo ? " replied:" : " wrote:") : `: ${kind}`}`;
  return ["", head, ...(text ? text.split("\n").map((line) => `  ${line}`) : [])];
}

interface Filters extends ListFlags {
  state: "open" | "closed" | "all";
  type?: string;
  community?: string;
  record?: string;
}

export const define: Define = (command, context) => {
  const { signal, out } = context;
  const verb = (name: string, description: string, rest = "") =>
    examples(command.command(name), `repo request ${name} ${EXAMPLE_ID}${rest}`)
      .description(description)
      .argument("<request>", "its id or URL");

  const list = listFlags(command.command("ls"))
    .description("list the requests that you made or may decide, newest first")
    .argument("[words...]", "only those that have all these words")
    .addOption(new Option("--state <state>", "which to list").choices(["open", "closed", "all"]).default("open"))
    .option("--type <type>", `only one kind: ${Object.keys(KINDS).join(", ")}`)
    .option("--community <slug>", "only those sent to this community")
    .option("--record <record>", "only those about this record")
    .action(async (words: string[], { state, limit, ...filters }: Filters) => {
      const repo = await context.client(filters.record);
      const query = { ...filters, open: state === "all" ? undefined : state === "open", text: words.join(" "), signal };
      const requests = await gather(context, { limit }, (size) => repo.requests.list({ ...query, size }));
      printList(
        context,
        requests.map(requestBrief),
        {
          ID: ({ id }) => id,
          TYPE: ({ type }) => type,
          STATUS: ({ status }) => status,
          FROM: ({ from }) => from,
          TITLE: ({ title }) => title,
        },
        `No ${state === "all" ? "" : `${state} `}requests.`,
      );
    });
  examples(list, "repo request ls", "repo request ls --community open-science --state all");

  verb("show", "show a request and its conversation").action(async (ref: string) => {
    const { requests } = await context.client();
    const request = await requests.get(ref, { signal });
    const timeline = await requests.timeline(request, { signal });
    const [brief, details] = [requestBrief(request), detailsOf(request)];
    const rows: [string, string | null | undefined][] = [
      ["Title", brief.title],
      ["Type", brief.type],
      ["Status", brief.status],
      ["Record", brief.record],
      ["From", brief.from],
      ["To", brief.to],
      ...Object.entries(details).map(([key, value]): [string, string] => [
        key.replace("_", " ").replace(/^./, (first) => first.toUpperCase()),
        value,
      ]),
      ["You may", brief.actions.join(", ")],
      ["Page", brief.url],
    ];
    out.result({ ...brief, details, timeline }, [...factLines(rows), ...timeline.flatMap(entryLines)]);
  });

  verb("comment", "add a comment to a request", ' "Could you add a licence?"')
    .argument("<text>", "plain text")
    .action(async (ref: string, text: string) => {
      out.result(await (await context.client()).requests.comment(ref, text, { signal }), "Added the comment.");
    });

  const decisions = [
    ["accept", "accept a request; accepting a submission publishes its record"],
    ["decline", "decline a request"],
    ["cancel", "take back a request of your own"],
  ] as const;
  for (const [action, description] of decisions) {
    verb(action, description)
      .option("--message <text>", "a comment to go with it")
      .action(async (ref: string, { message }: { message?: string }) => {
        const { requests } = await context.client();
        const request = await requests.get(ref, { signal });
        enforce(requestActionRefusal(request, action));
        const effect = action === "accept" ? (KINDS[request.type] ?? "") : "A closed request cannot be opened again.";
        const what = `"${request.title}" from ${requestParties(request).from}`;
        await context.confirm(`${effect} Do you ${action} ${what}?`.trim(), {
          needsYes: action === "accept" && request.type === "record-deletion",
        });
        const decided = await requests[action](request, { message, signal });
        out.result(requestBrief(decided), `${what} is ${decided.status}.`);
      });
  }
  examples(command, "repo request ls", `repo request accept ${EXAMPLE_ID} --message "Thank you."`);
};
