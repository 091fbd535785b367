// Requests to join a community are switched on behind nginx, and off on every other port.
import { expect, test } from "vitest";
import { communityOn } from "../support/communities.js";
import { command, done, INDEXED } from "../support/records.js";
import { realServer } from "../support/servers.js";

const founder = realServer().as("administrator");
const outsider = realServer().as("outsider");

test("someone asks to join, once, and becomes a member in the role that a manager chose", async () => {
  const { slug } = await communityOn(founder);
  expect((await command(outsider, "community", "join", slug)).error).toBe("invitation_only");
  await done(founder, "community", "update", slug, "--membership-requests");

  const { joined, request } = await done(outsider, "community", "join", slug, "--message", "I study *tides*.");
  expect(joined).toBe(false);
  expect((await done(outsider, "community", "join", slug)).request.id).toBe(request.id);
  const pending = () => done(founder, "community", "pending", slug);
  await expect.poll(pending, INDEXED).toMatchObject([{ kind: "request", requestId: request.id }]);

  await done(founder, "community", "set-role", slug, "outsider", "--role", "curator");
  await done(founder, "request", "accept", request.id);
  expect(await done(outsider, "community", "show", slug)).toMatchObject({ role: "curator" });
  await done(founder, "community", "delete", slug, "--yes");
});
