import path from "node:path";
import { InputError } from "../errors.js";
import { askGit, git } from "../git.js";
import { compareVersions } from "../metadata/values/versions.js";
import type { CallOptions } from "../session.js";
import { listSome } from "../text.js";

export interface Tag {
  name: string;
  commit: string;
  /** The day on which it was made, or that of its commit if it is not annotated. */
  date: string;
  /** The message of an annotated tag, without its signature. */
  message?: string;
}

const FIELDS = [
  "refname:strip=2",
  "objecttype",
  "objectname",
  "*objectname",
  "creatordate:short",
  "contents",
  "contents:signature",
];

export async function topOfRepository(dir: string, options: CallOptions): Promise<string> {
  return (await git(dir, ["rev-parse", "--show-toplevel"], options)).trim();
}

/** All tags of a repository, in the order in which they were made. */
export async function readTags(top: string, options: CallOptions & { checkedOut?: boolean }): Promise<Tag[]> {
  const filter = options.checkedOut ? ["--points-at=HEAD"] : [];
  const format = FIELDS.map((field) => `%(${field})%00`).join("");
  const listed = await git(
    top,
    ["for-each-ref", "--sort=creatordate", `--format=${format}`, ...filter, "refs/tags"],
    options,
  );
  return listed.split("\0\n").flatMap((line) => {
    const [name, type, object = "", tagged, date = "", contents = "", signature = ""] = line.split("\0");
    const message = type === "tag" ? contents.replace(signature, "").trim() : undefined;
    return name ? { name, commit: tagged || object, date, message } : [];
  });
}

/** The tag of that name, or else the one that is checked out. */
export async function findTag(top: string, name: string | undefined, options: CallOptions): Promise<Tag> {
  const tags = await readTags(top, { ...options, checkedOut: name === undefined });
  const found = name === undefined ? withoutMovingTags(tags) : tags.filter((tag) => tag.name === name);
  if (found[0] && found.length === 1) return found[0];
  const names = listSome(tags.map((tag) => tag.name).reverse()) || "none";
  if (name !== undefined) {
    throw new InputError("no_such_tag", `There is no tag ${name}. The tags here are: ${names}.`, {
      hint: "Check the name, or get the tags with `git fetch --tags`.",
    });
  }
  const message =
    found.length > 1 ? `Several tags are checked out: ${names}.` : "The commit that is checked out has no tag.";
  throw new InputError("no_such_tag", message, { hint: "Name the tag to archive." });
}

/** A tag such as `v1` that sits on the commit of `v1.4.2` moves on with each release, and is none itself. */
function withoutMovingTags(tags: readonly Tag[]): Tag[] {
  return tags.filter(
    ({ name, commit }) => !tags.some((other) => other.commit === commit && other.name.startsWith(`${name}.`)),
  );
}

/** The releases among the tags, oldest first. A fix to an old version comes before the newer ones, whenever it was made. */
export function inReleaseOrder(tags: readonly Tag[]): Tag[] {
  const ordered: Tag[] = [];
  for (const tag of withoutMovingTags(tags)) {
    const firstNewer = ordered.findIndex((other) => compareVersions(other.name, tag.name) > 0);
    ordered.splice(firstNewer < 0 ? ordered.length : firstNewer, 0, tag);
  }
  return ordered;
}

/** The name that a forge knows the repository by. */
export async function projectName(top: string, options: CallOptions): Promise<string> {
  const origin = await askGit(top, ["config", "remote.origin.url"], options);
  return /([^/:\\]+?)(?:\/?\.git)?\/*$/.exec(origin ?? "")?.[1] ?? path.basename(top);
}
