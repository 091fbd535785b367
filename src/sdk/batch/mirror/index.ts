export type { MirroredRecord, MirrorOptions, MirrorResult } from "./types.js";
