export type { CopyOptions } from "../copy.js";
export type { MirroredRecord, MirrorOptions, MirrorResult } from "./types.js";
