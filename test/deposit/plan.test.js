// States that no server can be put in on demand, given straight to the pure plan.
import { describe, expect, test } from "vitest";
import { plan } from "../../src/sdk/deposit/plan/plan.js";
import { parseRef } from "../../src/sdk/endpoints/record-ref.js";
import { readRecord } from "../../src/sdk/metadata/read.js";
import { STOCK_PROFILE } from "../../src/sdk/profile.js";

const DATA = { title: "Tides", type: "dataset", creators: [{ organization: "Observatory" }], publisher: "Us" };
const local = { key: "a", size: 1 };

async function intent(data, choices = {}) {
  return {
    profile: STOCK_PROFILE,
    input: await readRecord([{ ...DATA, ...data }]),
    files: [local],
    sources: { archives: [] },
    otherRecordFiles: [],
    places: { data: [], meta: [] },
    ...choices,
  };
}

async function seen(more) {
  const { metadata } = (await readRecord([{ ...DATA, date: "2019" }])).patch;
  const record = {
    id: "aaaaa-11111",
    created: "2019-01-01T00:00:00Z",
    updated: "2019-01-01T00:00:00Z",
    revision_id: 4,
    status: "published",
    is_draft: false,
    is_published: true,
    metadata,
    custom_fields: {},
    pids: {},
    access: { record: "public", files: "public" },
    files: { enabled: true, count: 1 },
    versions: { index: 1 },
    parent: { id: "bbbbb-22222", pids: {}, access: { grants: [] } },
    ...more,
  };
  return { record, files: [{ ...local, state: "same", local, checksum: "md5:0" }] };
}

const types = ({ steps }) => steps.map(({ type }) => type);
const thrown = (work) => {
  try {
    return work();
  } catch (error) {
    return error;
  }
};

describe("an embargo date in the past", () => {
  const access = { files: "restricted", embargo: { until: "2020-01-01" } };
  const lifted = { access: { record: "public", files: "public", embargo: { active: false, until: "2020-01-01" } } };

  test("is satisfied where the embargo was lifted", async () => {
    expect(plan(await intent({ access }), { latest: await seen(lifted), shares: [] }).outcome).toBe("unchanged");
  });

  test("does not lock the next version's files again", async () => {
    const next = plan(await intent({ access, version: "2" }), { latest: await seen(lifted), shares: [] });
    expect([next.outcome, next.body.access.files]).toEqual(["new-version", "public"]);
  });

  test("is an error on a new record", async () => {
    const wish = await intent({ access });
    expect(thrown(() => plan(wish, { shares: [] })).problems).toMatchObject([{ code: "date_not_future" }]);
  });
});

test("a record cannot be restricted after the grace period", async () => {
  const [wish, latest] = [await intent({ access: { record: "restricted" } }), await seen()];
  expect(thrown(() => plan(wish, { latest, shares: [] })).problems).toMatchObject([{ code: "grace_period_over" }]);
});

test("a new version gets today's date, not the last version's", async () => {
  const next = plan(await intent({ version: "2" }), { latest: await seen(), shares: [] });
  expect(next.body.metadata.publication_date).toMatch(/^20[2-9]\d-\d\d-\d\d$/);
  expect(types(next)).toEqual(["new-version", "save", "import-files"]);
});

test("a new version cannot take the last version's own DOI", async () => {
  const latest = await seen({ pids: { doi: { provider: "external", identifier: "10.1234/x" } } });
  const wish = await intent({ version: "2", doi: "10.1234/X" });
  expect(thrown(() => plan(wish, { latest, shares: [] })).problems).toMatchObject([{ field: "pids.doi" }]);
});

describe("a draft", () => {
  const draft = (status, more) => seen({ status, is_draft: true, is_published: false, ...more });

  test("whose submission expired starts again once it has changed", async () => {
    const parent = { id: "p", pids: {}, access: { grants: [] }, review: { receiver: { community: "c" } } };
    const remote = { draft: await draft("expired", { parent }), community: { id: "c", slug: "sea" }, shares: [] };
    const same = await intent({}, { submit: true });
    expect(thrown(() => plan(same, remote)).code).toBe("review_expired");
    const changed = await intent({ version: "2" }, { submit: true });
    expect(types(plan(changed, remote))).toEqual(["save", "set-community", "submit"]);
  });

  test("of an unknown status is not touched", async () => {
    const [wish, found] = [await intent({}), await draft("quarantined")];
    expect(thrown(() => plan(wish, { draft: found, shares: [] })).code).toBe("unknown_status");
  });

  test("loses its files before it becomes metadata-only, and only with --prune", async () => {
    const remote = { draft: { ...(await draft("draft")), files: [{ ...local, state: "extra" }] }, shares: [] };
    const wish = await intent({ metadata_only: true }, { files: [] });
    expect(thrown(() => plan(wish, remote)).code).toBe("has_files");
    expect(types(plan({ ...wish, prune: true }, remote))).toEqual(["remove-files", "save"]);
  });
});

test.each([
  [" abcde-12345 ", { id: "abcde-12345" }],
  ["doi:10.5281/zenodo.7", { doi: "10.5281/zenodo.7" }],
  ["https://doi.org/10.1234%2Fa%3Cb", { doi: "10.1234/a<b" }],
  ["https://zenodo.org/doi/10.5281/zenodo.7", { doi: "10.5281/zenodo.7" }],
  ["zenodo.org/record/7", { id: "7", server: "https://zenodo.org" }],
  ["https://x.org/rdm/api/records/7/draft", { id: "7", server: "https://x.org/rdm" }],
  ["https://x.org/uploads/7?token=s", { id: "7", server: "https://x.org", linkToken: "s" }],
])("%s names a record", (typed, parsed) => {
  expect(parseRef(typed)).toEqual(parsed);
});

test("an address that names no record is refused without its secret", () => {
  const error = thrown(() => parseRef("https://x.org/nothing?token=secret"));
  expect([error.code, error.message.includes("secret")]).toEqual(["bad_record", false]);
});
