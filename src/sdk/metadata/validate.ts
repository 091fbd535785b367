import type { Problem } from "../errors.js";
import type { Profile } from "../profile.js";
import { accessRefusal, futureDayRefusal, liftedEmbargo, type Refusal } from "../rules/index.js";
import type { Identifier, Metadata, Party, RecordBody } from "../wire/metadata.js";
import type { RepoRecord } from "../wire/record.js";
import { isObject } from "./body.js";
import { Findings } from "./messages.js";
import { termUses, VOCABULARY_FIELDS } from "./term-uses.js";
import { dateFault, hasTime } from "./values/dates.js";
import { strippedTags } from "./values/html.js";
import {
  IDENTIFIER_SCHEMES,
  type Identified,
  identifierFault,
  identifierKey,
  schemeLabel,
  urlFault,
} from "./values/identifiers.js";
import { didYouMean } from "./values/nearest.js";
import { LINK_ONLY_TYPES, ZENODO_LICENCES } from "./values/stock.js";
import { isStockTerm, nearestStockTerm, STOCK_TERMS, type StockVocabulary } from "./values/terms.js";
import { textKey } from "./values/unicode.js";

export interface ValidateOptions {
  profile: Profile;
  /** The record as the server has it, where there is one. */
  existing?: RepoRecord;
}

const SHORTEST_TEXT = 3;
const LONGEST_VERSION = 191;

const blank = (text: string | null | undefined) => !text || !textKey(text);

function each<T>(field: string, items: readonly T[] | undefined, check: (item: T, field: string) => void): void {
  for (const [i, item] of (items ?? []).entries()) check(item, `${field}.${i}`);
}

/** A rule's refusal as a problem of `field`. */
export function refusalProblems(field: string, refusal: Refusal | undefined): Problem[] {
  if (!refusal) return [];
  const { code, reason, hint, params = {} } = refusal;
  return [{ field, message: hint ? `${reason} ${hint}` : reason, severity: "error", code, params }];
}

class Validation extends Findings {
  /** `name` is what the short form calls the key. */
  need(field: string, value: string | undefined, name: string): value is string {
    if (blank(value)) this.error(field, "required", { name });
    return !blank(value);
  }

  longEnough(field: string, text: string): void {
    if ([...textKey(text)].length < SHORTEST_TEXT)
      this.error(field, "too_short", { value: text, least: SHORTEST_TEXT });
  }

  html(field: string, html: string | undefined): void {
    for (const tag of strippedTags(html ?? "")) this.warn(field, "html_stripped", { tag });
  }

  identifier(field: string, { scheme, identifier }: Partial<Identifier>, of: Identified): void {
    if (!this.need(`${field}.identifier`, identifier, "id")) return;
    const choices = IDENTIFIER_SCHEMES[of];
    if (!scheme) this.error(`${field}.scheme`, "scheme_required", { value: identifier });
    else if (choices.includes(scheme)) this.fault(`${field}.identifier`, identifierFault(scheme, identifier));
    else this.warn(`${field}.scheme`, "scheme_unknown", { value: scheme, choices: choices.join(", ") });
  }

  /** A list that may hold each identifier once; of a person or an award, each scheme once. */
  identifiers(field: string, identifiers: Identifier[] | undefined, of: Identified): void {
    const seen = new Set<string>();
    each(field, identifiers, (item, at) => {
      this.identifier(at, item, of);
      if (!item.scheme || !item.identifier) return;
      const oncePerScheme = of === "party" || of === "award";
      const key = oncePerScheme ? item.scheme : `${item.scheme} ${identifierKey(item.scheme, item.identifier)}`;
      if (!seen.has(key)) seen.add(key);
      else if (oncePerScheme) this.error(at, "scheme_repeated", { scheme: schemeLabel(item.scheme) });
      else this.error(at, "repeated", { value: item.identifier });
    });
  }

  party(field: string, { person_or_org: who, affiliations }: Party): void {
    const at = `${field}.person_or_org`;
    if (who?.type === "organizational") {
      if (blank(who.name)) this.error(`${at}.name`, "name_required");
    } else if (blank(who?.family_name)) this.error(`${at}.family_name`, "family_name_required");
    this.identifiers(`${at}.identifiers`, who?.identifiers, "party");
    const seen = new Set<string>();
    each(`${field}.affiliations`, affiliations, ({ id, name }, place) => {
      const value = textKey(id || name || "");
      if (this.need(place, value, "name") && seen.has(value)) this.error(place, "repeated", { value });
      seen.add(value);
    });
  }

