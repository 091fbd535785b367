import { StateError } from "../errors.js";
import type { RepoRecord } from "../wire/record.js";
import { conceptDoiOf, doiOf } from "./record-details.js";

/** `badge` shows the DOI of one version, and `concept-badge` the DOI that stands for all versions. */
export const BADGE_FORMATS = ["badge", "concept-badge"] as const;
export type BadgeFormat = (typeof BADGE_FORMATS)[number];

/** A DOI as a path in a Markdown link, which a bracket or a space would end. */
function asPath(doi: string): string {
  const encoded = doi.split("/").map(encodeURIComponent).join("/");
  return encoded.replaceAll("(", "%28").replaceAll(")", "%29");
}

/** The Markdown of a README's DOI badge. The server at `serverUrl` draws the image. A reserved DOI has one too. */
export function doiBadge(record: RepoRecord, format: BadgeFormat, serverUrl: string): string {
  const doi = format === "badge" ? doiOf(record) : conceptDoiOf(record);
  if (!doi) {
    const [what, hint] =
      format === "badge"
        ? ["DOI", "Reserve one, or publish the record."]
        : ["DOI for all its versions", "A record gets that one when its first version is published."];
    throw new StateError("no_doi", `Record ${record.id} has no ${what} yet.`, { hint });
  }
  return `[![DOI](${serverUrl.replace(/\/$/, "")}/badge/DOI/${asPath(doi)}.svg)](https://doi.org/${asPath(doi)})`;
}
