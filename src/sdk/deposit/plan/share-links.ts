import { type LinkSummary, sameLinkName } from "../../endpoints/links.js";
import type { ShareInput } from "../../metadata/types.js";
import { enforce } from "../../rules/refusal.js";
import { expiryDay, expiryRefusal, linkPermissionRefusal, postponeRefusal } from "../../rules/sharing.js";
import type { LinkPermission } from "../../wire/permissions.js";
import type { RepoRecord } from "../../wire/record.js";
import { NOT_IN_RECORD_FILE, namedTwiceError, type ShareStep } from "./share-steps.js";

type WantedLink = NonNullable<ShareInput["links"]>[number];
type LinkToKeep = WantedLink & { permission: LinkPermission };

export interface LinkPlanContext {
  /** Left out if the record does not exist yet. */
  record?: RepoRecord;
  willBePublished: boolean;
  /** The names of the links that earlier runs made. One that is gone was revoked, and is not made again. */
  linksMade: readonly string[];
}

const EXPIRED = "expired, so not made again";

function leaveLink(
  { id, name, permission }: Pick<LinkSummary, "name"> & Partial<LinkSummary>,
  note: string,
): ShareStep {
  return { action: "leave", subject: "link", name: name || `${id}`, id, permission, note };
}

/** A view link is made, or a link lowered to view, only once there is a published record. */
function whenAllowed(step: ShareStep, { record, willBePublished }: LinkPlanContext): ShareStep {
  const refusal = step.permission && linkPermissionRefusal(record, step.permission);
  if (refusal?.code !== "view_link_on_draft") {
    enforce(refusal);
    return step;
  }
  if (willBePublished) return { ...step, afterPublish: true };
  return { ...step, action: "wait", note: "until the record is published" };
}

function planExistingLink(link: LinkSummary, wanted: LinkToKeep, context: LinkPlanContext): ShareStep[] {
  if (link.expired) return [leaveLink(link, EXPIRED)];
  const currentDay = link.expires ?? undefined;
  // A span such as `30d` counts from the day on which the link was made.
  const wantedDay = wanted.expires === undefined ? currentDay : expiryDay(wanted.expires, new Date(link.created));
  const expiryDiffers = wantedDay !== currentDay;
  const refusal = expiryDiffers ? (postponeRefusal(currentDay, wantedDay) ?? expiryRefusal(wantedDay)) : undefined;
  const newExpiry = expiryDiffers && !refusal ? wantedDay : undefined;

  const steps = refusal ? [leaveLink(link, `its expiry stays: ${refusal.reason}`)] : [];
  const change: ShareStep = { action: "change", subject: "link", name: wanted.name, id: link.id, expires: newExpiry };
  if (wanted.permission !== link.permission) {
    steps.push(whenAllowed({ ...change, permission: wanted.permission, from: link.permission }, context));
  } else if (newExpiry) {
    steps.push(change);
  }
  return steps;
}

/** The steps for one link of the record file. `existing` are the server's links of that name. */
function planLink(wanted: WantedLink, existing: readonly LinkSummary[], context: LinkPlanContext): ShareStep[] {
  const { name, permission, expires } = wanted;
  if (permission === "none") {
    return existing.map((link) => ({
      action: "revoke",
      subject: "link",
      name,
      id: link.id,
      permission: link.permission,
    }));
  }
  // An expiry in the past is a mistake in a new record's file. In an older record's file, the day has simply come.
  const expiryProblem = expiryRefusal(expires);
  const hasRunOut = context.record !== undefined && expiryProblem?.code === "date_not_future";
  if (!hasRunOut) enforce(expiryProblem);

  if (existing.length > 0)
    return existing.flatMap((link) => planExistingLink(link, { ...wanted, permission }, context));
  if (hasRunOut) return [leaveLink({ name }, EXPIRED)];
  const wasRevoked = context.linksMade.some((made) => sameLinkName(made, name));
  if (wasRevoked) return [leaveLink({ name }, "revoked, so not made again")];
  return [whenAllowed({ action: "add", subject: "link", name, permission, expires }, context)];
}

/** The steps that make the server's links agree with those of the record file. Links are matched by name. */
export function planLinks(
  wanted: readonly WantedLink[],
  onServer: readonly LinkSummary[],
  context: LinkPlanContext,
): ShareStep[] {
  const steps = wanted.flatMap((link, index) => {
    const hasThisName = (other: { name: string }) => sameLinkName(other.name, link.name);
    if (wanted.slice(0, index).some(hasThisName)) throw namedTwiceError(`the link "${link.name}"`);
    return planLink(link, onServer.filter(hasThisName), context);
  });
  const unnamed = onServer.filter((link) => !wanted.some(({ name }) => sameLinkName(link.name, name)));
  return [...steps, ...unnamed.map((link) => leaveLink(link, NOT_IN_RECORD_FILE))];
}
