import { useWindowEvent } from "@mantine/hooks";

import type { Command } from "./commands";

const TYPING = "input:not([type=checkbox], [type=radio]), textarea";
const OWNS_KEYS = `${TYPING}, [role=dialog], [role=menu]`;
/** These use the arrows and the space bar, but letters still work after a click on one. */
const CONTROLS = "select, [role=slider], [role=tab], [type=radio]";

export function useKeys(commands: () => Pick<Command, "key" | "run" | "disabled">[]): void {
  useWindowEvent("keydown", (event) => {
    const { ctrlKey, metaKey, shiftKey, altKey, repeat } = event;
    const within = (selector: string) => (event.target as Element).closest(selector);
    const name = event.key === " " ? "Space" : event.key;
    const letter = /^[a-z]$/i.test(name);
    if (within(OWNS_KEYS) || (letter && altKey) || (name.length > 1 && within(CONTROLS))) return;
    if (name === "Space" && within("button, a, input")) return;
    // Some keyboards type brackets with AltGr, which is reported as Ctrl and Alt.
    const held = `${(ctrlKey || metaKey) && !altKey ? "Ctrl+" : ""}${shiftKey && letter ? "Shift+" : ""}`;
    const key = held + (letter ? name.toUpperCase() : name);
    const command = commands().find((each) => each.key === key);
    if (!command || (altKey && name.length > 1)) return;
    event.preventDefault();
    // A key that is held down must not run through a list of lesions.
    if (!command.disabled && !(repeat && letter && !held)) command.run();
  });
}
