import type { Profile } from "../../profile.js";
import type { RecordBody } from "../../wire/metadata.js";
import type { Findings } from "../messages.js";
import { entryNoun, type TermUse, termUses } from "../term-uses.js";
import { didYouMean } from "../values/nearest.js";
import { LICENCES_NOT_ON_ZENODO, LINK_ONLY_TYPES, ZENODO_LICENCES } from "../values/stock.js";
import { isStockTerm, isStockVocabulary, nearestStockTerm, type StockVocabulary } from "../values/terms.js";

/** Finding the nearest id takes time, and nobody reads more suggestions than this. */
const MOST_SUGGESTIONS = 100;

function isKnown(vocabulary: StockVocabulary, id: string, profile: Profile): boolean {
  if (vocabulary === "resourcetypes" && Object.hasOwn(profile.resourceTypeAliases, id)) return true;
  if (profile.legacyTerms && vocabulary === "descriptiontypes" && id === "notes") return true;
  if (profile.legacyTerms && vocabulary === "licenses") {
    return Object.hasOwn(ZENODO_LICENCES, id) || (isStockTerm(vocabulary, id) && !LICENCES_NOT_ON_ZENODO.includes(id));
  }
  return isStockTerm(vocabulary, id);
}

const isLinkOnlyType = ({ id, tag }: TermUse) => tag === "depositable" && LINK_ONLY_TYPES.includes(id);

/**
 * Reports the vocabulary ids that a stock server lacks. Instances differ, so these are warnings. Zenodo's vocabularies
 * are known, so with its profile they are errors.
 */
export function checkTerms(body: RecordBody, profile: Profile, findings: Findings): void {
  const suggestions = new Map<string, string>();
  const suggestionFor = (vocabulary: StockVocabulary, id: string) => {
    const key = `${vocabulary} ${id}`;
    if (!suggestions.has(key) && suggestions.size < MOST_SUGGESTIONS) {
      const nearest = nearestStockTerm(vocabulary, id);
      suggestions.set(key, didYouMean(nearest === id ? undefined : nearest));
    }
    return suggestions.get(key) ?? "";
  };
  const report = (field: string, params: { value: string; kind: string; suggestion: string }) =>
    findings.fault(field, { code: "unknown_term", params, warning: !profile.legacyTerms });

  for (const use of termUses(body, profile)) {
    const { vocabulary, id, field } = use;
    if (isLinkOnlyType(use)) report(field, { value: id, kind: "type for the record itself", suggestion: "" });
    if (isStockVocabulary(vocabulary) && !isKnown(vocabulary, id, profile)) {
      report(field, { value: id, kind: entryNoun(vocabulary), suggestion: suggestionFor(vocabulary, id) });
    }
  }
}
