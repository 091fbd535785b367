import { InputError } from "../errors.js";
import { redact } from "../http/address.js";
import type { CallOptions, Session } from "../session.js";

export interface ApiOptions extends CallOptions {
  query?: Record<string, string | number | boolean | undefined>;
  headers?: Record<string, string>;
  json?: unknown;
}

export interface ApiAnswer {
  status: number;
  headers: Record<string, string | undefined>;
  text: string;
}

/** The address under the server's `/api/` that `path` names. Nothing else is reached with the token. */
function apiUrl(server: string, path: string): string {
  const root = `${server}/api/`;
  const absolute = /^([a-z][a-z\d+.-]*:|\/\/)/i.test(path);
  const url = URL.parse(absolute ? path : root + path.replace(/^\/?(api(\/|$))?/, ""), root);
  if (url?.href.startsWith(root)) return url.href;
  throw new InputError("other_server", `${redact(path)} is not under ${root}.`, {
    hint: "Give a path such as /api/records. For another server, name it with --url.",
  });
}

/** Any call, with the usual token, rate limit and errors, and none of the SDK's rules. Only reads are retried. */
export async function callApi(
  session: Session,
  verb: string,
  path: string,
  options: ApiOptions = {},
): Promise<ApiAnswer> {
  const method = verb.toUpperCase();
  if (!["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"].includes(method)) {
    throw new InputError("bad_method", `"${verb}" is not an HTTP method.`, {
      hint: "Use GET, POST, PUT, PATCH or DELETE.",
    });
  }
  const headers = Object.fromEntries(
    Object.entries(options.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]),
  );
  for (const [name, value] of Object.entries(headers)) {
    if (
      !/^[\w-]+$/.test(name) ||
      !/^[\x20-\x7e]*$/.test(value) ||
      ["host", "authorization", "content-length"].includes(name)
    ) {
      throw new InputError("bad_header", `The header "${name}" cannot be sent like that.`, {
        hint: "Headers are plain ASCII on one line. Host, Authorization and Content-Length are set for you.",
      });
    }
  }
  return session.http.text({ ...options, headers, method, url: apiUrl(session.http.url, path) });
}
