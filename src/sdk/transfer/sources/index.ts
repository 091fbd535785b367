export { isWebAddress, namesOfInputs } from "./inputs.js";
export { type Archive, type OpenSources, openSources, withSources } from "./open.js";
export { assertUnchanged } from "./source.js";
export type { FileData, FileInput } from "./types.js";
