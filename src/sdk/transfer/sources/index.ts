export { scanFiles } from "./scan.js";
export { assertUnchanged } from "./source.js";
