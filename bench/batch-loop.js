// The fewest requests that can publish a list of records, checking nothing: `node batch-loop.js ROWS.json`.
import { readFileSync } from "node:fs";
import { call, draftWithSmallFiles } from "./api.js";

/** As many as `repo batch` works on with no flags. */
const ROWS_AT_ONCE = 4;

const { INVENIO_URL: url, INVENIO_TOKEN: token } = process.env;
const waiting = JSON.parse(readFileSync(process.argv[2], "utf8")).values();

async function publish({ paths, metadata }) {
  const id = await draftWithSmallFiles(token, url, { metadata }, paths, paths.length);
  await (await call(token, "POST", `${url}/api/records/${id}/draft/actions/publish`)).text();
}

await Promise.all(
  Array.from({ length: ROWS_AT_ONCE }, async () => {
    for (const row of waiting) await publish(row);
  }),
);
