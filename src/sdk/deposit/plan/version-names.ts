import { sameVersion } from "../../metadata/values/versions.js";

export type Versioned = { metadata?: { version?: string | null } };

export function versionOf(body: Versioned): string | undefined {
  return body.metadata?.version?.trim() || undefined;
}

/** Whether both name a version, and the same one. The tag `v1.1` is the release of version `1.1`. */
export function isSameVersion(a: Versioned, b: Versioned): boolean {
  return sameVersion(versionOf(a), versionOf(b));
}
