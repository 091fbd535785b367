// The fewest requests that can publish a list of records, checking nothing: `node batch-loop.js ROWS.json`.
import { readFileSync } from "node:fs";
import path from "node:path";
import { call, draftWithKeys, filesOf } from "./api.js";

/** As many as `repo batch` works on with no flags. */
const ROWS_AT_ONCE = 4;

const { INVENIO_URL: url, INVENIO_TOKEN: token } = process.env;
const waiting = JSON.parse(readFileSync(process.argv[2], "utf8")).values();

async function publish({ paths, metadata }) {
  const keys = paths.map((file) => path.basename(file));
  const id = await draftWithKeys(token, url, { metadata }, keys);
  await Promise.all(
    paths.map(async (file) => {
      const entry = `${filesOf(url, id)}/${path.basename(file)}`;
      await (await call(token, "PUT", `${entry}/content`, readFileSync(file))).text();
      await (await call(token, "POST", `${entry}/commit`)).text();
    }),
  );
  await (await call(token, "POST", `${url}/api/records/${id}/draft/actions/publish`)).text();
}

await Promise.all(
  Array.from({ length: ROWS_AT_ONCE }, async () => {
    for (const row of waiting) await publish(row);
  }),
);
