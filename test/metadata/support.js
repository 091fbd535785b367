import { readFileSync } from "node:fs";
import path from "node:path";
import { checkRecord } from "../../src/sdk/deposit/inspect/check-record.js";
import { folder } from "../support/folder.js";

export const fixture = (name) => path.join(import.meta.dirname, "fixtures", name);
export const fixtureText = (name) => readFileSync(fixture(name), "utf8");

export const BASE = { title: "Tide gauges", type: "dataset", creators: ["Carberry, Josiah"], publisher: "Coast" };

/** A new file with this content. */
export const fileOf = (content, name = "record.yaml") => path.join(folder({ [name]: content }), name);

/** Checks these lines of YAML, laid over a valid record. */
export const checkYaml = (yaml, options) => checkRecord([BASE, fileOf(yaml)], options);

/** Problems as `line severity code field`. */
export const brief = ({ problems }) => problems.map((p) => `${p.line} ${p.severity} ${p.code} ${p.field}`);

export const person = (family_name, given_name, more) => ({
  person_or_org: { type: "personal", family_name, ...(given_name && { given_name }), ...more },
});
export const organisation = (name, more) => ({ person_or_org: { type: "organizational", name, ...more } });
export const ORCID = { scheme: "orcid", identifier: "0000-0002-1825-0097" };