  basics(metadata: Metadata, profile: Profile, ownDoi: boolean): void {
    const { title, resource_type, creators, publication_date, publisher, description, version = "" } = metadata;
    if (!title || blank(title)) this.error("metadata.title", "title_required");
    else this.longEnough("metadata.title", title);
    if (!resource_type?.id) this.error("metadata.resource_type", "type_required");
    if (!creators?.length) this.error("metadata.creators", "creators_required");
    if (!publication_date) this.error("metadata.publication_date", "date_required");
    else this.fault("metadata.publication_date", dateFault(publication_date));
    if (blank(publisher) && profile.managedDoi && !ownDoi) this.error("metadata.publisher", "publisher_required");
    if (description) this.longEnough("metadata.description", description);
    this.html("metadata.description", description);
    this.html("metadata.copyright", metadata.copyright);
    const { length } = [...version];
    if (length > LONGEST_VERSION) this.error("metadata.version", "too_long", { length, most: LONGEST_VERSION });
  }

  lists(metadata: Metadata): void {
    each("metadata.creators", metadata.creators, (party, at) => this.party(at, party));
    each("metadata.contributors", metadata.contributors, (party, at) => {
      this.party(at, party);
      if (!party.role?.id) this.error(`${at}.role`, "role_required");
    });
    each("metadata.additional_titles", metadata.additional_titles, ({ title, type }, at) => {
      if (this.need(`${at}.title`, title, "title")) this.longEnough(`${at}.title`, title);
      this.need(`${at}.type`, type?.id, "type");
    });
    each("metadata.additional_descriptions", metadata.additional_descriptions, ({ description, type }, at) => {
      if (this.need(`${at}.description`, description, "description")) this.longEnough(`${at}.description`, description);
      this.html(`${at}.description`, description);
      this.need(`${at}.type`, type?.id, "type");
    });
    each("metadata.dates", metadata.dates, ({ date, type }, at) => {
      if (this.need(`${at}.date`, date, "date"))
        this.fault(`${at}.date`, dateFault(hasTime(date) ? date.slice(0, 10) : date));
      this.need(`${at}.type`, type?.id, "type");
    });
    each("metadata.languages", metadata.languages, ({ id }, at) => this.need(at, id, "id"));
    each("metadata.subjects", metadata.subjects, ({ id, subject }, at) => this.need(at, id || subject, "subject"));
    this.identifiers("metadata.identifiers", metadata.identifiers, "work");
    each("metadata.related_identifiers", metadata.related_identifiers, (work, at) => {
      this.identifier(at, work, "work");
      this.need(`${at}.relation_type`, work.relation_type?.id, "relation");
    });
    each("metadata.references", metadata.references, (reference, at) => {
      this.need(`${at}.reference`, reference.reference, "reference");
      if (reference.identifier || reference.scheme) this.identifier(at, reference, "work");
    });
  }

  rightsAndFunding({ rights, funding }: Metadata): void {
    each("metadata.rights", rights, ({ id, title, description, link }, at) => {
      if (id) {
        if (link) this.error(at, "licence_mixed");
        return;
      }
      if (Object.values(title ?? {}).every(blank)) this.error(`${at}.title`, "licence_title_required");
      for (const [key, texts] of Object.entries({ title, description })) {
        if (Object.keys(texts ?? {}).length > 1) this.error(`${at}.${key}`, "one_language");
      }
      if (link) this.fault(`${at}.link`, urlFault(link));
    });
    each("metadata.funding", funding, ({ funder, award }, at) => {
      if (blank(funder?.id || funder?.name)) this.error(`${at}.funder`, "funder_required");
      if (!award || award.id) return;
      if (blank(award.number) && Object.values(award.title ?? {}).every(blank))
        this.error(`${at}.award`, "award_incomplete");
      // The server answers these with a 500.
      for (const key of ["acronym", "program"])
        if (key in award) this.error(`${at}.award.${key}`, "award_extra", { key });
      this.identifiers(`${at}.award.identifiers`, award.identifiers, "award");
    });
  }

  locations({ locations }: Metadata): void {
    each("metadata.locations.features", locations?.features, ({ geometry, place, description, identifiers }, at) => {
      if (!geometry && !place && !description && !identifiers) this.error(at, "location_empty");
      if (Array.isArray(identifiers)) this.identifiers(`${at}.identifiers`, identifiers, "place");
      if (!isObject(geometry) || geometry.type !== "Point") return;
      const [lon, lat]: unknown[] = Array.isArray(geometry.coordinates) ? geometry.coordinates : [];
      const within = (degrees: unknown, most: number) => typeof degrees === "number" && Math.abs(degrees) <= most;
      if (!within(lon, 180) || !within(lat, 90)) this.error(`${at}.geometry`, "coordinates_invalid");
    });
  }

