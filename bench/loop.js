// The fewest requests that can deposit these files, checking nothing: `AT_ONCE=3 node loop.js RECORD.json FILE...`.
import { readFileSync } from "node:fs";
import { draftWithSmallFiles } from "./api.js";

const { INVENIO_URL: url, INVENIO_TOKEN: token, AT_ONCE } = process.env;
const [meta, ...files] = process.argv.slice(2);
console.log(await draftWithSmallFiles(token, url, JSON.parse(readFileSync(meta, "utf8")), files, Number(AT_ONCE)));
