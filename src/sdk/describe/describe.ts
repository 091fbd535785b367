// The functions that find metadata, so that nobody has to type it. Each loads its code when it is first called.
import type { Found } from "./found.js";
import type { Description, InitOptions, InitResult, LookUpOptions, WorkOptions } from "./types.js";

async function describe({ body, problems }: Found, { client, signal }: LookUpOptions): Promise<Description> {
  const [{ shortForm }, { withLinkedTerms }] = await Promise.all([
    import("../metadata/write/edits.js"),
    import("../endpoints/link-terms.js"),
  ]);
  const linked = client ? await withLinkedTerms(client.session, body, { signal }) : { body, problems: [] };
  return { data: await shortForm(linked.body), problems: [...problems, ...linked.problems] };
}

/** The creators in a byline with its affiliations, or in a list of names or ORCIDs. */
export async function readAuthors(text: string, options: LookUpOptions = {}): Promise<Description> {
  return describe(await (await import("./authors.js")).findAuthors(text, options), options);
}

/** The metadata of a work, from its DOI, a record of the client's server, or a BibTeX, RIS or CSL JSON file. */
export async function describeWork(source: string, options: WorkOptions = {}): Promise<Description> {
  return describe(await (await import("./works.js")).findWork(source, options), options);
}

/** The metadata of data that belongs to a paper: its authors, its funding, and a link to it. */
export async function describePaperData(paper: string, options: LookUpOptions = {}): Promise<Description> {
  return describe(await (await import("./works.js")).findPaperData(paper, options), options);
}

/** Writes a commented record file from what a folder has, and from the byline and the works that `options` name. */
export async function initRecordFile(dir: string, options: InitOptions = {}): Promise<InitResult> {
  return (await import("./init.js")).initFolder(dir, options);
}
