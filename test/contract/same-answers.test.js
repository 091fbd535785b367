// Wherever the practice repository is kinder than the real server, it hides a fault. So both are put into the same
// states, and their answers are compared field by field.
import { expect, test } from "vitest";
import { openPractice } from "../../src/practice/index.js";
import { folder } from "../support/folder.js";
import { eachServer, uniqueTitle } from "../support/servers.js";
import { eventually, metadata, wire } from "../support/wire.js";

const RESTRICTED_FILES = { record: "public", files: "restricted" };
const EMBARGO = { active: true, until: "2099-01-01" };

/** Each of these makes a record, and returns it as the server last gave it. */
const STATES = {
  "a draft": (api, body) => api.ready(body),
  "a draft that was saved after its upload": async (api, body) => saveAgain(api, await api.ready(body), body),
  "a public record": (api, body) => api.published(body),
  "a record with restricted files": (api, body) => api.published({ ...body, access: RESTRICTED_FILES }),
  "an embargoed record": (api, body) => api.published({ ...body, access: { ...RESTRICTED_FILES, embargo: EMBARGO } }),
  "a restricted record": (api, body) =>
    api.published({ ...body, access: { record: "restricted", files: "restricted" } }),
  "a metadata-only record": async (api, body) => api.publish(await api.draft({ ...body, files: { enabled: false } })),
  "a correction": async (api, body) => (await api.post((await api.published(body)).links.draft)).body,
  "a next version": async (api, body) => {
    const { body: draft } = await api.post((await api.published(body)).links.versions);
    await api.post(`${draft.links.self}/actions/files-import`);
    return saveAgain(api, draft, body);
  },
};

async function saveAgain(api, draft, body) {
  return (await api.put(draft.links.self, body)).body;
}

/** Ids, times and addresses differ from server to server. For these, only the kind of value is compared. */
const OWN_TO_EACH_SERVER = /(^|\.)(id|created|updated|revision_id|identifier|user|mimetype)$|^links\./;

/** What only the real server says, and no guard relies on. */
const ONLY_REAL = [
  /^ui\.(?!access_status\.id$|is_draft$)/,
  /^metadata\.resource_type\.title\.(?!en$)/,
  /^(deletion_status\.|media_files\.|expires_at$)/,
  /^links\.(archive|archive_media|communities-suggestions|media_files|\w+_doi_html|self_iiif_\w+)$/,
  /^files\.entries\.a\.txt\.(ext|links\.\w+|storage_class)$/,
];

/** Every plain value of an answer by its dotted path. `null` and an empty container count as no value. */
function fieldsOf(value, path = []) {
  if (value === null || value === undefined) return [];
  if (typeof value === "object") return Object.entries(value).flatMap(([key, part]) => fieldsOf(part, [...path, key]));
  const name = path.join(".");
  return [[name, OWN_TO_EACH_SERVER.test(name) ? typeof value : value]];
}

function comparable(answer, leftOut) {
  return Object.fromEntries(fieldsOf(answer).filter(([name]) => !leftOut.some((pattern) => pattern.test(name))));
}

/** The record as it is read, and as the owner's search lists it. */
async function answersFor(api, make, body) {
  const { id, is_draft, links } = await make(api, body);
  const read = await api.read(links.self);
  const hit = await eventually(async () => {
    const hits = await api.search("/api/user/records", { q: `id:"${id}"`, allversions: true });
    expect(hits).toMatchObject([{ is_draft, metadata: { publication_date: read.metadata.publication_date } }]);
    return hits[0];
  });
  return { read, hit };
}

eachServer(
  "the answers about a record",
  (server) => {
    test.for(Object.keys(STATES))(
      "list the files of %s in a search hit, unless they alone are held back",
      async (state) => {
        const { read, hit } = await answersFor(wire(server), STATES[state], { metadata: metadata() });
        const areListed = !read.is_draft && read.access.files === read.access.record;
        expect(Object.keys(hit.files.entries ?? {})).toEqual(areListed ? Object.keys(read.files.entries ?? {}) : []);
      },
    );

    test.runIf(server.kind === "disk" && server.release === 14).for(Object.keys(STATES))(
      "are the same on the practice repository for %s",
      async (state) => {
        const body = { metadata: metadata({ title: uniqueTitle() }) };
        const real = await answersFor(wire(server), STATES[state], body);
        const practice = await answersFor(wire(await openPractice({ dir: folder() })), STATES[state], body);
        for (const answer of ["read", "hit"]) {
          expect.soft(comparable(practice[answer], []), answer).toEqual(comparable(real[answer], ONLY_REAL));
        }
      },
    );
  },
  { ports: ["disk"] },
);
