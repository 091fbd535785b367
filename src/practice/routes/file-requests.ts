/** Raising a draft's quota and unlocking a published record's files. A stock server refuses both to an owner. */
import { randomUUID } from "node:crypto";
import {
  answer,
  crashed,
  denied,
  invalid,
  notFound,
  pageOf,
  type Routes,
  readObject,
  requireUser,
  type Site,
} from "../http.js";
import { now, type Work } from "../model.js";
import { changing } from "../reach.js";
import { quotaBytes } from "../streams.js";

const SHORTEST_COMMENT = 25;
const DAY_MS = 86_400_000;

function quotaRequestView({ id, created, record, gigabytes }: NonNullable<Work["quotas"]>[number]) {
  const payload = { quota_size: String(gigabytes) };
  return { id, created, type: "quota-increase", status: "accepted", topic: { record }, payload };
}

/** The bytes of the owner's allowance that their other records have not used. */
function allowanceLeft(site: Site, work: Work): number {
  const others = site.store.all().filter(({ id }) => id !== work.id);
  const raises = others.map((other) => Math.max(quotaBytes(site, other) - site.traits.maxBytes, 0));
  return raises.reduce((left, raise) => left - raise, site.traits.quotaAllowance);
}

export const fileRequestRoutes: Routes = (app, site) => {
  const { traits } = site;

  app.post("/api/records/:id/quota-increase", async (c) => {
    const { quota_size: given } = await readObject(c);
    return changing(c, site, "either", ({ work, version }) => {
      if (traits.quotaAllowance === 0) throw denied();
      if (typeof given !== "string" || !/^\d+$/.test(given)) throw crashed();
      const gigabytes = Number(given);
      // A total below the present one is granted too, and lowers the quota.
      if (gigabytes * 1e9 - traits.maxBytes > allowanceLeft(site, work)) throw denied();
      const request = { id: randomUUID(), created: now(), record: version.id, gigabytes };
      work.quotas = [...(work.quotas ?? []), request];
      return answer(quotaRequestView(request));
    });
  });

  // Other searches go on to the route that lists reviews.
  app.get("/api/user/requests", async (c, next) => {
    const query = c.req.query("q") ?? "";
    if (!query.includes("quota-increase")) return next();
    requireUser(c);
    const requests = site.store.all().flatMap((work) => work.quotas ?? []);
    const wanted = requests.filter(({ record }) => !query.includes("topic.record") || query.includes(record));
    return answer(pageOf(c, site, wanted, quotaRequestView));
  });

  app.post("/api/records/:id/file-modification", async (c) => {
    const { comment } = await readObject(c);
    return changing(c, site, "published", ({ version, side: published }) => {
      if (Date.now() - Date.parse(published.created) >= traits.unlockDays * DAY_MS) throw denied();
      if (typeof comment === "string" && comment.length < SHORTEST_COMMENT) {
        throw invalid("payload.comment", `Shorter than minimum length ${SHORTEST_COMMENT}.`);
      }
      if (!version.draft) throw notFound("The persistent identifier does not exist.");
      version.draft.unlockedRevision = published.revision;
      const topic = { record: version.id };
      return answer({ id: randomUUID(), created: now(), type: "file-modification", status: "accepted", topic });
    });
  });
};
