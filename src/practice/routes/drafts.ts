import { emptyDraft, lackOfFiles, managedDoi, publish, saveDraft } from "../drafting.js";
import {
  answer,
  denied,
  invalid,
  noContent,
  notFound,
  Refused,
  type Routes,
  readObject,
  requireUser,
} from "../http.js";
import { latestPublished, reviewOf, today, touch, type Work } from "../model.js";
import { changing, readable } from "../reach.js";
import { filesView, recordAnswer } from "../views.js";
import { DEFAULT_SETTINGS } from "./sharing.js";

export const draftRoutes: Routes = (app, site) => {
  const { store, traits } = site;
  const newId = (concept?: string) => store.newId(traits.digitIds ? "digits" : "letters", concept);

  app.post("/api/records", async (c) => {
    requireUser(c);
    const body = await readObject(c);
    return store.exclusively(() => {
      const concept = newId();
      const side = emptyDraft();
      const version = { id: newId(concept), index: 1, draft: side };
      const errors = saveDraft(site, version, side, body);
      const work: Work = {
        id: concept,
        versions: [version],
        links: [],
        grants: [],
        settings: DEFAULT_SETTINGS,
        communities: [],
        requests: [],
      };
      store.save(work);
      return recordAnswer(c, site, { work, version, side }, 201, errors);
    });
  });

  app.get("/api/records/:id/draft", (c) => recordAnswer(c, site, readable(c, site, "draft")));

  app.put("/api/records/:id/draft", async (c) => {
    const body = await readObject(c);
    const expected = c.req.header("if-match");
    if (expected !== undefined && !/^\d+$/.test(expected)) throw invalid("if_match", "Not a valid integer.");
    return changing(c, site, "draft", (found) => {
      const { version, side } = found;
      if (expected !== undefined && Number(expected) !== side.revision) {
        throw new Refused(412, `Revision id provided(${expected}) doesn't match record's one(${side.revision})`);
      }
      const errors = saveDraft(site, version, side, body);
      touch(side);
      return recordAnswer(c, site, found, 200, [...errors, ...lackOfFiles(side)]);
    });
  });

  app.delete("/api/records/:id/draft", (c) =>
    changing(c, site, "draft", ({ work, version }) => {
      if (reviewOf(work)?.status === "submitted") {
        throw new Refused(400, "You cannot delete a draft with an open review. Please cancel the review first.");
      }
      version.draft = undefined;
      work.versions = work.versions.filter(({ draft, published }) => draft ?? published);
      return noContent();
    }),
  );

  app.post("/api/records/:id/draft", (c) =>
    changing(c, site, "either", ({ work, version, side }) => {
      version.draft ??= { ...structuredClone(side), revision: side.revision + 12 };
      return recordAnswer(c, site, { work, version, side: version.draft }, 201);
    }),
  );

  app.post("/api/records/:id/draft/actions/publish", (c) =>
    changing(c, site, "draft", ({ work, version, side }) => {
      if (work.review) throw new Refused(400, "You cannot publish a draft with an open review request.");
      return recordAnswer(c, site, { work, version, side: publish(site, work, version, side) }, 202);
    }),
  );

  app.post("/api/records/:id/draft/pids/doi", (c) =>
    changing(c, site, "draft", (found) => {
      if (found.side.pids.doi) throw invalid("pids.doi", "A PID already exists for type doi");
      found.side.pids.doi = managedDoi(site, found.version.id);
      touch(found.side);
      return recordAnswer(c, site, found, 201);
    }),
  );

  app.delete("/api/records/:id/draft/pids/doi", (c) =>
    changing(c, site, "draft", (found) => {
      const { doi, ...others } = found.side.pids;
      if (doi?.provider !== "datacite") throw notFound("The persistent identifier does not exist.");
      if (found.version.published) throw invalid("pids.doi", "Cannot discard a registered persistent identifier.");
      found.side.pids = others;
      touch(found.side);
      return recordAnswer(c, site, found);
    }),
  );

  app.post("/api/records/:id/versions", (c) =>
    changing(c, site, "published", ({ work, side: named }) => {
      if (named.pids.doi?.provider === "external" && !traits.externalDoiVersions) throw denied();
      const last = latestPublished(work);
      let version = work.versions.find(({ published }) => !published);
      if (!version?.draft) {
        const { metadata, customFields, access, filesEnabled } = structuredClone(last?.published ?? named);
        const renewed = { ...metadata, version: undefined, publication_date: today() };
        const draft = { ...emptyDraft(), metadata: renewed, customFields, access, filesEnabled };
        version = { id: newId(work.id), index: (last?.index ?? 0) + 1, draft };
        work.versions.push(version);
      }
      return recordAnswer(c, site, { work, version, side: version.draft ?? named }, 201);
    }),
  );

  app.post("/api/records/:id/draft/actions/files-import", (c) =>
    changing(c, site, "draft", (found) => {
      const { work, side } = found;
      const previous = latestPublished(work)?.published;
      if (!previous) throw notFound();
      if (!side.filesEnabled) throw invalid("files.enabled", "Files support must be enabled.");
      if (side.files.length > 0) throw invalid("files.enabled", "Please remove all files first.");
      if (!previous.filesEnabled) throw invalid("files.enabled", "The record has no files.");
      side.files = structuredClone(previous.files);
      side.defaultPreview = previous.defaultPreview;
      return answer(filesView(site, found), 201);
    }),
  );
};
