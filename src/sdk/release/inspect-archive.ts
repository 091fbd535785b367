import path from "node:path";
import { buffer } from "node:stream/consumers";
import { openPromise } from "yauzl";
import { throwIfAborted } from "../errors.js";
import type { CallOptions, Session } from "../session.js";
import { contentInspector, type Finding, MAX_INSPECTED_BYTES } from "../transfer/sources/findings.js";
import { type IgnoreRules, isAskedFor } from "../transfer/sources/ignore-rules.js";
import { hasSecretName } from "../transfer/sources/left-out.js";

const FILE_TYPE_BITS = 0o170000;
const SYMBOLIC_LINK = 0o120000;

interface ArchiveOptions extends CallOptions {
  /** The tag or commit that the archive was made of. */
  revision: string;
  missingSubmodules: readonly string[];
  /** Their `!NAME` lines allow a file. They leave nothing out, since the archive is the commit as git has it. */
  rules: readonly IgnoreRules[];
}

/** Reads the zip itself, because only it shows what `export-ignore` has left in. */
export async function inspectArchive(session: Session, file: string, options: ArchiveOptions) {
  const inspectContent = contentInspector(session);
  const members: { key: string; size: number }[] = [];
  const findings: Finding[] = [];
  const keys = new Set([""]);
  const linkTargets = new Map<string, string>();
  const zip = await openPromise(file);
  for await (const entry of zip.eachEntry()) {
    throwIfAborted(options.signal);
    const { fileName, uncompressedSize: size, externalFileAttributes } = entry;
    const key = fileName.slice(fileName.indexOf("/") + 1);
    keys.add(key.replace(/\/$/, ""));
    if (key !== "" && !key.endsWith("/")) members.push({ key, size });
    if (isAskedFor(key, options.rules)) continue;
    if (options.missingSubmodules.includes(key)) findings.push({ kind: "empty_submodule", file: key });
    else if (hasSecretName(path.posix.basename(key))) findings.push({ kind: "secret_name", file: key });
    else if (size > 0 && size <= MAX_INSPECTED_BYTES) {
      const content = await buffer(await zip.openReadStreamPromise(entry));
      const isLink = ((externalFileAttributes >>> 16) & FILE_TYPE_BITS) === SYMBOLIC_LINK;
      if (isLink) linkTargets.set(key, content.toString());
      else findings.push(...[(await inspectContent(key, content)) ?? []].flat());
    }
  }
  for (const [key, target] of linkTargets) {
    const reached = path.posix.join(path.posix.dirname(key), target).replace(/^\.(\/|$)|\/$/g, "");
    const passesLink = [...linkTargets.keys()].some((other) => reached.startsWith(`${other}/`));
    if (path.posix.isAbsolute(target) || !(keys.has(reached) || passesLink))
      findings.push({ kind: "broken_link", file: key });
  }
  return { members, findings: findings.map((finding) => ({ ...finding, revision: options.revision })) };
}
