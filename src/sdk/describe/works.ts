import { existsSync } from "node:fs";
import { option } from "../advice.js";
import { citationOfDoi } from "../endpoints/doi-resolver.js";
import { locate } from "../endpoints/locate.js";
import { parseRef } from "../endpoints/record-ref.js";
import { InputError, ifFound } from "../errors.js";
import { toBody } from "../metadata/body.js";
import { convert } from "../metadata/formats/convert.js";
import { SAME_WORK } from "../metadata/formats/csl.js";
import { treeOf } from "../metadata/read/parse.js";
import { type Branch, plain } from "../metadata/read/tree.js";
import { readRecord } from "../metadata/read.js";
import { termUses } from "../metadata/term-uses.js";
import type { RecordInput } from "../metadata/types.js";
import { valueAt } from "../metadata/values/objects.js";
import type { RepoRecord } from "../wire/record.js";
import { type Found, foundIn, withOrganizationNames } from "./found.js";
import type { LookUpOptions, WorkOptions } from "./types.js";

interface Work extends Found {
  doi?: string;
  /** Whether it is a record of the server, which keeps its DOI to itself. */
  isRecord?: boolean;
}

/** A citation names its DOI as a related work. This takes it out again. */
function workIn({ body, problems }: Found): Work {
  const { related_identifiers: related = [], ...metadata } = body.metadata;
  const own = related.find(({ scheme, relation_type }) => scheme === "doi" && relation_type?.id === SAME_WORK);
  const others = related.filter((work) => work !== own);
  const rest = others.length > 0 ? { ...metadata, related_identifiers: others } : metadata;
  return { body: { ...body, metadata: rest }, problems, doi: own?.identifier };
}

/** A record as a template. It stays as restricted as it was, and loses what belongs to its own files and DOI. */
function templateOf(record: RepoRecord): Work {
  const { metadata, custom_fields, access } = toBody(record);
  const names = termUses({ metadata: record.metadata }).map(({ id, term }) => [id, valueAt(term, "name")]);
  const embargo = access?.embargo?.active ? access.embargo : undefined;
  const body = { metadata, custom_fields, access: access && { ...access, embargo } };
  const doi = record.pids.doi?.identifier;
  return { body: withOrganizationNames(body, Object.fromEntries(names)), problems: [], doi, isRecord: true };
}

async function workOfDoi(doi: string, options: LookUpOptions): Promise<Work> {
  const tree = treeOf(await citationOfDoi(doi, options), { file: doi }) as Branch;
  const { layer, problems } = await convert({ format: "citation", tree, file: doi }, options.profile);
  return { ...workIn(foundIn({ ...(plain(layer) as RecordInput), problems })), doi };
}

function namesFile(source: string): boolean {
  const isAddress = /^(?:doi:|10\.\d{4,}\/|https?:|(?:dx\.)?doi\.org\/)/i.test(source);
  return existsSync(source) || (!isAddress && /\.[a-z]{3,6}$/i.test(source));
}

async function readWork(source: string, given: LookUpOptions): Promise<Work> {
  const { client, signal } = given;
  const options = { ...given, profile: given.profile ?? client?.profile };
  if (namesFile(source)) return workIn(foundIn(await readRecord([source], { profile: options.profile })));
  const parsed = parseRef(source);
  const onServer = client && locate(client.session, source, ["published", "draft"], { signal });
  if ("doi" in parsed) {
    // The server knows more about its own records than the resolver does. One that only borrows the DOI is not the work.
    const record = await (onServer && ifFound(onServer));
    return record && record.pids.doi?.provider !== "external" ? templateOf(record) : workOfDoi(parsed.doi, options);
  }
  if (onServer) return templateOf(await onServer);
  throw new InputError(
    "no_server",
    `"${parsed.id}" is neither a file nor a DOI, and no server is named to ask for it.`,
    {
      hint: `Check the path, or name the record's server with ${option("url")}.`,
    },
  );
}

/** The metadata of the same work. */
export async function findWork(source: string, options: WorkOptions): Promise<Found> {
  const { body, problems, doi, isRecord } = await readWork(source, options);
  const outsideDoi = isRecord ? undefined : doi;
  if (options.takeDoi && !outsideDoi) {
    throw new InputError("usage", "The source has no DOI from elsewhere that the record could take.", {
      hint: `Leave out ${option("takeDoi")}.`,
    });
  }
  if (!outsideDoi) return { body, problems };
  if (options.takeDoi)
    return { body: { ...body, pids: { doi: { identifier: outsideDoi, provider: "external" } } }, problems };
  const link = { identifier: outsideDoi, scheme: "doi", relation_type: { id: SAME_WORK } };
  const related_identifiers = [link, ...(body.metadata.related_identifiers ?? [])];
  return { body: { ...body, metadata: { ...body.metadata, related_identifiers } }, problems };
}

/** What data shares with its paper. The paper's DOI, licence and type are never among it. */
export async function findPaperData(paper: string, options: LookUpOptions): Promise<Found> {
  const { body, problems, doi } = await readWork(paper, options);
  if (!doi) {
    throw new InputError("usage", "The paper has no DOI to link the data to.", { hint: "Name the paper by its DOI." });
  }
  const { creators, funding, resource_type } = body.metadata;
  const link = { identifier: doi, scheme: "doi", relation_type: { id: "issupplementto" }, resource_type };
  return {
    body: { metadata: { creators, funding, related_identifiers: [link] } },
    problems: problems.filter(({ field }) => /^(?:author|funder|metadata\.(?:creators|funding))/.test(field)),
  };
}
