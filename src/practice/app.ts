import { Hono } from "hono";
import { answer, notServed, Refused, type Site } from "./http.js";
import { bucketRoutes } from "./routes/bucket.js";
import { draftRoutes } from "./routes/drafts.js";
import { fileRequestRoutes } from "./routes/file-requests.js";
import { fileRoutes } from "./routes/files.js";
import { directoryRoutes, vocabularyRoutes } from "./routes/lookups.js";
import { recordRoutes } from "./routes/records.js";
import { reviewRoutes } from "./routes/review.js";
import { sharingRoutes } from "./routes/sharing.js";

const ROUTES = [
  draftRoutes,
  fileRoutes,
  bucketRoutes,
  fileRequestRoutes,
  recordRoutes,
  sharingRoutes,
  reviewRoutes,
  directoryRoutes,
  vocabularyRoutes,
];

function failure(error: Error): Response {
  const { status, errors } = error instanceof Refused ? error : { status: 500, errors: undefined };
  return answer({ status, message: error.message, errors }, status);
}

/** The whole server, as a function from a request to its answer. */
export function createApp(site: Site): (request: Request) => Promise<Response> {
  const app = new Hono();
  for (const routes of ROUTES) routes(app, site);
  app.notFound((c) => failure(notServed(`${c.req.method} ${c.req.path}`)));
  app.onError(failure);
  return async (request) => {
    if (site.blocked) request.headers.delete("authorization");
    const response = await app.fetch(request);
    // The real server sends these with every answer, and only a 429 means "wait". There is no limit here.
    const reset = Math.ceil(Date.now() / 1000) + 60;
    const limits = { "x-ratelimit-limit": 1000, "x-ratelimit-remaining": 999, "x-ratelimit-reset": reset };
    for (const [name, value] of Object.entries({ ...limits, "retry-after": 60, date: new Date().toUTCString() })) {
      response.headers.set(name, String(value));
    }
    // A real server does not say how far its index lags, so clients wait for seconds. Here they need not.
    response.headers.set("x-index-lag-ms", String(site.indexLagMs * 2));
    return response;
  };
}
