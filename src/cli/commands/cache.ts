import { userCacheFolder } from "../../sdk/folders.js";
import { Cache, type CachedFile } from "../../sdk/pins/cache.js";
import { count, formatSize } from "../../sdk/text.js";
import { totalSize } from "../../sdk/transfer/size.js";
import { table } from "../output/table.js";
import { type Define, examples } from "../program.js";

const summaryOf = (files: CachedFile[]) => `${count(files.length, "file")}, ${formatSize(totalSize(files))}`;

export const define: Define = (command, context) => {
  const openCache = () => new Cache(userCacheFolder(context.io.env));
  const list = command
    .command("ls")
    .description("list the files in the cache by their SHA-256")
    .action(async () => {
      const cache = openCache();
      const files = await cache.list();
      context.out.result(
        { dir: cache.dir, files },
        table(files.map(({ sha256, size, added }) => [sha256, formatSize(size), added])),
      );
      context.out.note(`${summaryOf(files)} in ${cache.dir}`);
    });
  examples(list, "repo cache ls");
  const clear = command
    .command("clear")
    .description("empty the cache; the files in projects stay")
    .action(async () => {
      const removed = await openCache().clear();
      context.out.result({ removed }, `Removed ${summaryOf(removed)}.`);
    });
  examples(clear, "repo cache clear");
  examples(command, "repo cache ls", "repo cache clear");
};
