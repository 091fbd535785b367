// The deposits that the fault suite puts through a bad line, and what the server must hold after each.
import { createCipheriv } from "node:crypto";

const MiB = 2 ** 20;

/** Bytes that never repeat, so that a part in the wrong place shows. */
function noise(size, key) {
  return createCipheriv("aes-128-ctr", Buffer.alloc(16, key), Buffer.alloc(16)).update(Buffer.alloc(size));
}

const FIRST = { "README.md": "Tide gauge readings.\n", "data/a.bin": noise(150_000, 1), "data/b.bin": noise(3000, 2) };
const SECOND = { "README.md": FIRST["README.md"], "data/a.bin": noise(150_000, 3), "data/c.bin": noise(900, 4) };

/**
 * `before` is deposited and published over a good line. `files`, `meta` and `options` are the deposit under test.
 * `status` is where it ends, and `versions` how many the record then has.
 */
export const STORIES = {
  draft: {
    files: FIRST,
    meta: { share: { people: { colleague: "edit" }, links: [{ name: "Reviewers", permission: "preview" }] } },
    options: { reserveDoi: true },
    status: "draft",
  },
  publish: { files: FIRST, options: { publish: true }, status: "published" },
  parts: {
    files: { "big.bin": noise(10 * MiB + 70_000, 5), "README.md": FIRST["README.md"] },
    // A server that takes small requests, so that a small file goes in three parts.
    profile: { maxRequestSize: 6 * MiB },
    options: { publish: true },
    status: "published",
  },
  version: {
    before: FIRST,
    files: SECOND,
    meta: { version: "2" },
    options: { publish: true, prune: true },
    status: "published",
    versions: 2,
  },
  correction: {
    before: FIRST,
    files: FIRST,
    meta: { description: "Corrected." },
    options: { publish: true },
    status: "published",
  },
  review: { files: FIRST, meta: { community: "open-science" }, options: { submit: true }, status: "in_review" },
};
