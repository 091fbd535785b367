import { expect, test } from "vitest";
import { createClient } from "../../src/sdk/client.js";
import { folder } from "../support/folder.js";
import { practiceServer, uniqueTitle } from "../support/servers.js";

const server = practiceServer();

test("a term is not refused because one answer had another entry in its place", async () => {
  let searches = 0;
  const garbleFirstSearch = async (url, init) => {
    const answer = await (server.fetch ?? fetch)(url, init);
    if (!String(url).includes("/vocabularies/resourcetypes") || searches++ > 0) return answer;
    return Response.json({ hits: { hits: [{ id: "software" }], total: 1 } });
  };
  const client = createClient({ url: server.url, token: server.token, stateDir: folder(), fetch: garbleFirstSearch });
  const draft = await client.drafts.create({ title: uniqueTitle(), type: "dataset" });
  expect([draft.metadata.resource_type.id, searches]).toEqual(["dataset", 2]);
});
