import { describe, expect, test } from "vitest";
import { InputError } from "../../src/sdk/errors.js";
import { profileFor, STOCK_PROFILE } from "../../src/sdk/profile.js";
import { recordActions } from "../../src/sdk/rules/actions.js";
import { communityRefusal, communityWarning } from "../../src/sdk/rules/community.js";
import { deletionFormRefusal, deletionRefusal } from "../../src/sdk/rules/deletion.js";
import { discardDoiRefusal, doiRefusal } from "../../src/sdk/rules/doi.js";
import { refuse } from "../../src/sdk/rules/reasons.js";
import { enforce } from "../../src/sdk/rules/refusal.js";
import {
  cancelReviewRefusal,
  deleteDraftRefusal,
  newVersionRefusal,
  publishRefusal,
  removeReviewRefusal,
  setReviewRefusal,
  submitRefusal,
} from "../../src/sdk/rules/status.js";
import { asEditor, community, NOW, record } from "./fixtures.js";

const profile = STOCK_PROFILE;
const zenodo = profileFor("https://zenodo.org");

const RULES = {
  publish: publishRefusal,
  submit: submitRefusal,
  set: setReviewRefusal,
  remove: removeReviewRefusal,
  cancel: cancelReviewRefusal,
  delete: deleteDraftRefusal,
};
const allowed = (subject) => Object.keys(RULES).filter((verb) => !RULES[verb](subject));

test.each([
  ["draft", ["publish", "set", "delete"]],
  ["new_version_draft", ["publish", "delete"]],
  ["draft_with_review", ["submit", "set", "remove", "delete"]],
  ["in_review", ["cancel"]],
  ["declined", ["set", "remove", "delete"]],
  ["expired", ["set", "remove", "delete"]],
  ["published", []],
])("the status %s allows %j", (status, verbs) => {
  expect(allowed(record(status))).toEqual(verbs);
});

test("a correction can be published or discarded, and nothing else", () => {
  expect(allowed(record("published", { is_draft: true }))).toEqual(["publish", "delete"]);
});

test("an editor neither publishes nor touches the review", () => {
  expect(allowed(asEditor("draft"))).toEqual(["delete"]);
  expect(submitRefusal(asEditor("draft_with_review"))).toMatchObject({ code: "not_manager", kind: "permission" });
});

test.each(["archived", "constructor"])("the unknown status %s is an error", (status) => {
  expect(() => publishRefusal(record(status))).toThrow(expect.objectContaining({ code: "unknown_status" }));
});

test("a record with its own DOI gets no new version on Zenodo", () => {
  const own = record("published", { pids: { doi: { provider: "external", identifier: "10.1234/x" } } });
  expect(newVersionRefusal(own, profile)).toBeUndefined();
  expect(newVersionRefusal(own, zenodo).code).toBe("external_doi_version");
  expect(newVersionRefusal(record("draft"), profile).code).toBe("not_published");
});

test("a refusal is worded with its parameters and thrown as its kind", () => {
  const refusal = refuse("bad_permission", { permission: "own", choices: "view, edit" });
  expect([refusal.reason, refusal.hint]).toEqual(['"own" is not a level here.', "Choose from view, edit."]);
  expect(() => enforce(refusal)).toThrow(InputError);
});

describe("the form's buttons", () => {
  const WAYS_OUT = ["publish", "publishWithoutCommunity", "publishToCommunity", "submitReview", "changeCommunity"];
  const enabled = (facts) => {
    const actions = recordActions({ profile, ...facts });
    return WAYS_OUT.filter((name) => actions[name].shown && !actions[name].refusal);
  };
  const why = (name, facts) => recordActions({ profile, now: NOW, ...facts })[name].refusal?.code;
  const direct = community({ direct: true });

  test.each([
    ["draft", undefined, ["publish"]],
    ["draft", community(), ["publishWithoutCommunity", "submitReview"]],
    ["draft_with_review", direct, ["publishWithoutCommunity", "publishToCommunity", "submitReview"]],
    ["in_review", direct, []],
    ["declined", direct, ["publishWithoutCommunity", "changeCommunity"]],
    ["expired", community(), ["publishWithoutCommunity", "changeCommunity"]],
    ["new_version_draft", direct, ["publish"]],
    ["published", direct, []],
  ])("%s, case %#", (status, chosen, names) => {
    expect(enabled({ record: record(status), community: chosen })).toEqual(names);
  });

  test.each([
    [{ record: asEditor("draft") }, "not_manager"],
    [{ record: record(), busy: true }, "busy"],
    [{}, "no_files"],
    [{ files: { enabled: true, count: 2, unfinished: 1 } }, "files_unfinished"],
    [{ files: { enabled: false, count: 0, unfinished: 0 } }, undefined],
  ])("publishing with %j: %s", (facts, code) => {
    expect(why("publish", facts)).toBe(code);
  });

  test("the others give their reasons", () => {
    expect(why("selectCommunity", { record: record("declined") })).toBe("review_declined");
    expect(why("share", { record: asEditor("draft") })).toBe("cannot_share");
    expect(why("share", {})).toBe("not_saved");
    expect(why("newVersion", { record: record("published"), mayEdit: false })).toBe("cannot_version");
    expect(why("changeFiles", { record: record("published", { is_draft: true }) })).toBe("files_locked");
    expect(why("metadataOnly", { record: record() })).toBe("has_files");
    expect(why("publicRecord", { community: community({ visibility: "restricted" }) })).toBe(
      "community_needs_restricted",
    );
  });

  test("some are shown only where they mean something", () => {
    const shown = (name, facts) => recordActions({ profile, ...facts })[name].shown;
    const empty = { files: { enabled: true, count: 0 } };
    expect(shown("importFiles", { record: record("new_version_draft", empty) })).toBe(true);
    expect(shown("importFiles", { record: record("new_version_draft") })).toBe(false);
    expect(shown("importFiles", { record: record("draft", empty) })).toBe(false);
    expect(shown("filesAccess", { record: record() })).toBe(true);
    expect(shown("filesAccess", { record: record("draft", empty) })).toBe(false);
    expect(shown("filesAccess", { record: record(), access: { record: "restricted", files: "restricted" } })).toBe(
      false,
    );
    expect(shown("metadataOnly", { profile: zenodo })).toBe(false);
  });
});

