export * from "./refusal.js";
