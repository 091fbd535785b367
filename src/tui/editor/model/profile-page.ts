import { schemeLabel } from "../../../sdk/metadata/values/identifiers.js";
import { listAt, textAt } from "./paths.js";

/** Where an identifier of each scheme leads, the most telling first. */
const RESOLVERS = {
  orcid: "https://orcid.org/",
  ror: "https://ror.org/",
  isni: "https://isni.org/isni/",
  gnd: "https://d-nb.info/gnd/",
};

/** The public page of a creator or contributor, if one of their identifiers has one. */
export function profilePage(party: unknown): { site: string; url: string } | undefined {
  const identifiers = listAt(party, "person_or_org.identifiers");
  for (const [scheme, resolver] of Object.entries(RESOLVERS)) {
    const found = identifiers.find((identifier) => textAt(identifier, "scheme") === scheme);
    const bare = textAt(found, "identifier").replace(/^.*[/:]|\s/g, "");
    if (bare) return { site: schemeLabel(scheme), url: resolver + encodeURIComponent(bare) };
  }
  return undefined;
}
