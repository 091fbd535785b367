export { isWebAddress, namesOfInputs } from "./inputs.js";
export { type OpenSources, openSources, withSources } from "./open.js";
export { scanFiles } from "./scan.js";
export { assertUnchanged } from "./source.js";
export type { FileData, FileInput } from "./types.js";
