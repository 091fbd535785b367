import { randomUUID } from "node:crypto";
import type { Context } from "hono";
import { type Community, communityById, expandedCommunity, ME, permissionsIn, userView } from "../directory.js";
import { assertComplete, publish } from "../drafting.js";
import { MISSING } from "../fields.js";
import { sanitise } from "../html.js";
import {
  answer,
  crashed,
  denied,
  flag,
  invalid,
  noContent,
  notFound,
  notServed,
  pageOf,
  Refused,
  type Routes,
  readObject,
  requireUser,
  type Site,
} from "../http.js";
import { isObject, type Json, now, reviewOf, type Submission, type Work } from "../model.js";
import { compileQuery } from "../query.js";
import { changing, type Found, owned } from "../reach.js";

/** Submitting to a community, from the submitter's side. No curator works here, so a review waits until cancelled. */

function requestView(c: Context, site: Site, request: Submission, moreLinks: Json = {}): Json {
  const { id, type, status, title, created, updated, record, community } = request;
  const self = `${site.url}/api/requests/${id}`;
  const expanded = { created_by: userView(site, ME), receiver: expandedCommunity(site, community) };
  return {
    id,
    type,
    status,
    title,
    created,
    updated,
    number: String(Number.parseInt(id.slice(0, 4), 16)),
    is_open: status === "submitted",
    is_closed: status === "accepted" || status === "cancelled",
    is_expired: false,
    expires_at: null,
    created_by: { user: ME },
    receiver: { community },
    topic: { record },
    links: {
      self,
      self_html: `${site.url}/me/requests/${id}`,
      comments: `${self}/comments`,
      timeline: `${self}/timeline`,
      actions: status === "submitted" ? { cancel: `${self}/actions/cancel` } : {},
      ...moreLinks,
    },
    expanded: flag(c, "expand") ? expanded : undefined,
  };
}

function eventView(c: Context, site: Site, event: Submission["events"][number]): Json {
  const expanded = flag(c, "expand") ? { created_by: userView(site, ME) } : undefined;
  return { ...event, created_by: { user: ME }, parent_id: null, links: {}, expanded };
}

function addEvent(request: Submission, type: "C" | "L", payload: Json) {
  const event = { id: randomUUID(), created: now(), type, payload: { ...payload, format: "html" } };
  request.events.push(event);
  request.updated = event.created;
  return event;
}

/** Adds the comment in `body`, if it has one. */
function addComment(request: Submission, body: unknown) {
  const content = isObject(body) && isObject(body.payload) ? body.payload.content : undefined;
  return typeof content === "string" && content ? addEvent(request, "C", { content: sanitise(content) }) : undefined;
}

function close(work: Work, request: Submission, status: "accepted" | "cancelled"): void {
  request.status = status;
  addEvent(request, "L", { event: status });
  if (work.review === request.id) work.review = undefined;
  if (status === "accepted") work.communities.push(request.community);
}

function openRequest(site: Site, { work, version }: Found, type: Submission["type"], community: string): Submission {
  const id = site.store.newId("uuid", work.id);
  const times = { created: now(), updated: now() };
  const request: Submission = {
    id,
    type,
    status: "created",
    ...times,
    title: "",
    record: version.id,
    community,
    events: [],
  };
  work.requests.push(request);
  return request;
}

/** Submits a request, and returns whether it was accepted at once. That happens where the user may skip the review. */
function submit({ work, side }: Found, request: Submission, community: Community, asked: Json, comment: unknown) {
  Object.assign(request, { status: "submitted", title: side.metadata.title, updated: now() });
  addComment(request, comment);
  const direct = permissionsIn(community).can_include_directly && asked.require_review !== true;
  if (direct) close(work, request, "accepted");
  return direct;
}

function removeReview(work: Work): void {
  if (reviewOf(work)?.status === "submitted") throw new Refused(400, "An open review cannot be deleted.");
  work.requests = work.requests.filter(({ id }) => id !== work.review);
  work.review = undefined;
}

function existingReview(work: Work): Submission {
  const review = reviewOf(work);
  if (!review) throw notFound("Review for draft not found");
  return review;
}

function inclusionRefusal({ work }: Found, community: Community): string | undefined {
  const isOpen = (request: Submission) => request.status === "submitted" && request.community === community.id;
  if (work.communities.includes(community.id)) return "The record is already included in this community.";
  if (work.requests.some(isOpen)) return "There is already an open inclusion request for this community.";
  if (!permissionsIn(community).can_submit_record) return "Permission denied.";
  return undefined;
}

/** Asks one community to include a published record. The outcome holds the `request`, or a `message` that says why not. */
function include(c: Context, site: Site, found: Found, asked: Json): Json {
  const community = communityById(site, asked.id);
  const message = community ? inclusionRefusal(found, community) : "The community does not exist.";
  if (!community || message) return { community_id: asked.id, message };
  const request = openRequest(site, found, "community-inclusion", community.id);
  submit(found, request, community, asked, asked.comment);
  return { community_id: community.id, request_id: request.id, request: requestView(c, site, request) };
}

