import { createHash } from "node:crypto";

export const md5 = (bytes) => `md5:${createHash("md5").update(bytes).digest("hex")}`;
