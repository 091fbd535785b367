import type { SubmitOptions } from "../../sdk/endpoints/communities.js";
import { requestUrl } from "../../sdk/endpoints/requests.js";
import type { Review } from "../../sdk/endpoints/reviews.js";
import { NetworkError, StateError } from "../../sdk/errors.js";
import { accessInCommunity } from "../../sdk/rules/access.js";
import { communityName, communityRefusal } from "../../sdk/rules/community.js";
import { communityOf, doiOf, recordUrl } from "../../sdk/rules/record-details.js";
import { enforce } from "../../sdk/rules/refusal.js";
import {
  cancelReviewRefusal,
  deleteDraftRefusal,
  publishRefusal,
  removeReviewRefusal,
  STATUSES,
  setReviewRefusal,
  submitRefusal,
} from "../../sdk/rules/status.js";
import type { Context } from "../context.js";
import { positiveInteger } from "../flags/values.js";
import { recordBrief, recordName } from "../output/listing.js";
import { summaryLines } from "../output/plan-text.js";
import { findingsTo } from "../output/problems.js";
import { labelledLines, RECORD_ARGUMENT } from "../output/record-text.js";
import { requestBrief } from "../output/request-brief.js";
import { type Define, examples } from "../program.js";

/** Each command with the rule that decides whether it can be run. */
const NEXT_COMMANDS = {
  publish: publishRefusal,
  "review set": setReviewRefusal,
  "review submit": submitRefusal,
  "review cancel": cancelReviewRefusal,
  "review rm": removeReviewRefusal,
  "draft delete": deleteDraftRefusal,
};

function print(context: Context, { record, status, community, request }: Review, more: object = {}): void {
  const { label, message } = STATUSES[status];
  const allows = Object.entries(NEXT_COMMANDS).flatMap(([name, rule]) => (rule(record) ? [] : name));
  const submitted = request && request.status !== "created" ? request : undefined;
  const rows: [string, string | null | undefined][] = [
    ["Community", community && communityName(community)],
    ["Request", submitted && (requestUrl(submitted) ?? submitted.id)],
    ["DOI", doiOf(record)],
    ["Record", recordUrl(record)],
    ["You may", allows.join(", ")],
  ];
  context.out.result(
    {
      ...recordBrief(record),
      community: community ? { id: community.id, slug: community.slug, title: communityName(community) } : null,
      request: request ? requestBrief(request) : null,
      allows,
      ...more,
    },
    [`${label}. ${message}`, ...labelledLines(rows)],
  );
}

/** The error for a wait that did not end in acceptance. Its class gives the exit code. */
function notAccepted({ record, status, request }: Review): Error {
  const hint = request && `\`repo request show ${request.id}\` has what was said.`;
  const outcome = request?.status ?? status;
  const message = `The submission ended as ${outcome}, so the draft is not published.`;
  const error =
    status === "in_review"
      ? new NetworkError("still_in_review", "The curators have not decided yet.", {
          hint: "Run it again to go on waiting.",
        })
      : new StateError(endedReview(outcome).code, message, { hint, params: { request: request?.id ?? "" } });
  error.recordId = record.id;
  return error;
}

function endedReview(outcome: string) {
  if (outcome === "declined") return { code: "review_declined" } as const;
  if (outcome === "expired") return { code: "review_expired" } as const;
  return { code: "review_cancelled" } as const;
}

interface SubmitFlags extends SubmitOptions {
  community?: string;
}

