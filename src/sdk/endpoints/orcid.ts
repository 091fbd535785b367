import * as z from "zod";
import { AuthError, NotFoundError, RepoError } from "../errors.js";
import { Http } from "../http/http.js";
import type { OrganizationData, PartyData } from "../metadata/record-data.js";
import type { CallOptions, Session } from "../session.js";
import type { DoiLookupOptions } from "./doi-resolver.js";
import { getTerm } from "./vocabularies.js";

export interface OrcidOptions extends DoiLookupOptions {
  /** Default: https://pub.orcid.org. */
  orcidApi?: string;
}

const Value = z.object({ value: z.string() }).nullish();

const Employment = z.object({
  "end-date": z.unknown().optional(),
  organization: z.object({
    name: z.string(),
    "disambiguated-organization": z
      .object({ "disambiguated-organization-identifier": z.string(), "disambiguation-source": z.string() })
      .nullish(),
  }),
});

/** What is used of a record in version 3.0 of ORCID's API. Its owner can hide any part. */
const OrcidRecord = z.object({
  person: z.object({ name: z.object({ "given-names": Value, "family-name": Value }).nullish() }).nullish(),
  "activities-summary": z
    .object({
      employments: z
        .object({
          "affiliation-group": z.array(
            z.object({ summaries: z.array(z.object({ "employment-summary": Employment })) }),
          ),
        })
        .nullish(),
    })
    .nullish(),
});

/** ORCID answers 409 for a record that is locked or deactivated. */
const NO_RECORD_STATUSES = [404, 409, 410];

function currentEmployers(record: z.infer<typeof OrcidRecord>): OrganizationData[] {
  const groups = record["activities-summary"]?.employments?.["affiliation-group"] ?? [];
  const employments = groups.flatMap(({ summaries }) => summaries.map((summary) => summary["employment-summary"]));
  const employers = new Map<string, OrganizationData>();
  for (const { organization } of employments.filter((employment) => !employment["end-date"])) {
    const { name, "disambiguated-organization": known } = organization;
    const ror = known?.["disambiguation-source"] === "ROR" ? known["disambiguated-organization-identifier"] : undefined;
    employers.set(ror ?? name, { name, ror });
  }
  return [...employers.values()];
}

async function personAtOrcid(orcid: string, options: OrcidOptions): Promise<PartyData | undefined> {
  const http = new Http({ ...options, url: options.orcidApi ?? "https://pub.orcid.org" });
  const headers = { accept: "application/json" };
  const request = { url: `/v3.0/${orcid}/record`, headers, anonymous: true, anyContent: true, signal: options.signal };
  const record = await http.json(request, OrcidRecord).catch((error) => {
    if (!(error instanceof RepoError) || !NO_RECORD_STATUSES.includes(error.status ?? 0)) throw error;
  });
  const [given, family] = [record?.person?.name?.["given-names"]?.value, record?.person?.name?.["family-name"]?.value];
  if (!record || !(family || given)) return undefined;
  // ORCID keeps a person's only name as their given name.
  const name = family ? { family_name: family, given_name: given } : { family_name: given };
  return { ...name, affiliation: currentEmployers(record) };
}

async function personOnServer(session: Session, orcid: string, options: CallOptions): Promise<PartyData | undefined> {
  // Only those who have logged in may read the list of names.
  const entry = await getTerm(session, "names", orcid, options).catch((error) => {
    if (!(error instanceof AuthError)) throw error;
  });
  if (!entry?.family_name) return undefined;
  const affiliation = entry.affiliations?.map(({ id, name }) => ({ id, name }));
  return { family_name: entry.family_name, given_name: entry.given_name, affiliation };
}

/** Who has an ORCID, by the server's own list of names or else by ORCID's public API, to which no token is sent. */
export async function personWithOrcid(
  session: Session | undefined,
  orcid: string,
  options: OrcidOptions,
): Promise<PartyData> {
  const person = (session && (await personOnServer(session, orcid, options))) ?? (await personAtOrcid(orcid, options));
  if (person) return { ...person, orcid };
  throw new NotFoundError("unknown_orcid", `ORCID gives no name for ${orcid}.`, {
    hint: "Check the number. If its owner keeps the name private, write the name before it.",
  });
}
