import type { Problem } from "../../errors.js";
import type { Profile } from "../../profile.js";
import type { RecordBody } from "../../wire/metadata.js";
import type { Findings } from "../messages.js";
import { entryNoun, type TermUse, termUses } from "../term-uses.js";
import { didYouMean } from "../values/nearest.js";
import { LICENCES_NOT_ON_ZENODO, LINK_ONLY_TYPES, ZENODO_LICENCES } from "../values/stock.js";
import { isStockTerm, isStockVocabulary, nearestStockTerm, type StockVocabulary } from "../values/terms.js";

/** Finding the nearest id takes time, and nobody reads more suggestions than this. */
const MAX_SUGGESTIONS = 100;

function isKnown(vocabulary: StockVocabulary, id: string, profile: Profile): boolean {
  if (vocabulary === "resourcetypes" && Object.hasOwn(profile.resourceTypeAliases, id)) return true;
  if (profile.legacyTerms && vocabulary === "descriptiontypes" && id === "notes") return true;
  if (profile.legacyTerms && vocabulary === "licenses") {
    return Object.hasOwn(ZENODO_LICENCES, id) || (isStockTerm(vocabulary, id) && !LICENCES_NOT_ON_ZENODO.includes(id));
  }
  return isStockTerm(vocabulary, id);
}

/** The public lists of awards name each one by its funder's ROR id and the funder's own number. */
const isStockAwardId = (id: string) => /^0[a-z\d]{6}\d\d::\S/.test(id);

/** An instance can make up ids of its own, but none has an empty half, or a DOI or a name for its funder. */
const isImpossibleAwardId = (id: string) => /^::|::\s*$|^[^:\s/]*[\s/].*::/.test(id);

/** Whether a problem is only a guess from a stock server's vocabularies, which the real server's answer replaces. */
export function isGuessAboutTerm({ code, severity }: Problem): boolean {
  return code === "unknown_term" || (code === "award_id_invalid" && severity === "warning");
}

const isLinkOnlyType = ({ id, tag }: TermUse) => tag === "depositable" && LINK_ONLY_TYPES.includes(id);

/** Reports the vocabulary ids that our lists lack. These are warnings, since only a server knows all of its terms. */
export function checkTerms(body: RecordBody, profile: Profile, findings: Findings): void {
  const suggestions = new Map<string, string>();
  const suggestionFor = (vocabulary: StockVocabulary, id: string) => {
    const key = `${vocabulary} ${id}`;
    if (!suggestions.has(key) && suggestions.size < MAX_SUGGESTIONS) {
      const nearest = nearestStockTerm(vocabulary, id);
      suggestions.set(key, didYouMean(nearest === id ? undefined : nearest));
    }
    return suggestions.get(key) ?? "";
  };
  const report = (field: string, params: { value: string; kind: string; suggestion: string }) =>
    findings.fault(field, { code: "unknown_term", params, warning: true });

  for (const use of termUses(body, profile)) {
    const { vocabulary, id, field } = use;
    if (isLinkOnlyType(use)) report(field, { value: id, kind: "type for the record itself", suggestion: "" });
    if (vocabulary === "awards" && !isStockAwardId(id)) {
      const mayBeOwnId = !profile.legacyTerms && !isImpossibleAwardId(id);
      findings.fault(field, { code: "award_id_invalid", params: { value: id }, warning: mayBeOwnId });
    }
    if (isStockVocabulary(vocabulary) && !isKnown(vocabulary, id, profile)) {
      report(field, { value: id, kind: entryNoun(vocabulary), suggestion: suggestionFor(vocabulary, id) });
    }
  }
}
