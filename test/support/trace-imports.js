// For `node --import`: lists on stderr the name of every module that is imported.
import { register } from "node:module";

const hooks = `
  import { writeSync } from "node:fs";
  export function resolve(name, context, next) {
    writeSync(2, name + "\\n");
    return next(name, context);
  }`;
register(`data:text/javascript,${encodeURIComponent(hooks)}`);
