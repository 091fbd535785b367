export { type DoiLookupOptions, serverOfDoi } from "../../endpoints/doi-resolver.js";
export type { ZipListing, ZipMember } from "../../endpoints/zip-members.js";
export type { FileAddress } from "./addresses.js";
export type { DownloadedFile, DownloadOptions } from "./download.js";
export { pathFault } from "./paths.js";
export type { FileReadOptions } from "./read.js";
export type { SelectOptions } from "./select.js";
