export type { DownloadedFile, DownloadOptions } from "./download.js";
