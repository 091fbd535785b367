export { ShareScreen } from "./share-screen.js";
