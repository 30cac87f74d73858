import type { PointerEvent as ReactPointerEvent } from "react";

/** Reports the pointer's moves until the press that `start` began is over. */
export function followDrag(
  start: ReactPointerEvent<HTMLElement>,
  onMove: (event: PointerEvent) => void,
) {
  const handle = start.currentTarget;
  start.preventDefault();
  handle.setPointerCapture(start.pointerId);
  handle.addEventListener("pointermove", onMove);
  handle.addEventListener(
    "lostpointercapture",
    () => handle.removeEventListener("pointermove", onMove),
    { once: true },
  );
}