describe("communities", () => {
  const access = { record: "public" };
  test.each([
    [community(), {}, undefined],
    [community({ submit: false }), {}, "community_members_only"],
    [community(), { publish: true }, "community_needs_review"],
    [community({ direct: true }), { publish: true }, undefined],
    [community({ visibility: "restricted" }), {}, "community_needs_restricted"],
    [community({ visibility: "restricted" }), { access: { record: "restricted" } }, undefined],
    [community({ is_ghost: true }), {}, "community_gone"],
  ])("case %#", (subject, options, code) => {
    expect(communityRefusal(subject, { access, ...options })?.code).toBe(code);
  });

  test("a theme is a warning, not a refusal", () => {
    const themed = community({ theme: { enabled: true } });
    expect(communityRefusal(themed, { access })).toBeUndefined();
    expect(communityWarning(themed).code).toBe("community_themed");
  });
});

describe("DOIs", () => {
  const optional = { ...profile, doiRequired: false };
  const reserved = { pids: { doi: { provider: "datacite", identifier: "10.5072/x" } } };
  test.each([
    [{}, { profile }, undefined],
    [{}, { profile, choice: "not-needed" }, "doi_required"],
    [{}, { profile, choice: "external" }, "doi_missing"],
    [{}, { profile: { ...profile, managedDoi: false } }, "doi_missing"],
    [{}, { profile: { ...profile, externalDoi: false }, choice: "external" }, "no_external_doi"],
    [{}, { profile: optional }, undefined],
    [{}, { profile: optional, choice: "managed" }, "doi_needed_publish"],
    [{}, { profile: optional, choice: "managed", action: "submit" }, "doi_needed_submit"],
    [reserved, { profile: optional, choice: "managed", action: "submit" }, undefined],
    [{ ...reserved, is_published: true }, { profile, choice: "external" }, "doi_registered"],
  ])("case %#", (more, options, code) => {
    expect(doiRefusal(record("draft", more), options)?.code).toBe(code);
  });

  test("only a reserved DOI of a draft can be discarded", () => {
    expect(discardDoiRefusal(record("draft", reserved))).toBeUndefined();
    expect(discardDoiRefusal(record("published", reserved)).code).toBe("doi_registered");
    expect(discardDoiRefusal(record()).code).toBe("doi_not_reserved");
  });
});

describe("deleting a published record", () => {
  const published = record("published");
  const form = { reason: "duplicate", comment: "x".repeat(25), acknowledged: true };
  const checklist = [{ name: "files", label: "Do you want other files?", message: "Make a new version." }];

  test.each([
    [{}, {}, undefined],
    [{ reason: " " }, {}, "deletion_needs_reason"],
    [{ comment: ` ${"x".repeat(24)} ` }, {}, "deletion_needs_comment"],
    [{ comment: "🌊".repeat(13) }, {}, "deletion_needs_comment"],
    [{ comment: undefined }, { immediateDeletionDays: 30 }, undefined],
    [{ comment: undefined }, { immediateDeletionDays: 5 }, "deletion_needs_comment"],
    [{ acknowledged: { permanent: true } }, {}, "deletion_unacknowledged"],
    [{}, { deletionChecklist: checklist }, "deletion_unanswered"],
    [{ checklist: { files: true } }, { deletionChecklist: checklist }, "deletion_checklist"],
    [{ checklist: { files: false } }, { deletionChecklist: checklist }, undefined],
  ])("%j on a server with %j: %s", (change, facts, code) => {
    const context = { record: published, profile: { ...profile, ...facts }, now: NOW };
    expect(deletionFormRefusal({ ...form, ...change }, context)?.code).toBe(code);
  });

  test("Zenodo allows it for 30 days, and an older server not at all", () => {
    expect(deletionRefusal(published, zenodo, NOW)).toBeUndefined();
    expect(deletionRefusal(published, zenodo, new Date("2030-07-11")).code).toBe("deletion_too_late");
    expect(deletionRefusal({ ...published, links: {} }, profile).code).toBe("deletion_unavailable");
  });
});
