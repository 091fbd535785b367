import type { RepoClient } from "../../../sdk/client.js";
import type { Page } from "../../../sdk/endpoints/paging.js";
import type { VocabularyEntry, VocabularyQuery } from "../../../sdk/endpoints/vocabularies.js";
import { LINK_ONLY_TYPES, RECOMMENDED_LICENCES } from "../../../sdk/metadata/values/stock.js";
import { STOCK_TERMS, type StockVocabulary, stockTermLabel } from "../../../sdk/metadata/values/terms.js";
import { textByCode, uiLanguage } from "../../i18n.js";
import { matching } from "../../parts/matching.js";
import type { Field } from "./fields.js";
import { isObject, listAt, textAt, valueAt } from "./paths.js";

/** These are searched on the server. Any other is fetched once and searched here, if one page holds it. */
const LARGE: readonly string[] = ["languages", "licenses", "subjects", "affiliations", "funders", "awards", "names"];

const PAGE_SIZE = 100;

const isStock = (source: string): source is StockVocabulary => source in STOCK_TERMS;

function inMyLanguage(texts: unknown): string {
  if (!isObject(texts)) return textAt(texts, "");
  return textAt(texts, uiLanguage()) || textAt(texts, "en") || textAt(Object.values(texts)[0], "");
}

/** Finds vocabulary entries, and remembers what each is called, since a record's body holds only their ids. */
export class Terms {
  readonly names = new Map<string, string>();
  readonly #firstPages = new Map<string, Page<VocabularyEntry>>();

  /** With `stock`, the server is asked only for what is not built in, so that a file can be edited off the network. */
  constructor(
    private readonly client: RepoClient | undefined,
    private readonly stock: boolean,
  ) {}

  /** Whether there is anything to search. */
  has(source: string): boolean {
    return this.client !== undefined || isStock(source);
  }

  /** What to call an entry, or the free text that stands in its place. */
  nameOf(source: string, entry: unknown): string {
    const id = textAt(entry, "id");
    if (!id) return this.#titleOf(entry);
    return this.names.get(`${source} ${id}`) ?? (isStock(source) ? stockTermLabel(source, id) : id);
  }

  /** Notes the names that a record, as the server gives it, has beside its ids. */
  learn(owner: unknown, fields: readonly Field[]): void {
    const note = (source: string, entry: unknown) => {
      const [id, title] = [textAt(entry, "id"), this.#titleOf(entry)];
      if (id && title) this.names.set(`${source} ${id}`, title);
    };
    for (const field of fields) {
      if (field.kind === "term") note(field.source, valueAt(owner, field.path));
      if (field.kind !== "list") continue;
      for (const item of listAt(owner, field.path)) {
        if (field.item.source) note(field.item.source, item);
        this.learn(item, field.item.fields ?? []);
      }
    }
  }

  async search(source: string, text: string, query: VocabularyQuery): Promise<VocabularyEntry[]> {
    const found = await this.#find(source, text, query);
    for (const { id, title } of found) this.names.set(`${source} ${id}`, title);
    return found;
  }

  async #find(source: string, text: string, query: VocabularyQuery): Promise<VocabularyEntry[]> {
    // Most servers name their resource types in English only.
    const translated = (id: string) => (source === "resourcetypes" && textByCode(`editor:resourceType.${id}`)) || "";
    const among = (entries: VocabularyEntry[]) =>
      matching(entries, text, ({ id, title }) => [title, id, translated(id)]);
    if (this.stock && isStock(source)) {
      const ids: readonly string[] = query.tags === "recommended" ? RECOMMENDED_LICENCES : STOCK_TERMS[source];
      const fitting = ids.filter((id) => query.tags !== "depositable" || !LINK_ONLY_TYPES.includes(id));
      return among(fitting.map((id) => ({ id, title: stockTermLabel(source, id) })));
    }
    if (!this.client) return [];
    if (LARGE.includes(source)) {
      return text || query.tags || query.funder
        ? this.client.vocabularies.suggest(source, text, { size: 20, ...query })
        : [];
    }
    const key = `${source} ${query.tags}`;
    const { vocabularies } = this.client;
    const page = this.#firstPages.get(key) ?? (await vocabularies.searchPage(source, { ...query, size: PAGE_SIZE }));
    this.#firstPages.set(key, page);
    if (page.hasNext && text) return vocabularies.suggest(source, text, { size: 20, ...query });
    return among(page.hits.toSorted((a, b) => a.title.localeCompare(b.title)));
  }

  #titleOf(entry: unknown): string {
    return (
      textAt(entry, "name") ||
      textAt(entry, "subject") ||
      inMyLanguage(valueAt(entry, "title")) ||
      textAt(entry, "number")
    );
  }
}
