import { md5 } from "./md5.js";
import { stubServer } from "./stub.js";

/**
 * A plain web server for one test, which has `content` at every path. Its settings can be changed later.
 * Each number in `cutAfter` breaks one answer after so many bytes, and `refuses(request)` makes one a 403.
 */
export async function fileServer(content, { ranges = true, cutAfter = [], validator = true } = {}) {
  const host = { content, ranges, cutAfter, bytesSent: 0 };
  const etags = new WeakMap();
  const answer = (request, response) => {
    if (!host.content) return response.writeHead(404).end();
    if (host.refuses?.(request)) return response.writeHead(403).end();
    if (!etags.has(host.content)) etags.set(host.content, `"${md5(host.content)}"`);
    const size = host.content.length;
    const [, first, last] = (host.ranges && /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "")) || [];
    if (Number(first) >= size) return response.writeHead(416).end();
    const [start, end] = [Number(first ?? 0), last ? Math.min(Number(last) + 1, size) : size];
    response.writeHead(first ? 206 : 200, {
      ...(validator && { etag: etags.get(host.content) }),
      "content-length": end - start,
      ...(first && { "content-range": `bytes ${start}-${end - 1}/${size}` }),
    });
    const body = host.content.subarray(start, end);
    const cut = host.cutAfter.shift();
    host.bytesSent += cut ?? body.length;
    if (cut === undefined) return response.end(body);
    response.write(body.subarray(0, cut), () => setTimeout(() => response.destroy(), 20));
    return true;
  };
  return Object.assign(host, await stubServer({ answer }));
}
