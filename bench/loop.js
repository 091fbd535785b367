// The fewest requests that can deposit these files, checking nothing: `AT_ONCE=3 node loop.js RECORD.json FILE...`.
import { readFileSync } from "node:fs";
import path from "node:path";
import { call, draftWithKeys, filesOf } from "./api.js";

const { INVENIO_URL: url, INVENIO_TOKEN: token, AT_ONCE } = process.env;
const [meta, ...files] = process.argv.slice(2);
const keys = files.map((file) => path.basename(file));
const id = await draftWithKeys(token, url, JSON.parse(readFileSync(meta, "utf8")), keys);
const waiting = files.values();
await Promise.all(
  Array.from({ length: Number(AT_ONCE) }, async () => {
    for (const file of waiting) {
      const entry = `${filesOf(url, id)}/${path.basename(file)}`;
      await (await call(token, "PUT", `${entry}/content`, readFileSync(file))).text();
      await (await call(token, "POST", `${entry}/commit`)).text();
    }
  }),
);
console.log(id);