async function submit(context: Context, ref: string, flags: SubmitFlags): Promise<void> {
  const { signal, out } = context;
  const { community: target, message, publish } = flags;
  const repo = await context.client(ref);
  const current = await repo.records.current(ref, { signal });
  enforce(target === undefined ? submitRefusal(current) : setReviewRefusal(current));
  const community = await repo.communities.get(target ?? communityOf(current)?.id ?? "", { signal });
  enforce(communityRefusal(community, { publish }));
  if (publish && message) out.warn("There is no review with --publish, so the message is not sent.");

  // Curators can read a draft once their community is chosen, so one that is not ready must stop before that.
  const { draft, summary } = await repo.drafts.check(current, { signal });
  const access = accessInCommunity(summary.access, community);
  if (out.interactive && !context.options.yes) out.note(summaryLines({ ...summary, access }).join("\n"));
  const [name, where] = [recordName(draft), communityName(community)];
  await context.confirm(
    publish
      ? `Publish ${name} in ${where}? Its files can never change afterwards.`
      : `Submit ${name} to ${where}? Its curators can then edit it, and publish it for good.`,
  );

  let approved = draft;
  if (target !== undefined) {
    const { record } = await repo.reviews.set(draft, community, { signal });
    // Choosing the community changes the review and may restrict the access. All else must still be what was shown.
    approved = { ...draft, access: { ...access }, parent: record.parent, expanded: record.expanded };
  }
  const onFindings = findingsTo(out);
  print(context, await repo.reviews.submit(draft, { message, publish, ifUnchanged: approved, onFindings, signal }));
}

export const define: Define = (command, context) => {
  const { signal, out } = context;
  const verb = (name: string, description: string, ...lines: string[]) =>
    examples(command.command(name), ...lines)
      .description(description)
      .argument("<record>", RECORD_ARGUMENT);

  verb(
    "set",
    "choose a draft's community, or start again after a decline; nothing is submitted yet",
    "repo review set abcde-12345 open-science",
  )
    .argument("<community>", "its slug, id or URL")
    .action(async (ref: string, community: string) => {
      const review = await (await context.client(ref)).reviews.set(ref, community, { signal });
      print(context, review, { restricted: review.restricted });
    });

  verb(
    "rm",
    "take the community off a draft, so that it can be published without one",
    "repo review rm abcde-12345",
  ).action(async (ref: string) => print(context, await (await context.client(ref)).reviews.remove(ref, { signal })));

  verb(
    "submit",
    "hand a draft to its community's curators, who publish it by accepting",
    `repo review submit abcde-12345 --community open-science --message "The data behind our paper."`,
    "repo review submit abcde-12345 --publish",
  )
    .option("--community <slug>", "choose the community first")
    .option("--message <text>", "a message to the curators, in Markdown")
    .option("--publish", "publish in the community at once, where it allows you that; this cannot be undone")
    .action((ref: string, flags: SubmitFlags) => submit(context, ref, flags));

  verb("cancel", "take a draft back from the curators", "repo review cancel abcde-12345")
    .option("--message <text>", "a message to the curators, in Markdown")
    .action(async (ref: string, { message }: { message?: string }) =>
      print(context, await (await context.client(ref)).reviews.cancel(ref, { message, signal })),
    );

  verb("status", "show where a record stands, and what can be done next", "repo review status abcde-12345").action(
    async (ref: string) => print(context, await (await context.client(ref)).reviews.get(ref, { signal })),
  );

  verb("wait", "wait for the curators' decision", "repo review wait abcde-12345 --max-wait 3600")
    .option("--max-wait <seconds>", "give up after this long", positiveInteger)
    .addHelpText(
      "after",
      "\nExits with 0 if accepted, 5 if declined, expired or cancelled, and 6 if --max-wait ran out.",
    )
    .action(async (ref: string, { maxWait }: { maxWait?: number }) => {
      const repo = await context.client(ref);
      const { record, status } = await repo.reviews.get(ref, { signal });
      if (status === "in_review") out.note(`Waiting for the decision on ${record.id}. Stopping this changes nothing.`);
      const review = await repo.reviews.wait(record, { maxWaitMs: maxWait && maxWait * 1000, signal });
      if (review.status !== "published") throw notAccepted(review);
      print(context, review);
    });

  examples(
    command,
    "repo review set abcde-12345 open-science",
    "repo review submit abcde-12345",
    "repo review wait abcde-12345",
  );
};
