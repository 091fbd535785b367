import { InputError, NotFoundError } from "../errors.js";
import type { CallOptions, Session } from "../session.js";
import { listSome } from "../text.js";
import type { RepoRecord } from "../wire/record.js";
import { locate } from "./locate.js";
import { listVersions } from "./versions.js";

/** A version's own name, or else the `v3` that the server's pages show for a third version without one. */
export function versionName({ metadata, versions }: RepoRecord): string {
  return metadata.version?.trim() || `v${versions.index ?? 1}`;
}

/** People write `1.2` for `v1.2`, and the other way round. */
function withoutPrefix(name: string): string {
  return name.toLowerCase().replace(/^v\.? ?(?=\d)/, "");
}

/** The version of `record` that has this name. `latest` is the newest published one, unless a version is called that. */
export async function findVersion(
  session: Session,
  record: RepoRecord,
  typed: string,
  options: CallOptions,
): Promise<RepoRecord> {
  const name = typed.trim();
  const hasPublishedVersion = record.is_published || (record.versions.index ?? 1) > 1;
  // The list is a search, which can lack a version that was published a moment ago.
  const newest = hasPublishedVersion ? await locate(session, record.parent.id, ["published"], options) : record;
  const listed = hasPublishedVersion ? await listVersions(session, newest, options) : [];
  const versions = [...new Map([newest, ...listed, record].map((version) => [version.id, version])).values()];

  const exact = versions.filter((version) => versionName(version) === name);
  const alike = versions.filter((version) => withoutPrefix(versionName(version)) === withoutPrefix(name));
  const [found, ...others] = exact.length > 0 ? exact : alike;
  if (found && others.length > 0) {
    const ids = listSome([found, ...others].map(({ id }) => id));
    throw new InputError("ambiguous_version", `Several versions are called ${name}: ${ids}.`, {
      hint: "Give the id of the one that you want.",
    });
  }
  if (found) return found;
  if (name === "latest") return newest;
  throw new NotFoundError("no_such_version", `${record.id} has no version "${name}".`, {
    hint: `Its versions are ${listSome(versions.map(versionName), 20)}.`,
  });
}
