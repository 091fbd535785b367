import type { Page } from "../endpoints/paging.js";
import {
  getTerm,
  listVocabulary,
  searchVocabulary,
  searchVocabularyPage,
  suggestTerms,
  type VocabularyEntry,
  type VocabularyKind,
  type VocabularyQuery,
} from "../endpoints/vocabularies.js";
import type { CallOptions, Session } from "../session.js";

export class Vocabularies {
  readonly #session: Session;

  /** @internal A client makes this. */
  constructor(session: Session) {
    this.#session = session;
  }

  searchPage(kind: VocabularyKind, options: VocabularyQuery = {}): Promise<Page<VocabularyEntry>> {
    return searchVocabularyPage(this.#session, kind, options);
  }

  search(
    kind: VocabularyKind,
    options: Omit<VocabularyQuery, "page"> = {},
  ): AsyncGenerator<VocabularyEntry, void, undefined> {
    return searchVocabulary(this.#session, kind, options);
  }

  /** The ten best matches, for a typeahead. */
  suggest(kind: VocabularyKind, text: string, options: VocabularyQuery = {}): Promise<VocabularyEntry[]> {
    return suggestTerms(this.#session, kind, text, options);
  }

  /** A small vocabulary as a whole, for a menu. */
  all(kind: VocabularyKind, options: Omit<VocabularyQuery, "page"> = {}): Promise<VocabularyEntry[]> {
    return listVocabulary(this.#session, kind, options);
  }

  /** The entry with this id, if there is one. */
  get(kind: VocabularyKind, id: string, options: CallOptions = {}): Promise<VocabularyEntry | undefined> {
    return getTerm(this.#session, kind, id, options);
  }
}
