import { vi } from "vitest";
import { STOCK_PROFILE } from "../../src/sdk/profile.js";

const DAY = "2024-11-30T12:00:00+00:00";

export const OWNER = { type: "person", id: "1", name: "Ada Owner", username: "ada", you: true };
export const BEN = { type: "person", id: "2", name: "Ben Colleague", username: "ben", you: false };
export const CY = { type: "person", id: "3", name: "Cy Curator", username: "cy", you: false };
export const LAB = { type: "group", id: "lab", name: "lab", description: "The lab" };

export function aRecord(fields = {}) {
  return {
    id: "abcde-12345",
    status: "draft",
    is_draft: true,
    is_published: false,
    updated: DAY,
    metadata: { title: "Tides" },
    pids: {},
    custom_fields: {},
    access: { record: "public", files: "public" },
    files: { enabled: true },
    links: { self_html: "https://repo.test/uploads/abcde-12345" },
    parent: { access: { owned_by: { user: "1" }, grants: [] } },
    ...fields,
  };
}

export function aLink(fields = {}) {
  const url = `https://repo.test/records/abcde-12345?token=${"s3cret".repeat(40)}`;
  return { id: "l1", name: "Reviewers", permission: "preview", created: DAY, expires: null, url, ...fields };
}

export function aRequest(fields = {}) {
  return {
    id: "r1",
    type: "community-submission",
    title: "Tides",
    status: "submitted",
    is_open: true,
    created: DAY,
    updated: DAY,
    created_by: { user: "2" },
    receiver: { community: "open-science" },
    topic: { record: "abcde-12345" },
    links: { actions: { accept: "a", decline: "d" } },
    ...fields,
  };
}

function pageOf(all, { page = 1, size }) {
  return { hits: all.slice((page - 1) * size, page * size), total: all.length, hasNext: page * size < all.length };
}

/** A client that answers from `held` and records its writes: for what screens draw, and for answers a server rarely gives. */
export function standIn({ profile, ...given } = {}) {
  const held = {
    record: aRecord(),
    owner: OWNER,
    people: [{ ...BEN, permission: "preview" }],
    groups: [],
    links: [],
    settings: {
      allow_user_requests: false,
      allow_guest_requests: false,
      accept_conditions_text: null,
      secret_link_expiration: 0,
    },
    records: [aRecord()],
    requests: [aRequest()],
    timeline: [{ id: "e1", kind: "comment", author: "Ben Colleague", created: DAY, text: "Please have a look." }],
    ...given,
  };
  const write = () => vi.fn(async () => {});
  const client = {
    url: "https://repo.test",
    profile: { ...STOCK_PROFILE, ...profile },
    me: async () => ({ id: "1", email: "ada@repo.test" }),
    access: { sharing: vi.fn(async () => ({ ...held })), updateSettings: vi.fn(async () => held.settings) },
    grants: { add: write(), update: write(), delete: write() },
    links: { create: write(), update: write(), delete: write() },
    users: { search: async (text) => [OWNER, BEN, CY].filter(({ username }) => text && username.startsWith(text)) },
    groups: { search: async () => [LAB] },
    drafts: { get: async () => held.record, checkStored: async () => ({ problems: [] }) },
    communities: {
      searchPage: async (query) =>
        pageOf([{ id: "c1", slug: "open", metadata: { title: "Open Science" }, role: "curator" }], query),
      members: { listPage: async (_, query) => pageOf([{ ...CY, role: "owner" }], query) },
    },
    records: {
      searchPage: async (query) => pageOf(held.records, query),
      minePage: vi.fn(async (query) =>
        pageOf(
          held.records.filter(({ metadata }) => metadata.title.includes(query.text)),
          query,
        ),
      ),
    },
    requests: {
      list: () => held.requests,
      listPage: async (query) => pageOf(held.requests, query),
      get: async ({ id }) => held.requests.find((request) => request.id === id),
      timeline: async () => held.timeline,
      comment: async (_, text) => ({ id: "new", kind: "comment", author: "Ada Owner", you: true, created: DAY, text }),
      accept: vi.fn(async (request) => ({ ...request, status: "accepted", is_open: false, links: {} })),
    },
  };
  return { held, client, connection: { client, practice: false } };
}

export function standInAccounts(connection) {
  return {
    servers: async () => [{ name: "home", url: "https://repo.test", loggedIn: false }],
    login: vi.fn(async () => connection),
    practice: async () => ({ ...connection, practice: true }),
    tokenPage: (url) => `${url}/tokens`,
  };
}
