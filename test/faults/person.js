// Someone who works on the same draft in the web form. Each act may fail, as when the draft is gone, and that is fine.

async function save(api, draft, change) {
  const { metadata, access, pids, files } = draft;
  const body = { metadata, access, pids, files: { enabled: files.enabled } };
  await api.put(draft.links.self, { ...body, ...change(body) });
}

export const ACTS = {
  retitle: (api, draft) => save(api, draft, ({ metadata }) => ({ metadata: { ...metadata, title: "Not this title" } })),
  redescribe: (api, draft) =>
    save(api, draft, ({ metadata }) => ({ metadata: { ...metadata, description: "<p>Not this text.</p>" } })),
  openFiles: (api, draft) => save(api, draft, () => ({ access: { record: "public", files: "public" } })),
  async addFile(api, draft) {
    // The server starts a file on a correction's draft, and then lets nobody fill or remove it.
    if (draft.is_published) return;
    await api.post(draft.links.files, [{ key: "stray.txt" }]);
    await api.send(`${draft.links.files}/stray.txt/content`, "stray");
    await api.post(`${draft.links.files}/stray.txt/commit`);
  },
  deleteFile: (api, draft) => api.delete(`${draft.links.files}/a.txt`),
  discard: (api, draft) => api.delete(draft.links.self),
};

export async function act(api, name, draftId) {
  const { status, body } = await api.get(`/api/records/${draftId}/draft`);
  // A draft in review belongs to the curators, and what they do to it is outside any deposit's promise.
  if (status === 200 && body.status !== "in_review") await ACTS[name](api, body);
}
