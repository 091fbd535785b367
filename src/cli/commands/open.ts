import { previewUrl, recordUrl } from "../../sdk/rules/record-details.js";
import { openInBrowser } from "../interactive/browser.js";
import { RECORD_ARGUMENT } from "../output/record-text.js";
import { type Define, examples } from "../program.js";

export const define: Define = (command, context) => {
  command
    .argument("<record>", RECORD_ARGUMENT)
    .option("--preview", "the landing page as the draft would make it")
    .option("--print", "only print the address")
    .action(async (ref: string, { preview, print }: { preview?: boolean; print?: boolean }) => {
      const { signal, out, io } = context;
      const repo = await context.client(ref);
      const current = await repo.records.current(ref, { signal });
      const isCorrection = current.is_published && current.is_draft;
      const record = isCorrection && !preview ? await repo.records.get(current, { signal }) : current;
      const url = preview && record.is_draft ? previewUrl(record) : recordUrl(record);
      const wantsBrowser = !print && !context.options.json;
      // The embedded practice repository listens on no port, so a browser could not reach it.
      const opened = wantsBrowser && !context.options.practice && (await openInBrowser(url, io.env));
      if (wantsBrowser && !opened) {
        out.note(
          context.options.practice
            ? "The practice repository has no pages to open."
            : "No browser could be started. Set BROWSER, or open this:",
        );
      }
      out.result({ id: record.id, url }, url);
    });
  examples(command, "repo open abcde-12345", "repo open abcde-12345 --preview --print");
};
