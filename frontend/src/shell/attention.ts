/** Whether anyone is at this page. A page that only polls must not keep its user signed in. */

const RECENT_MS = 60_000;
let attendedAt = Date.now();

export function attend(): void {
  attendedAt = Date.now();
}

export const isAttended = () => Date.now() - attendedAt < RECENT_MS;

for (const type of ["pointerdown", "pointermove", "keydown", "wheel"])
  addEventListener(type, attend, { capture: true, passive: true });
