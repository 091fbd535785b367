import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/**
 * A server for one test, which notes the requests that reach it. It knows the one user whose token is `token`;
 * `answer(request, response)` comes first, and returns true where it has dealt with a request.
 */
export async function stubServer({ token = "the-right-token", answer } = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ method: request.method, url: request.url, headers: request.headers });
    if (answer?.(request, response)) return;
    const [status, body] = !request.url.startsWith("/api/me")
      ? [200, { hits: { hits: [], total: 0 }, links: {} }]
      : request.headers.authorization === `Bearer ${token}`
        ? [200, { id: 7, email: "someone@example.org" }]
        : [401, { message: "Not logged in." }];
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, token, requests, close };
}
