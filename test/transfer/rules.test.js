import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { forCommandLine } from "../../src/cli/advice.js";
import { createClient } from "../../src/sdk/client.js";
import { profileFor } from "../../src/sdk/profile.js";
import { clashesAmong, pathFault } from "../../src/sdk/transfer/download/paths.js";
import { parseSize } from "../../src/sdk/transfer/size.js";
import { ServerLimits } from "../../src/sdk/transfer/upload/limits.js";
import { partSizeFor } from "../../src/sdk/transfer/upload/parts.js";
import { quotaRefusal } from "../../src/sdk/transfer/upload/quota.js";
import { assertTransferable } from "../../src/sdk/transfer/upload/upload.js";
import { Hasher } from "../../src/sdk/transfer/verify/digests.js";
import { md5 } from "../support/md5.js";
import { failure, MiB, noise } from "../support/transfers.js";

const adviceFor = ({ hint }) => forCommandLine(hint);
const SEEDED = { seed: 4, numRuns: 2000 };

describe("sizes", () => {
  test.each([
    ["500MB", 5e8],
    ["2GiB", 2 ** 31],
    [" 1.5 g ", 1.5e9],
    ["10kib", 10_240],
    ["123", 123],
  ])("%j is %i", (text, bytes) => expect(parseSize(text)).toBe(bytes));

  test.each(["", "0", "-1MB", "MB", "1e9", "5 apples", "1,5GB", "5iB", "999999PB"])("%j is none", (text) => {
    expect(() => parseSize(text)).toThrow(expect.objectContaining({ code: "bad_size" }));
  });
});

describe("the quota", () => {
  const files = (count, size = 1) => Array(count).fill({ size });
  const stock = profileFor(undefined);

  test("holds up to its limits", () => expect(quotaRefusal(stock, files(100, 1e8))).toBeUndefined());

  test("says where it is assumed, how to raise it, and that --zip helps", () => {
    expect(adviceFor(quotaRefusal(stock, files(101)))).toMatch(/--zip.*assumed.*repo profile set NAME --max-files N/);
    const over = quotaRefusal(stock, files(1, 1e10 + 1));
    expect(over.reason).toContain("1 B over");
    expect(over.hint).toMatch(/files\.raiseQuota.*assumed.*`maxStorage`/);
    expect(adviceFor(over)).toMatch(/repo files quota RECORD 11GB.*assumed.*--max-storage SIZE/);
  });

  test("is the profile's where that has one", () => {
    const zenodo = profileFor("https://zenodo.org");
    expect(quotaRefusal(zenodo, files(1, 5e10))).toBeUndefined();
    expect(quotaRefusal(zenodo, files(1, 5e10 + 1)).hint).not.toContain("assumed");
  });
});

describe("part sizes", () => {
  const upTo = (max) => fc.double({ min: 0, max: 1, noNaN: true }).map((x) => Math.min(Math.ceil(max ** x), max));
  const sizes = (max) => fc.oneof(upTo(max), fc.integer({ min: 1, max }));
  const open = { multipart: true, cap: Number.POSITIVE_INFINITY };

  test("any file to 5 TiB has at most 10,000 parts of 5 MiB to 5 GiB, under the cap where that can be", () => {
    const property = fc.property(
      sizes(5 * 2 ** 40),
      fc.integer({ min: 1, max: 64 }),
      upTo(2 ** 36),
      (size, connections, cap) => {
        const part = partSizeFor(size, { transfer: "multipart", multipart: true, connections, cap });
        expect(Number.isInteger(part) && part >= 5 * MiB && part <= 5 * 2 ** 30).toBe(true);
        expect(Math.ceil(size / part)).toBeLessThanOrEqual(10_000);
        if (cap >= 5 * MiB && cap * 10_000 >= size) expect(part).toBeLessThanOrEqual(cap);
      },
    );
    fc.assert(property, SEEDED);
  });

  test("files up to 100 GB go in parts of at most 16 MiB, and of 24 MiB on a line that has proved good", () => {
    const property = fc.property(sizes(1e11), (size) => {
      expect(partSizeFor(size, open)).toBeLessThanOrEqual(16 * MiB);
    });
    fc.assert(property, SEEDED);
    expect(partSizeFor(2400 * MiB, { ...open, isLineGood: true })).toBe(24 * MiB);
  });

  test("a file goes as one part where it is small, or where enough others fill the connections", () => {
    expect(partSizeFor(24 * MiB, open)).toBe(5 * MiB);
    expect(partSizeFor(24 * MiB, { ...open, sizeOfAll: 24 * 24 * MiB })).toBe(24 * MiB);
    expect(partSizeFor(24 * MiB, { ...open, sizeOfAll: 12 * 24 * MiB })).toBe(12 * MiB);
    expect(partSizeFor(MiB, { ...open, sizeOfAll: 24 * 24 * MiB })).toBe(5 * MiB);
  });

  test("256 MiB has parts for every connection, and --transfer overrides", () => {
    expect(Math.ceil((256 * MiB) / partSizeFor(256 * MiB, open))).toBe(24);
    expect(partSizeFor(256 * MiB, { ...open, transfer: "single" })).toBeUndefined();
    expect(partSizeFor(256 * MiB, { ...open, multipart: false })).toBeUndefined();
    expect(partSizeFor(10, { ...open, multipart: false, transfer: "multipart" })).toBe(5 * MiB);
    expect(partSizeFor(0, { ...open, transfer: "multipart" })).toBeUndefined();
  });

  test("each 413 halves the parts, down to the smallest that S3 takes", async () => {
    const { session } = createClient({ url: "https://repo.test", fetch: expect.unreachable });
    const file = { key: "a", size: 1200 * MiB };
    const limits = await ServerLimits.load(session, [file], {});
    const tried = [];
    while (limits.canCarry(file)) {
      tried.push(limits.plan(file));
      limits.noteTooLarge(tried.at(-1));
    }
    expect(tried).toEqual([16 * MiB, 8 * MiB, 5 * MiB]);
  });

  test.each([
    [5 * 2 ** 40 + 1, {}],
    [200 * MiB, { multipart: false, maxRequestSize: 100 * MiB }],
    [200 * MiB, { maxRequestSize: MiB }],
  ])("%i bytes cannot go to a server with %j, which is known before any request", async (size, profile) => {
    const { session } = createClient({ url: "https://repo.test", fetch: expect.unreachable, profile });
    const error = await failure(assertTransferable(session, [{ key: "a", size }]));
    expect(error.code).toBe("too_large");
    expect(parseSize(/--split (\S+)/.exec(adviceFor(error))[1])).toBe(error.params.split);
    await assertTransferable(session, [{ key: "piece", size: error.params.split }]);
  });
});

