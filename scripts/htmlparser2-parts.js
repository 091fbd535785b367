// The two parts of htmlparser2 that are used. Its own entry would add 110 kB of tables for writing HTML to every check.
export { Parser } from "../node_modules/htmlparser2/dist/esm/Parser.js";
export { default as Tokenizer } from "../node_modules/htmlparser2/dist/esm/Tokenizer.js";