/** Whether a search with these parameters lists the request. One that was never submitted is not listed. */
function passesFilters(c: Context, { status, type, record, community }: Submission): boolean {
  const wantsOpen = flag(c, "is_open");
  if (status === "created" || (wantsOpen !== undefined && wantsOpen !== (status === "submitted"))) return false;
  const values = { type, topic: `record:${record}`, receiver: `community:${community}`, created_by: `user:${ME}` };
  return Object.entries(values).every(([parameter, value]) => (c.req.query(parameter) ?? value) === value);
}

const submissionRoutes: Routes = (app, site) => {
  const base = "/api/records/:id/draft/review";

  app.get(base, (c) => answer(requestView(c, site, existingReview(owned(c, site, "draft").work))));

  app.put(base, async (c) => {
    const { receiver, type } = await readObject(c);
    return changing(c, site, "draft", (found) => {
      const { work, version } = found;
      if (version.published || version.index > 1) throw new Refused(400, "Only a first draft can be reviewed.");
      if (type !== "community-submission") throw invalid("type", "Invalid review type.");
      const community = communityById(site, isObject(receiver) && receiver.community);
      if (!community) throw notFound();
      removeReview(work);
      const request = openRequest(site, found, type, community.id);
      work.review = request.id;
      return answer(requestView(c, site, request));
    });
  });

  app.delete(base, (c) =>
    changing(c, site, "draft", ({ work }) => {
      existingReview(work);
      removeReview(work);
      return noContent();
    }),
  );

  app.post("/api/records/:id/draft/actions/submit-review", async (c) => {
    const body = await readObject(c);
    return changing(c, site, "draft", (found) => {
      const { work, version, side } = found;
      const request = existingReview(work);
      const community = communityById(site, request.community);
      if (!community || request.status !== "created") throw crashed();
      if (!permissionsIn(community).can_submit_record) throw denied();
      assertComplete(site, version, side);
      const direct = submit(found, request, community, body, body);
      if (direct) publish(site, work, version, side);
      const next_html = site.url + (direct ? `/records/${version.id}` : `/me/requests/${request.id}`);
      return answer(requestView(c, site, request, { next_html }), 202);
    });
  });

  app.post("/api/records/:id/communities", async (c) => {
    const { communities } = await readObject(c);
    if (!Array.isArray(communities)) throw invalid("communities", MISSING);
    return changing(c, site, "published", (found) => {
      const outcomes = communities.filter(isObject).map((asked) => include(c, site, found, asked));
      const processed = outcomes.filter((outcome) => "request" in outcome);
      const errors = outcomes.filter((outcome) => "message" in outcome);
      if (processed.length === 0) return answer({ errors }, 400);
      return answer({ processed, errors: errors.length > 0 ? errors : undefined });
    });
  });
};

export const reviewRoutes: Routes = (app, site) => {
  const { store } = site;
  submissionRoutes(app, site);

  function requestInPath(c: Context): { work: Work; request: Submission } {
    requireUser(c);
    const work = store.find(c.req.param("id") ?? "");
    const request = work?.requests.find(({ id }) => id === c.req.param("id"));
    if (!work || !request) throw notFound();
    return { work, request };
  }

  async function changeRequest(c: Context, change: (work: Work, request: Submission, body: Json) => Response) {
    const body = await readObject(c);
    return store.exclusively(() => {
      const { work, request } = requestInPath(c);
      const result = change(work, request, body);
      store.save(work);
      return result;
    });
  }

  app.get("/api/requests", (c) => c.redirect(`${site.url}/api/requests/${new URL(c.req.url).search}`, 308));

  app.on("GET", ["/api/requests/", "/api/user/requests"], (c) => {
    requireUser(c);
    const matchesQuery = compileQuery(c.req.query("q"), ["title"]);
    const hits = store
      .all()
      .flatMap((work) => work.requests)
      .filter((request) => passesFilters(c, request))
      .sort((a, b) => b.created.localeCompare(a.created))
      .map((request) => requestView(c, site, request))
      .filter((hit) => matchesQuery({ ...hit, uuid: hit.id }));
    return answer(pageOf(c, site, hits));
  });

  app.get("/api/requests/:id", (c) => answer(requestView(c, site, requestInPath(c).request)));

  app.get("/api/requests/:id/timeline", (c) =>
    answer(pageOf(c, site, requestInPath(c).request.events, (event) => eventView(c, site, event))),
  );

  app.post("/api/requests/:id/comments", (c) =>
    changeRequest(c, (_work, request, body) => {
      const event = addComment(request, body);
      if (!event) throw invalid("payload.content", MISSING);
      return answer(eventView(c, site, event), 201);
    }),
  );

  app.all("/api/requests/:id/comments/:comment/*", () => {
    throw notServed("Answering, editing or deleting a comment");
  });

  app.post("/api/requests/:id/actions/:action", (c) =>
    changeRequest(c, (work, request, body) => {
      if (c.req.param("action") !== "cancel") throw denied();
      if (request.status !== "submitted") throw new Refused(400, "Error for action 'cancel': the request is not open.");
      close(work, request, "cancelled");
      addComment(request, body);
      return answer(requestView(c, site, request));
    }),
  );
};