test("digests do not depend on where the chunks end", () => {
  const bytes = noise(1000);
  const property = fc.property(fc.integer({ min: 1, max: 1100 }), fc.integer({ min: 1, max: 1100 }), (part, chunk) => {
    const slices = (n) => Array.from({ length: Math.ceil(1000 / n) }, (_, i) => bytes.subarray(i * n, i * n + n));
    const parts = slices(part).map((slice) => Buffer.from(md5(slice).slice(4), "hex"));
    const multipart = `multipart:${md5(Buffer.concat(parts)).slice(4)}-${parts.length}-${part}`;
    const hasher = new Hasher(1000, multipart);
    for (const slice of slices(chunk)) hasher.update(slice);
    expect(hasher.digests()).toEqual({ md5: md5(bytes), multipart });
  });
  fc.assert(property, { ...SEEDED, numRuns: 100 });
});

describe("keys as paths", () => {
  test.each([
    ["linux", path.posix, "/in/dir"],
    ["win32", path.win32, "C:\\in\\dir"],
  ])("no key that passes leaves the folder on %s", (platform, paths, dir) => {
    const keys = fc.array(fc.constantFrom("..", ".", "/", "\\", "a", "C:", " "), { maxLength: 7 });
    const property = fc.property(keys, (pieces) => {
      const key = pieces.join("");
      if (!pathFault(key, platform)) expect(paths.resolve(dir, key).startsWith(dir + paths.sep)).toBe(true);
    });
    fc.assert(property, SEEDED);
  });

  test.each(["a\\b", "a:b", "what?", "CON", "sub/nul.txt", "com1.tar.gz", "dot.", "space /a"])(
    "%j is refused on Windows only",
    (key) => expect([pathFault(key, "linux"), pathFault(key, "win32")]).toEqual([undefined, expect.any(String)]),
  );

  test.each([
    "../x",
    "/etc/x",
    "a//b",
    "a/",
    ".git/hooks/x",
    "GIT~1/config",
    "a/.git./config",
    ".g\u200cit/config",
    "bell\u0007",
  ])("%j is refused everywhere", (key) => {
    expect(pathFault(key, "linux")).toEqual(expect.any(String));
  });

  test("keys clash by what the disk cannot tell apart", () => {
    const keys = ["Read.me", "read.ME", "\u00e9", "e\u0301", "a", "A/b", "c", "c/d", "Sub/x", "sub/y"];
    const clashing = (blind) => keys.filter((key) => clashesAmong(keys, blind).has(key));
    expect(clashing({ case: false, accents: false })).toEqual(["c", "c/d"]);
    expect(clashing({ case: true, accents: false })).toEqual(["Read.me", "read.ME", "a", "A/b", "c", "c/d"]);
    expect(clashing({ case: true, accents: true })).toEqual(keys.slice(0, 8));
  });
});
