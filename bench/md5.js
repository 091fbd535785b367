// One MD5 pass over a file, which is the least that verifying it can cost: `node md5.js FILE`.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";

const md5 = createHash("md5");
for await (const chunk of createReadStream(process.argv[2], { highWaterMark: 2 ** 20 })) md5.update(chunk);
console.log(md5.digest("hex"));
