/** Kept equal to package.json's by a test, so that nothing reads that file at start-up. */
export const VERSION = "0.1.0";
