/** All that a screen is built from. */

export { drawableLine } from "../drawable.js";
export { useBox, useKeys, useLatest, useOnTop, useQuitGuard, useScreenSize, useUi } from "../frame/hooks.js";
export type { Binding } from "../frame/router.js";
export { Store, useStore } from "../frame/store.js";
export type { Tone, Ui } from "../frame/ui.js";
export * from "../i18n.js";
export { editExternally } from "../terminal/external-editor.js";
export type { Key } from "../terminal/keys.js";
export * from "../wording.js";
export * from "./address.js";
export * from "./buttons.js";
export * from "./confirm.js";
export * from "./form.js";
export { Checkbox, type FormField } from "./form-field.js";
export * from "./list.js";
export * from "./matching.js";
export * from "./measure.js";
export * from "./menu.js";
export * from "./mouse-area.js";
export * from "./page.js";
export * from "./tabs.js";
export * from "./text.js";
export { editText } from "./text-buffer.js";
export { TextField } from "./text-field.js";
export * from "./text-view.js";
export * from "./typeahead.js";
export * from "./use-load.js";
