import { stubServer } from "./stub.js";
import { md5 } from "./transfers.js";

/**
 * A plain web server for one test, which has `content` at every path. Its settings can be changed later.
 * Each number in `cutAfter` breaks one answer after so many bytes.
 */
export async function fileServer(content, { ranges = true, cutAfter = [] } = {}) {
  const host = { content, ranges, cutAfter };
  const answer = (request, response) => {
    if (!host.content) return response.writeHead(404).end();
    const size = host.content.length;
    const [, first, last] = (host.ranges && /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "")) || [];
    if (Number(first) >= size) return response.writeHead(416).end();
    const [start, end] = [Number(first ?? 0), last ? Math.min(Number(last) + 1, size) : size];
    response.writeHead(first ? 206 : 200, {
      etag: `"${md5(host.content)}"`,
      "content-length": end - start,
      ...(first && { "content-range": `bytes ${start}-${end - 1}/${size}` }),
    });
    const body = host.content.subarray(start, end);
    const cut = host.cutAfter.shift();
    if (cut === undefined) return response.end(body);
    response.write(body.subarray(0, cut), () => setTimeout(() => response.destroy(), 20));
    return true;
  };
  return Object.assign(host, await stubServer({ answer }));
}
