export const NOW = new Date("2030-06-15T12:00:00Z");

/** A record as the rules read it, of which the user is the owner. */
export function record(status = "draft", more = {}) {
  const published = status === "published";
  return {
    id: "abcde-12345",
    status,
    is_draft: !published,
    is_published: published,
    created: "2030-06-10T12:00:00Z",
    links: { request_deletion: "/request-deletion" },
    access: { record: "public", files: "public" },
    files: { enabled: true, count: 1 },
    pids: {},
    versions: { index: status === "new_version_draft" ? 2 : 1 },
    parent: { access: { grants: [], owned_by: { user: "1" } } },
    ...more,
  };
}

/** The same, as someone with the level `edit` gets it. */
export const asEditor = (status) => record(status, { parent: { access: { owned_by: { user: "1" } } } });

export function community({ visibility = "public", submit = true, direct = false, ...more } = {}) {
  const permissions = { can_submit_record: submit, can_include_directly: direct };
  return { id: "c1", metadata: { title: "Tides" }, access: { visibility }, ui: { permissions }, ...more };
}
