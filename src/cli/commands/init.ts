import { checkRecord } from "../../sdk/deposit/inspect/check-record.js";
import { initRecordFile } from "../../sdk/metadata/write.js";
import { profileFor } from "../../sdk/profile.js";
import { type MetaFlags, metaFlags } from "../flags/meta.js";
import { problemJson } from "../output/problems.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  metaFlags(command)
    .argument("[folder]", "where to look for metadata, a README, a licence and git", ".")
    .option("-o, --output <file>", "the file to write or to complete (default: record.yaml in the folder)")
    .action(async (folder: string, flags: MetaFlags & { output?: string }) => {
      const server = await context.server();
      const profile = server && profileFor(server.url, server.profile);
      const { file, created, sources, notes, problems } = await initRecordFile(folder, {
        ...flags,
        profile,
        signal: context.signal,
      });
      const checked = await checkRecord([file], { profile });
      const all = [...problems, ...checked.problems];
      for (const note of notes) context.out.warn(note);
      context.out.problems(problems);
      if (!checked.valid) context.out.note("Still to do:");
      context.out.problems(checked.problems);
      const from = sources.length > 0 ? ` from ${sources.join(", ")}` : "";
      context.out.result(
        { file, created, sources, valid: checked.valid, problems: all.map(problemJson) },
        `${created ? "Wrote" : "Completed"} ${file}${from}. Read it through, then run \`repo check\`.`,
      );
    });
  examples(
    command,
    "repo init",
    "repo init ./data --set type=dataset",
    "repo init --meta CITATION.cff --output release.yaml",
  );
};
