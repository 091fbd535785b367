import { buffer as readAll } from "node:stream/consumers";
import { checkRecord } from "../../sdk/deposit/inspect/check-record.js";
import { initRecordFile } from "../../sdk/describe/describe.js";
import { InputError } from "../../sdk/errors.js";
import { assignmentsOf } from "../../sdk/metadata/list-edits.js";
import { decodeText, readTextFile } from "../../sdk/metadata/read/text-file.js";
import { profileFor } from "../../sdk/profile.js";
import { lookUpOptions } from "../connect.js";
import type { Context } from "../context.js";
import { type MetaFlags, metaFlags } from "../flags/meta.js";
import { problemJson } from "../output/problems.js";
import { type Define, examples } from "../program.js";

interface Flags extends MetaFlags {
  output?: string;
  authors?: string;
  from?: string;
  forPaper?: string;
  takeDoi?: boolean;
  overwrite?: boolean;
  link: boolean;
}

async function readByline({ io, out }: Context, file: string): Promise<string> {
  if (file !== "-") return (await readTextFile(file)).text;
  if (io.stdin.isTTY) out.note("Paste the authors with their affiliations, then press Enter and Ctrl-D.");
  return decodeText(await readAll(io.stdin)).text;
}

async function run(context: Context, folder: string, flags: Flags): Promise<void> {
  if (flags.takeDoi && flags.from === undefined) {
    throw new InputError("usage", "--take-doi goes with --from. Data never takes the DOI of its paper.");
  }
  const address =
    flags.from && /\/(records?|uploads)\//.test(flags.from) && URL.canParse(flags.from) ? flags.from : undefined;
  const server = await context.server(address);
  const profile = server && profileFor(server.url, server.profile);
  const { file, created, sources, notes, problems } = await initRecordFile(folder, {
    ...flags,
    ...lookUpOptions(context),
    set: assignmentsOf(flags),
    authors: flags.authors && (await readByline(context, flags.authors)),
    client: server && flags.link ? await context.client(address) : undefined,
    profile,
  });
  const checked = await checkRecord([file], { profile });
  // What is wrong in a source and was carried over is said once, with its line in the new file.
  const isRepeated = ({ message }: { message: string }) => checked.problems.some((other) => other.message === message);
  const ofSources = problems.filter((problem) => !isRepeated(problem));
  for (const note of notes) context.out.warn(context.advise(note) ?? note);
  context.out.problems(ofSources);
  if (!checked.valid) context.out.note("Still to do:");
  context.out.problems(checked.problems);
  const read = [...sources, ...(flags.authors ? [flags.authors === "-" ? "the byline" : flags.authors] : [])];
  const from = read.length > 0 ? ` from ${read.join(", ")}` : "";
  context.out.result(
    {
      file,
      created,
      sources: read,
      valid: checked.valid,
      problems: [...ofSources, ...checked.problems].map(problemJson),
    },
    `${created ? "Wrote" : "Completed"} ${file}${from}. Read it through, then run \`repo check\`.`,
  );
}

export const define: Define = (command, context) => {
  metaFlags(command)
    .argument("[folder]", "where to look for metadata, a README, a licence and git", ".")
    .option(
      "--for-paper <doi>",
      "take the authors and the funding of the paper that the data belongs to, and link to it",
    )
    .option("--from <source>", "describe the same work as a DOI, a record, or a BibTeX, RIS or CSL JSON file")
    .option("--take-doi", "with --from, make the work's DOI the record's own")
    .option("--authors <file>", "read a byline, or a list of names or ORCIDs; - reads stdin")
    .option("--overwrite", "let these sources replace the values that the file has")
    .option("--no-link", "do not ask the server for records, names or the ids of funders and affiliations")
    .option("-o, --output <file>", "the file to write or to complete (default: record.yaml in the folder)")
    .action((folder: string, flags: Flags) => run(context, folder, flags));
  examples(
    command,
    "repo init",
    "repo init --for-paper 10.1234/abcd --set title='Pond temperatures'",
    "repo init ./data --authors byline.txt --set type=dataset",
    "repo init --from thesis.bib --output thesis.yaml",
  );
};
