import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { linkAddress } from "../../src/sdk/endpoints/links.js";
import { profileFor, STOCK_PROFILE } from "../../src/sdk/profile.js";
import {
  accessInCommunity,
  accessRefusal,
  accessStatus,
  changeAccess,
  liftedEmbargo,
  opensAccess,
} from "../../src/sdk/rules/access.js";
import { expiryDay, expiryRefusal, linkPermissionRefusal } from "../../src/sdk/rules/sharing.js";
import { community, NOW, record } from "./fixtures.js";

const profile = STOCK_PROFILE;
const until = (day) => ({ embargo: { active: true, until: day } });
const open = { record: "public", files: "public" };
const filesShut = { record: "public", files: "restricted" };
const shut = { record: "restricted", files: "restricted" };
const embargoed = { ...filesShut, ...until("2031-01-01") };

test.each([
  [open, "public"],
  [{ ...open, ...until("2031-01-01") }, "public"],
  [filesShut, "files_restricted"],
  [shut, "restricted"],
  [embargoed, "files_embargoed"],
  [{ ...shut, ...until("2031-01-01") }, "embargoed"],
])("%j is %s", (access, status) => {
  expect(accessStatus(access)).toBe(status);
});

test("an embargo counts as lifted once its day has passed, not when it was called off", () => {
  const ended = (day) => ({ ...open, embargo: { active: false, until: day, reason: "Paper" } });
  expect(liftedEmbargo(ended("2030-06-15"), NOW)).toEqual({ on: "2030-06-15", reason: "Paper" });
  expect(liftedEmbargo(ended("2030-06-16"), NOW)).toBeUndefined();
});

describe("changeAccess", () => {
  test.each([
    [open, { record: "restricted" }, "restricted"],
    [embargoed, { files: "public" }, "public"],
    [embargoed, { embargo: null }, "files_restricted"],
    [embargoed, { record: "public" }, "files_embargoed"],
    [embargoed, { record: "restricted" }, "embargoed"],
    [{ ...shut, ...until("2031-01-01") }, { record: "public" }, "files_restricted"],
  ])("%j with %j is %s", (before, change, status) => {
    const after = changeAccess(before, change);
    expect([accessStatus(after), after.embargo.active]).toEqual([status, status.endsWith("embargoed")]);
  });

  test("a new reason keeps the date", () => {
    expect(changeAccess(embargoed, { embargo: { reason: "Paper" } }).embargo).toEqual({
      active: true,
      until: "2031-01-01",
      reason: "Paper",
    });
  });

  test("a restricted community restricts record and files, with no end", () => {
    const after = accessInCommunity(embargoed, community({ visibility: "restricted" }));
    expect(after).toEqual({ ...shut, embargo: { active: false } });
    expect(accessInCommunity(embargoed, community())).toEqual(embargoed);
  });
});

test("opensAccess holds exactly when some day shows the public more than before", () => {
  const days = ["2031-01-01", "2032-01-01", "2033-01-01"];
  const access = fc
    .tuple(fc.constantFrom(open, filesShut, shut), fc.constantFrom({}, ...days.map(until)))
    .map(([base, embargo]) => ({ ...base, ...embargo }));
  const shown = ({ record, files, embargo }, day) =>
    embargo && embargo.until <= day ? 2 : Number(record === "public") + Number(files === "public");
  const opens = (before, after) => ["2030-01-01", ...days].some((day) => shown(after, day) > shown(before, day));
  fc.assert(
    fc.property(access, access, (before, after) => opensAccess(before, after) === opens(before, after)),
    { seed: 5, numRuns: 600 },
  );
});

describe("accessRefusal", () => {
  const old = { created: "2030-05-16T12:00:00Z" };
  const lab = community({ visibility: "restricted" });
  test.each([
    [embargoed, {}, undefined],
    [{ ...open, ...until("2031-01-01") }, {}, "embargo_restricts_nothing"],
    [embargoed, { hasFiles: false }, "embargo_without_files"],
    [{ ...filesShut, ...until(undefined) }, {}, "embargo_needs_date"],
    [{ ...filesShut, ...until("2031-02-30") }, {}, "bad_date"],
    [{ ...filesShut, ...until("2030-06-15") }, {}, "date_not_future"],
    [{ record: "restricted", files: "public" }, {}, "files_follow_record"],
    [shut, { record: record("published") }, undefined],
    [shut, { record: record("published", old) }, "grace_period_over"],
    [shut, { record: record("published", old), profile: { ...profile, gracePeriodDays: 31 } }, undefined],
    [shut, { record: record("published", { ...old, access: shut }) }, undefined],
    [filesShut, { record: record("published", old) }, undefined],
    [shut, { profile: profileFor("https://zenodo.org") }, "no_restricted_records"],
    [filesShut, { community: lab }, "community_needs_restricted"],
    [{ ...shut, ...until("2031-01-01") }, { community: lab }, "embargo_restricted_community"],
  ])("case %#", (access, context, code) => {
    expect(accessRefusal(access, { profile, now: NOW, ...context })?.code).toBe(code);
  });
});

describe("links", () => {
  test.each([
    ["30d", "2030-07-15", undefined],
    ["2031-01-01", "2031-01-01", undefined],
    ["", undefined, undefined],
    ["never", undefined, undefined],
    ["0d", "2030-06-15", "date_not_future"],
    ["next week", "next week", "bad_expiry"],
  ])("the expiry %j", (expires, day, code) => {
    expect([expiryDay(expires, NOW), expiryRefusal(expires, NOW)?.code]).toEqual([day, code]);
  });

  test("a draft takes no view link, and no link manages", () => {
    expect(linkPermissionRefusal(record(), "view").code).toBe("view_link_on_draft");
    expect(linkPermissionRefusal(record(), "preview")).toBeUndefined();
    expect(linkPermissionRefusal(record("published"), "view")).toBeUndefined();
    expect(linkPermissionRefusal(record("published"), "manage").code).toBe("bad_permission");
  });

  test("the address is the page that suits the level, also where the server has no preview link", () => {
    const links = { self_html: "https://r.example/uploads/1", record_html: "https://r.example/records/1" };
    const address = (permission) => linkAddress({ links }, { permission, token: "T" });
    expect(["view", "preview", "edit"].map(address)).toEqual([
      "https://r.example/records/1?token=T",
      "https://r.example/records/1?preview=1&token=T",
      "https://r.example/uploads/1?token=T",
    ]);
  });
});
