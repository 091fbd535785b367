import type { Problem } from "../../errors.js";
import { withFix } from "../messages.js";
import { lookUp } from "../values/nearest.js";
import type { ForeignFormat } from "./detect.js";
import { setOption } from "./report.js";

// A problem's own advice names the keys of a record file. In another format those keys do nothing, or do harm.

/** Advice by a problem's code. A key that has a field after the code is for that field only. */
type AdviceTable = Record<string, string>;

const SET_PUBLISHER = setOption("publisher=NAME");

const ANY_FORMAT: AdviceTable = {
  type_required: `Use ${setOption("type=software")}, or name another type that way.`,
  date_required: `Use ${setOption("date=YYYY-MM-DD")}.`,
  own_doi_refused: "Remove the DOI from the file.",
  orcid_not_issued: "Look for a typing mistake.",
  grid_dropped: "Give the ROR id instead.",
  scheme_required: "Write it as a DOI or as a whole web address.",
  licence_title_required: "Give the licence's name, or its SPDX id.",
  two_people: "If they are two, give each an entry of their own.",
  several_names: "Give each person an entry of their own.",
  name_with_remark: "Remove what stands in the brackets.",
  "unknown_term metadata.rights": "Name it by its SPDX id, such as MIT or CC-BY-4.0.",
  "unknown_term metadata.related_identifiers.relation_type": "Choose one such as References or IsSupplementTo.",
  "unknown_term metadata.contributors.role": "Choose one such as Other, DataCollector or Editor.",
  "term_refused metadata.creators.affiliations": "Give its name instead.",
  "term_refused metadata.contributors.affiliations": "Give its name instead.",
};

const CFF_PERSON = "`family-names: Example` and `given-names: Ada`";

const CFF: AdviceTable = {
  title_required: "Add `title: The name of the work`.",
  creators_required: "Add `authors: [{family-names: Example, given-names: Ada}]`.",
  publisher_required: `CITATION.cff has no key for it, so use ${SET_PUBLISHER}.`,
  family_name_required: `Add ${CFF_PERSON}.`,
  name_required: "Add `name: The Example Team`.",
  looks_like_person: `If this is a person, write ${CFF_PERSON} in place of \`name\`.`,
  looks_like_organization: "If it is one, write all of it as `name`, without `family-names` and `given-names`.",
  "required metadata.identifiers.identifier": "Add `value: https://example.org`.",
  "required metadata.references.reference": "Add `title: The title of the work`.",
};

const ZENODO_OWN_GRANT = `Remove the grant from \`"grants"\`, or state it with ${setOption("funding=[{funder: NAME, award: NUMBER}]")}.`;

const ZENODO: AdviceTable = {
  title_required: 'Add `"title": "The name of the work"`.',
  type_required: 'Add `"upload_type": "software"`, or another type such as dataset.',
  creators_required: 'Add `"creators": [{"name": "Example, Ada"}]`.',
  publisher_required: `Add \`"imprint_publisher": "NAME"\`, or use ${SET_PUBLISHER}.`,
  family_name_required: 'Add `"name": "Example, Ada"`.',
  name_ambiguous: 'Write it as "Family, Given".',
  role_required: 'Add `"type": "Other"`, or a type such as DataCollector or Editor.',
  looks_like_organization: "This format has no organisations. To list it as one, use a record file.",
  "unknown_term metadata.rights": 'Name it by its SPDX id, such as MIT. For terms of your own, write "other-open".',
  "unknown_term metadata.resource_type": 'Give `"upload_type"` a type such as software, dataset or publication.',
  "term_refused metadata.funding.award": ZENODO_OWN_GRANT,
  "term_refused metadata.funding.funder": ZENODO_OWN_GRANT,
  "required access.embargo": 'Add `"embargo_date": "2099-12-31"`, with the day on which the files open.',
  "required metadata.dates.date": 'Add `"start": "2024-01-31"`.',
  "required metadata.dates.type": 'Add `"type": "Collected"`, or a type such as Valid.',
  "required metadata.identifiers.identifier": 'Add `"identifier": "10.1234/abcd"`.',
  "required metadata.related_identifiers.identifier": 'Add `"identifier": "10.1234/abcd"`.',
  "required metadata.related_identifiers.relation_type": 'Add `"relation": "references"`, or another relation.',
};

const CODEMETA_PERSON = '`"givenName": "Ada"` and `"familyName": "Example"`';

const CODEMETA: AdviceTable = {
  title_required: 'Add `"name": "The name of the work"`.',
  creators_required: 'Add `"author": [{"@type": "Person", "givenName": "Ada", "familyName": "Example"}]`.',
  publisher_required: `Add \`"publisher": "NAME"\`, or use ${SET_PUBLISHER}.`,
  family_name_required: `Add ${CODEMETA_PERSON}.`,
  name_ambiguous: `Write ${CODEMETA_PERSON} in its place.`,
  looks_like_person: `If this is a person, write \`"@type": "Person"\`, ${CODEMETA_PERSON}.`,
  looks_like_organization: 'If it is one, write `"@type": "Organization"` and a `"name"`.',
  funder_required: 'Add `"funder": {"name": "NAME"}`.',
  award_needs_both: 'Give the grant both an `"identifier"` and a `"name"`.',
};

