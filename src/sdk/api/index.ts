export { parseRef, type RecordRef } from "./locate.js";
export type { Me } from "./me.js";
export { link, optionalLink, type RepoRecord } from "./wire.js";
