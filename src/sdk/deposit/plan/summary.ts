import { toBody } from "../../metadata/body.js";
import { partyName } from "../../metadata/values/names.js";
import { inKeyOrder } from "../../wire/file-keys.js";
import type { Access, RecordBody } from "../../wire/metadata.js";
import type { RepoRecord } from "../../wire/record.js";

/** What publishing makes public, to be shown before it is confirmed. */
export interface PublicSummary {
  title: string;
  creators: string[];
  version?: string;
  /** Left out where none is reserved yet. */
  doi?: string;
  /** True if that DOI comes from elsewhere, so that the server gives the record none. */
  outside_doi?: boolean;
  licences: string[];
  access: Access;
  files: { key: string; size: number }[];
}

export function summarizeBody({ metadata, access, pids }: RecordBody, files: PublicSummary["files"]): PublicSummary {
  return {
    title: metadata.title ?? "",
    creators: (metadata.creators ?? []).map(({ person_or_org }) => partyName(person_or_org)),
    version: metadata.version,
    doi: pids?.doi?.identifier,
    ...(pids?.doi?.provider === "external" && { outside_doi: true }),
    licences: (metadata.rights ?? []).map(({ id, title }) => id ?? Object.values(title ?? {})[0] ?? ""),
    access: access ?? { record: "public", files: "public" },
    files: files.map(({ key, size }) => ({ key, size })).sort(inKeyOrder),
  };
}

export function summarize(record: RepoRecord): PublicSummary {
  const files = Object.values(record.files.entries ?? {}).map(({ key, size }) => ({ key, size: size ?? 0 }));
  return summarizeBody(toBody(record), files);
}
