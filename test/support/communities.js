import { randomUUID } from "node:crypto";

export const uniqueSlug = () => `test-${randomUUID().slice(0, 8)}`;

/** A new community that the user of `server` owns. */
export function communityOn(server, settings = {}) {
  return server.client().communities.create({ slug: uniqueSlug(), title: "Scratch", ...settings });
}
