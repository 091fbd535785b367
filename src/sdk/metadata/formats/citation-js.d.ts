// Citation.js comes without types. These cover what is used of it.

declare module "@citation-js/core" {
  export const plugins: {
    input: {
      data(text: string, type: "@biblatex/text"): { properties: Record<string, unknown> }[];
      chain(input: unknown, options: { forceType: string; generateGraph: false }): Record<string, unknown>[];
    };
  };
}
declare module "@citation-js/plugin-bibtex";
declare module "@citation-js/plugin-ris";
