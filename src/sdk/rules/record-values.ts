import type { Funding } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";

/** A grant on one line: its funder, then its number and title where it has them. */
export function fundingText({ funder, award }: Funding): string {
  const title = award?.title?.en ?? Object.values(award?.title ?? {})[0];
  const grant = [award?.number ?? award?.id, title && `(${title})`].filter(Boolean).join(" ");
  return [funder?.name ?? funder?.id, grant].filter(Boolean).join(": ");
}

interface CommunityEntry {
  id?: string;
  slug?: string;
  metadata?: { title?: string };
}

/** The communities that have taken a record in. One that the user may not see is known only by its id. */
export function communitiesOf({ parent }: RepoRecord): { slug: string; title?: string }[] {
  const { ids = [], entries } = parent.communities ?? {};
  const described: CommunityEntry[] = Array.isArray(entries) ? entries : [];
  return ids.map((id) => {
    const entry = described.find((each) => each.id === id);
    return { slug: entry?.slug ?? id, title: entry?.metadata?.title };
  });
}
