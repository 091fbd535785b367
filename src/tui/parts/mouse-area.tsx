import { Box, type BoxProps, type DOMElement } from "ink";
import { type ReactNode, useRef } from "react";
import { useMouse } from "../frame/hooks.js";
import type { MouseHandlers } from "../frame/router.js";

/** A `Box` that takes clicks and the wheel. */
export function MouseArea({ onClick, onWheel, ...box }: MouseHandlers & BoxProps & { children?: ReactNode }) {
  const ref = useRef<DOMElement>(null);
  useMouse(ref, { onClick, onWheel });
  return <Box ref={ref} {...box} />;
}
