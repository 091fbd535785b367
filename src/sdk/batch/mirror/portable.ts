import { toBody } from "../../metadata/body.js";
import type { RecordBody } from "../../wire/metadata.js";
import type { RepoRecord } from "../../wire/record.js";

/**
 * A record's metadata as any server would take it for a new record. The identifiers that its own server gave it are
 * left out, and so is an embargo that has ended. A DOI that the record brought with it stays.
 */
export function portableBody(record: RepoRecord): RecordBody {
  const { pids, ...body } = toBody(record);
  if (body.access && !body.access.embargo?.active)
    body.access = { record: body.access.record, files: body.access.files };
  const doi = pids?.doi;
  return doi?.provider === "external"
    ? { ...body, pids: { doi: { provider: "external", identifier: doi.identifier } } }
    : body;
}
