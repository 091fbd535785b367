import { expect, test } from "vitest";
import { eachServer, release } from "../support/servers.js";
import { eventually, wire } from "../support/wire.js";

function review(server) {
  const api = wire(server);
  const community = (slug) => api.read(`/api/communities/${slug}`);
  const choose = (draft, id) =>
    api.put(draft.links.review, { receiver: { community: id }, type: "community-submission" });

  /** A complete draft with this community chosen. */
  async function draftFor(slug) {
    const draft = await api.ready();
    expect((await choose(draft, (await community(slug)).id)).status).toBe(200);
    return api.read(draft.links.self);
  }
  const submit = (draft, body = {}) => api.post(draft.links["submit-review"], body);

  test("what you may do in a community comes with the vendor type only", async () => {
    const may = async (slug) => (await community(slug)).ui.permissions;
    const permissions = [await may("open-science"), await may("direct"), await may("members-only")];
    expect(permissions.map((one) => one.can_include_directly)).toEqual([false, true, false]);
    // InvenioRDM 12 lets anyone submit, and so does not say who may.
    const maySubmit = release === 12 ? [undefined, undefined, undefined] : [true, true, false];
    expect(permissions.map((one) => one.can_submit_record)).toEqual(maySubmit);
    expect((await api.read("/api/communities/direct", { headers: { accept: "application/json" } })).ui).toBeUndefined();
    const mine = (await api.search("/api/user/communities", { size: 100 })).map(({ slug }) => slug);
    expect(mine).toEqual(expect.arrayContaining(["direct", "private-lab"]));
    expect(mine).not.toContain("open-science");
  });

  test("a review takes a community's id, not its slug", async () => {
    expect((await choose(await api.draft(), "open-science")).status).toBe(404);
  });

  test("a draft with a community cannot be published plainly until the review is removed", async () => {
    const draft = await draftFor("open-science");
    expect(draft).toMatchObject({ status: "draft_with_review", parent: { review: { status: "created" } } });
    expect((await api.post(draft.links.publish)).status).toBe(400);
    expect((await api.delete(draft.links.review)).status).toBe(204);
    expect((await api.get(draft.links.review)).status).toBe(404);
    await api.publish(draft);
  });

  test("where you may include directly, submitting publishes at once", async () => {
    const draft = await draftFor("direct");
    const { status, body } = await submit(draft);
    expect([status, body.status, body.links.next_html]).toEqual([202, "accepted", draft.links.record_html]);
    expect((await api.read(draft.links.record)).parent.communities.ids).toEqual([body.receiver.community]);
  });

  test("`require_review` gets a review even there", async () => {
    const draft = await draftFor("direct");
    expect((await submit(draft, { require_review: true })).body.status).toBe("submitted");
    expect((await api.get(draft.links.record)).status).toBe(404);
  });

  test("a community that is closed to you can be chosen, and only the submission fails, except on 12", async () => {
    expect((await submit(await draftFor("members-only"))).status).toBe(release === 12 ? 202 : 403);
  });

  test("a restricted community takes a public record for review", async () => {
    expect((await submit(await draftFor("private-lab"))).body.status).toBe("submitted");
  });

  test("in review, nothing can be deleted or submitted again until it is cancelled", async () => {
    const draft = await draftFor("open-science");
    const { body: request } = await submit(draft);
    expect((await api.read(draft.links.self)).status).toBe("in_review");
    expect((await api.delete(draft.links.self)).status).toBe(400);
    expect((await api.delete(draft.links.review)).status).toBe(400);
    expect((await submit(draft)).status).toBe(500);
    expect((await api.post(`${request.links.self}/actions/accept`, {})).status).toBe(403);
    expect((await api.post(request.links.actions.cancel, {})).body).toMatchObject({
      status: "cancelled",
      is_open: false,
    });
    expect((await api.post(request.links.actions.cancel, {})).status).toBe(400);
    expect((await api.read(draft.links.self)).status).toBe("draft");
  });

  test("a submission is among your requests, with its comments", async () => {
    const draft = await draftFor("open-science");
    const { body: request } = await submit(draft, { payload: { content: "Please look.", format: "html" } });
    expect((await api.post(request.links.comments, { payload: { content: "Thanks.", format: "html" } })).status).toBe(
      201,
    );
    const query = { topic: `record:${draft.id}` };
    await eventually(async () => {
      expect(await api.search("/api/user/requests", { ...query, is_open: true })).toMatchObject([{ id: request.id }]);
      const said = (await api.search(request.links.timeline, {})).map(({ payload }) => payload.content);
      expect(said).toEqual(["Please look.", "Thanks."]);
    });
    expect(await api.search("/api/user/requests", { ...query, is_open: false })).toEqual([]);
  });

  test("the list of requests is behind a redirect to its address with a slash", async () => {
    const { status, headers } = await api.get("/api/requests?size=1");
    expect([status, headers.get("location")]).toEqual([308, `${server.url}/api/requests/?size=1`]);
    expect((await api.get(headers.get("location"))).status).toBe(200);
  });

  test("a published record joins a community, at once or by request, and only once", async () => {
    const record = await api.published();
    // InvenioRDM 12 fails to write this answer in its own media type.
    const headers = release === 12 ? { accept: "application/json" } : {};
    const join = async (slug) =>
      api.post(record.links.communities, { communities: [{ id: (await community(slug)).id }] }, { headers });
    expect((await join("direct")).body.processed).toMatchObject([{ request: { status: "accepted" } }]);
    expect((await join("open-science")).body.processed).toMatchObject([{ request: { status: "submitted" } }]);
    expect((await join("direct")).status).toBe(400);
    expect((await join("members-only")).status).toBe(release === 12 ? 200 : 400);
    expect((await api.read(record.links.self)).parent.communities.ids).toHaveLength(1);
  });
}

eachServer("communities and review", review, { ports: ["disk"] });