const DATACITE: AdviceTable = {
  title_required: 'Add `"titles": [{"title": "The name of the work"}]`. The main title has no titleType.',
  type_required: 'Add `"types": {"resourceTypeGeneral": "Dataset"}`, or another type such as Software.',
  creators_required: 'Add `"creators": [{"name": "Example, Ada", "nameType": "Personal"}]`.',
  publisher_required: 'Add `"publisher": "NAME"`.',
  family_name_required: 'Add `"name": "Example, Ada"`.',
  name_required: 'Add `"name": "Example, Ada"`, or the name of the organisation.',
  name_ambiguous: 'Add `"familyName"` and `"givenName"`.',
  role_required: 'Add `"contributorType": "Other"`, or a type such as DataCollector or Editor.',
  looks_like_person: 'If this is a person, write `"nameType": "Personal"` and the name as "Family, Given".',
  looks_like_organization: 'If it is one, write `"nameType": "Organizational"`.',
  funder_required: 'Add `"funderName": "NAME"`.',
  award_needs_both: 'Give both `"awardNumber"` and `"awardTitle"`.',
  "required metadata.additional_titles.title": 'Add `"title": "Another title"`.',
  "required metadata.dates.date": 'Add `"date": "2024-01-31"`.',
  "required metadata.dates.type": 'Add `"dateType": "Collected"`, or a type such as Created.',
  "required metadata.identifiers.identifier": 'Add `"alternateIdentifier": "https://example.org"`.',
  "required metadata.related_identifiers.identifier": 'Add `"relatedIdentifier": "10.1234/abcd"`.',
  "required metadata.related_identifiers.relation_type": 'Add `"relationType": "References"`, or another relation.',
};

const DATACITE_XML: AdviceTable = {
  title_required: "Add `<titles><title>The name of the work</title></titles>`. The main title has no titleType.",
  type_required: 'Add `<resourceType resourceTypeGeneral="Dataset"/>`, or another type such as Software.',
  creators_required: "Add `<creators><creator><creatorName>Example, Ada</creatorName></creator></creators>`.",
  publisher_required: "Add `<publisher>NAME</publisher>`.",
  family_name_required: "Add `<familyName>Example</familyName>`.",
  name_required: "Add `<creatorName>Example, Ada</creatorName>`. For a contributor, the element is contributorName.",
  name_ambiguous: "Add `<familyName>` and `<givenName>`.",
  role_required: 'Add `contributorType="Other"`, or a type such as DataCollector or Editor.',
  looks_like_person: 'If this is a person, write `nameType="Personal"` and the name as "Family, Given".',
  looks_like_organization: 'If it is one, write `nameType="Organizational"`.',
  funder_required: "Add `<funderName>NAME</funderName>`.",
  award_needs_both: "Give both `<awardNumber>` and `<awardTitle>`.",
  "required metadata.dates.type": 'Add `dateType="Collected"`, or a type such as Created.',
  "required metadata.related_identifiers.relation_type": 'Add `relationType="References"`, or another relation.',
};

const DATA_PACKAGE: AdviceTable = {
  title_required: 'Add `"title": "The name of the work"`.',
  creators_required: 'Add `"contributors": [{"title": "Example, Ada", "roles": ["creator"]}]`.',
  publisher_required: `Add a contributor with the role "publisher", or use ${SET_PUBLISHER}.`,
  name_ambiguous: `Write ${CODEMETA_PERSON} in its place.`,
};

const CITATION: AdviceTable = {
  title_required: `Use ${setOption("title=TITLE")}.`,
  creators_required: "Add the authors to the citation.",
  publisher_required: `Use ${SET_PUBLISHER}.`,
};

const ADVICE: Record<ForeignFormat, AdviceTable> = {
  "CITATION.cff": CFF,
  ".zenodo.json": ZENODO,
  CodeMeta: CODEMETA,
  DataCite: DATACITE,
  "DataCite XML": DATACITE_XML,
  "RO-Crate": CODEMETA,
  "Data Package": DATA_PACKAGE,
  citation: CITATION,
};

function adviceFor(format: ForeignFormat, code: string, field: string): string | undefined {
  const table = { ...ANY_FORMAT, ...ADVICE[format] };
  return lookUp(table, `${code} ${field.replace(/\.\d+/g, "")}`) ?? lookUp(table, code);
}

/** The problem with advice that works in a file of this format. */
export function adviseIn(format: ForeignFormat, problem: Problem): Problem {
  const { code = "", field } = problem;
  if (code === "publisher_advised") {
    // These files are written for servers that fill the publisher in, so its absence is not a mistake in the file.
    const advice = `${adviceFor(format, "publisher_required", field)} On Zenodo, it is filled in for you.`;
    return { ...withFix(problem, advice), note: true };
  }
  const advice =
    adviceFor(format, code, field) ?? (code === "required" ? "Fill it in, or remove the entry." : undefined);
  if (advice === undefined) return problem;
  const isUnavoidable = code === "looks_like_organization" && format === ".zenodo.json";
  return { ...withFix(problem, advice), ...(isUnavoidable && { note: true }) };
}

const LICENCE_BY_ADDRESS = 'Add `"license": "https://spdx.org/licenses/MIT"`, with the address of your licence.';

/** How to name a licence, in the formats whose missing licence is taken from the folder. */
export const LICENCE_ADVICE: Partial<Record<ForeignFormat, string>> = {
  "CITATION.cff": "Add `license: MIT`, with the SPDX id of your licence, or `license-url` with its address.",
  ".zenodo.json": 'Add `"license": "MIT"`, with the SPDX id of your licence, or "other-open" if it has none.',
  CodeMeta: LICENCE_BY_ADDRESS,
  "RO-Crate": LICENCE_BY_ADDRESS,
  "Data Package": 'Add `"licenses": [{"name": "CC0-1.0"}]`, with the SPDX id of your licence.',
};
