export { EditorScreen } from "./editor-screen.js";