  customFields({ custom_fields: fields = {} }: RecordBody): void {
    const check = (name: string, key: string | undefined, faultOf: typeof urlFault) => {
      const holder = fields[name];
      const value = key === undefined ? holder : isObject(holder) && holder[key];
      if (typeof value === "string") this.fault(`custom_fields.${name}${key ? `.${key}` : ""}`, faultOf(value));
    };
    // A thesis may have an uncertain or open date, such as `2024?`, which is left to the server.
    const thesisDate = (value: string) => (/[?~%X[{]|\.\./.test(value) ? undefined : dateFault(value));
    check("imprint:imprint", "isbn", (value) => identifierFault("isbn", value));
    check("journal:journal", "issn", (value) => identifierFault("issn", value));
    check("meeting:meeting", "url", urlFault);
    check("thesis:thesis", "date_submitted", thesisDate);
    check("thesis:thesis", "date_defended", thesisDate);
    check("code:codeRepository", undefined, urlFault);
    const meeting = fields["meeting:meeting"];
    if (isObject(meeting) && Array.isArray(meeting.identifiers)) {
      this.identifiers("custom_fields.meeting:meeting.identifiers", meeting.identifiers, "work");
    }
  }

  access({ access }: RecordBody, { profile, existing }: ValidateOptions): void {
    if (!access) return;
    const { active, until } = access.embargo ?? {};
    const fault = until ? dateFault(until, { day: true }) : undefined;
    const past = Boolean(until && futureDayRefusal(until));
    this.fault("access.embargo.until", fault);
    if (until && !fault && !active && !past) this.error("access.embargo.until", "embargo_inactive");
    // One that is due may still wait for the server's nightly job.
    const ranOut =
      past && existing !== undefined && (liftedEmbargo(existing.access) ?? existing.access.embargo?.until === until);
    const embargo = fault || ranOut ? undefined : access.embargo;
    const whole = accessRefusal({ ...access, embargo: undefined }, { profile, record: existing });
    this.problems.push(...refusalProblems("access.record", whole));
    // The rule gives one refusal at a time, so it is asked again about the embargo alone.
    const parts = { record: "public", files: access.record === "restricted" ? access.record : access.files } as const;
    this.problems.push(...refusalProblems("access.embargo", accessRefusal({ ...parts, embargo }, { profile })));
  }

  filesAndDoi({ files, pids }: RecordBody, profile: Profile): void {
    if (files?.enabled === false) {
      if (!profile.metadataOnlyRecords) this.error("files.enabled", "metadata_only_refused");
      if (files.default_preview) this.error("files.default_preview", "preview_without_files");
    }
    if (pids?.doi?.provider !== "external") return;
    if (!profile.externalDoi) this.error("pids.doi", "own_doi_refused");
    else if (this.need("pids.doi", pids.doi.identifier, "identifier")) {
      this.fault("pids.doi", identifierFault("doi", pids.doi.identifier));
    }
  }

  /** Instances differ, so an id that a stock server lacks is only a warning. */
  terms(body: RecordBody, profile: Profile): void {
    const suggestions = new Map<string, string>();
    for (const { vocabulary, id, field } of termUses(body)) {
      if (!(vocabulary in STOCK_TERMS)) continue;
      const stock = vocabulary as StockVocabulary;
      if (field === "metadata.resource_type" && LINK_ONLY_TYPES.includes(id)) {
        this.warn(field, "unknown_term", { value: id, kind: "type for the record itself", suggestion: "" });
      }
      const legacy = profile.legacyTerms && (id === "notes" || Object.hasOwn(ZENODO_LICENCES, id));
      if (legacy || isStockTerm(stock, id) || Object.hasOwn(profile.resourceTypeAliases, id)) continue;
      const key = `${vocabulary} ${id}`;
      const suggestion = suggestions.get(key) ?? didYouMean(nearestStockTerm(stock, id));
      suggestions.set(key, suggestion);
      this.warn(field, "unknown_term", { value: id, kind: VOCABULARY_FIELDS[vocabulary].kind, suggestion });
    }
  }
}

/** Applies every rule that needs no server, and reports all that is wrong at once. */
export function validateRecord(body: RecordBody, options: ValidateOptions): Problem[] {
  const validation = new Validation();
  validation.basics(body.metadata, options.profile, body.pids?.doi?.provider === "external");
  validation.lists(body.metadata);
  validation.rightsAndFunding(body.metadata);
  validation.locations(body.metadata);
  validation.customFields(body);
  validation.access(body, options);
  validation.filesAndDoi(body, options.profile);
  validation.terms(body, options.profile);
  return validation.problems;
}
