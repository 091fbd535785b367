import { randomBytes, randomUUID } from "node:crypto";
import type { Context } from "hono";
import { groupView, ME, userView } from "../directory.js";
import { anything, boolean, day, type Field, html, list, object, oneOf, Reading, text } from "../fields.js";
import {
  answer,
  denied,
  flag,
  invalid,
  listOf,
  noContent,
  notFound,
  Refused,
  type Routes,
  readObject,
  rejected,
  type Site,
} from "../http.js";
import { type Grant, now, today, type Work } from "../model.js";
import { changing, LINK_PERMISSIONS, owned } from "../reach.js";
import { recordAnswer } from "../views.js";

export const DEFAULT_SETTINGS = {
  allow_user_requests: false,
  allow_guest_requests: false,
  accept_conditions_text: null,
  secret_link_expiration: 0,
};

const linkFields = { permission: oneOf(...LINK_PERMISSIONS), description: text, expires_at: day, origin: text };
const permission = oneOf(...LINK_PERMISSIONS, "manage");
const GRANTS = object(
  {
    grants: list(
      object(
        {
          subject: object({ id: text, type: oneOf("user", "role") }, { required: ["id", "type"] }),
          permission,
          origin: text,
          notify: boolean,
          message: text,
        },
        { required: ["subject", "permission"] },
      ),
    ),
  },
  { required: ["grants"] },
);
const SETTINGS = object(
  {
    allow_user_requests: boolean,
    allow_guest_requests: boolean,
    accept_conditions_text: (value, ...rest) => (value === "" ? value : html(value, ...rest)),
    secret_link_expiration: anything,
  },
  { nullable: ["accept_conditions_text"] },
);

/** Reads a request's body, and refuses all of it if anything is wrong. Only a draft is saved in part. */
async function readStrictly<T>(c: Context, site: Site, shape: Field<T>): Promise<T> {
  const reading = new Reading(site.traits);
  const read = shape(await readObject(c), "", reading);
  if (read === undefined || reading.errors.length > 0) throw rejected(reading.errors);
  return read;
}

function linkIn(c: Context, work: Work) {
  const link = work.links.find(({ id }) => id === c.req.param("link"));
  if (!link) throw notFound("No secret link found with the given ID.");
  return link;
}

function assertInFuture(expiry: string | undefined): void {
  if (expiry !== undefined && expiry <= today())
    throw invalid("expires_at", "Expiration date must be set to the future");
}

const linkRoutes: Routes = (app, site) => {
  const base = "/api/records/:id/access/links";

  app.get(base, (c) => answer(listOf(owned(c, site, "either").work.links)));
  app.get(`${base}/:link`, (c) => answer(linkIn(c, owned(c, site, "either").work)));

  app.post(base, async (c) => {
    const read = await readStrictly(c, site, object(linkFields, { required: ["permission"] }));
    const { permission = "view", description = "", expires_at } = read;
    assertInFuture(expires_at);
    return changing(c, site, "either", ({ work }) => {
      const token = randomBytes(48).toString("base64url");
      const link = { id: randomUUID(), created_at: now(), expires_at, permission, description, token };
      work.links.push(link);
      return answer(link, 201);
    });
  });

  app.patch(`${base}/:link`, async (c) => {
    const change = await readStrictly(c, site, object(linkFields));
    assertInFuture(change.expires_at);
    return changing(c, site, "either", ({ work }) => {
      const link = linkIn(c, work);
      if (link.expires_at && change.expires_at && change.expires_at > link.expires_at) {
        throw invalid("expires_at", "Cannot postpone expiration of links");
      }
      return answer(Object.assign(link, change));
    });
  });

  app.delete(`${base}/:link`, (c) =>
    changing(c, site, "either", ({ work }) => {
      work.links.splice(work.links.indexOf(linkIn(c, work)), 1);
      return noContent();
    }),
  );
};

const grantRoutes: Routes = (app, site) => {
  const subjectOf = ({ type, id }: Grant["subject"]) => (type === "user" ? userView : groupView)(site, id);
  const view = (c: Context, grant: Grant) => ({
    ...grant,
    expanded: flag(c, "expand") ? { subject: subjectOf(grant.subject) } : undefined,
  });
  // A grant's id is only its place in the list that is being shown.
  const listView = (c: Context, grants: Grant[]) => listOf(grants.map((grant, id) => ({ ...view(c, grant), id })));

  app.get("/api/records/:id/access/grants", (c) => answer(listView(c, owned(c, site, "either").work.grants)));

  app.post("/api/records/:id/access/grants", async (c) => {
    const { grants = [] } = await readStrictly(c, site, GRANTS);
    return changing(c, site, "either", ({ work }) => {
      const made = grants.map(({ subject: { id = "", type = "" } = {}, permission = "" }) => {
        if (type === "role" && !site.traits.groups) throw denied();
        if (work.grants.some(({ subject }) => subject.id === id && subject.type === type)) {
          throw new Refused(400, "Grant for this user/role already exists within this record.");
        }
        if (!subjectOf({ id, type })) throw invalid("subject.id", "Could not find the specified subject.");
        const grant = { permission, subject: { id, type }, origin: `api:${ME}` };
        work.grants.push(grant);
        return grant;
      });
      return answer(listView(c, made), 201);
    });
  });

  for (const [name, type] of Object.entries({ users: "user", groups: "role" })) {
    const base = `/api/records/:id/access/${name}`;
    const ofType = (work: Work) => work.grants.filter(({ subject }) => subject.type === type);
    const grantIn = (c: Context, work: Work) => {
      const grant = ofType(work).find(({ subject }) => subject.id === c.req.param("subject"));
      if (!grant) throw notFound(`No grant found by given ${type} id.`);
      return grant;
    };
    app.get(base, (c) => answer(listView(c, ofType(owned(c, site, "either").work))));
    app.get(`${base}/:subject`, (c) => answer(view(c, grantIn(c, owned(c, site, "either").work))));
    app.patch(`${base}/:subject`, async (c) => {
      const change = await readStrictly(c, site, object({ permission }));
      return changing(c, site, "either", ({ work }) => answer(view(c, Object.assign(grantIn(c, work), change))));
    });
    app.delete(`${base}/:subject`, (c) =>
      changing(c, site, "either", ({ work }) => {
        work.grants.splice(work.grants.indexOf(grantIn(c, work)), 1);
        return noContent();
      }),
    );
  }
};

export const sharingRoutes: Routes = (app, site) => {
  linkRoutes(app, site);
  grantRoutes(app, site);

  app.put("/api/records/:id/access", async (c) => {
    const given = await readStrictly(c, site, SETTINGS);
    const days = String(given.secret_link_expiration ?? 0);
    if (!/^\d+$/.test(days)) throw invalid("secret_link_expiration", "Not a valid integer.");
    return changing(c, site, "either", (found) => {
      found.work.settings = { ...DEFAULT_SETTINGS, ...given, secret_link_expiration: Number(days) };
      return recordAnswer(c, site, found);
    });
  });
};
