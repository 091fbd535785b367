import { requestParties, requestUrl } from "../../sdk/endpoints/requests.js";
import type { RepoRequest } from "../../sdk/wire/schemas.js";

/** A request as `--json` gives it. The server's own form can hold a guest's secret link, in its last comment. */
export function requestBrief(request: RepoRequest) {
  return {
    id: request.id,
    type: request.type,
    status: request.status,
    open: request.is_open,
    title: request.title,
    record: request.topic?.record ?? null,
    ...requestParties(request),
    created: request.created ?? null,
    url: requestUrl(request) ?? null,
    actions: Object.keys(request.links.actions ?? {}),
  };
}
