/** The scope's controls, from the keyboard or a gamepad. */
import type { Stream } from "./Stream";

const KEYS = {
  forward: ["KeyS", "KeyW"],
  right: ["ArrowLeft", "ArrowRight"],
  up: ["ArrowDown", "ArrowUp"],
  roll: ["KeyA", "KeyD"],
};
/** In the standard layout: the left stick advances and rolls, and the right one turns the tip. */
const AXES = { forward: [1, -1], right: [2, 1], up: [3, -1], roll: [0, 1] };
const DEAD_ZONE = 0.18;
const REPEAT_MS = 200;

/** Until the function that it returns is called. While `cruising`, the scope advances by itself. */
export function steer(stream: Stream, cruising: boolean): () => void {
  const held = new Set<string>();
  let [last, saidAt] = ["", 0];

  function press(event: KeyboardEvent) {
    const taken = (event.target as Element).closest("select, [role=slider], [role=dialog]");
    if (event.type === "keyup") held.delete(event.code);
    else if (
      !taken &&
      !event.ctrlKey &&
      !event.metaKey &&
      Object.values(KEYS).flat().includes(event.code)
    ) {
      held.add(event.code);
      event.preventDefault();
    }
    say();
  }

  function say() {
    const pad = navigator.getGamepads?.().find(Boolean);
    const control = (name: keyof typeof KEYS) => {
      const [[less = "", more = ""], [axis = 0, sign = 0]] = [KEYS[name], AXES[name]];
      const stick = sign * (pad?.axes[axis] ?? 0);
      return (
        Number(held.has(more)) - Number(held.has(less)) || (Math.abs(stick) > DEAD_ZONE ? stick : 0)
      );
    };
    const controls = {
      forward: control("forward") || Number(cruising),
      right: control("right"),
      up: control("up"),
      roll: control("roll"),
    };
    const now = JSON.stringify(controls);
    if (
      now === last &&
      (!Object.values(controls).some(Boolean) || performance.now() - saidAt < REPEAT_MS)
    )
      return;
    [last, saidAt] = [now, performance.now()];
    stream.say({ type: "steer", id: stream.nextId(), ...controls });
  }

  const stop = new AbortController();
  const timer = setInterval(say, 33);
  addEventListener("keydown", press, stop);
  addEventListener("keyup", press, stop);
  addEventListener("blur", () => held.clear(), stop);
  return () => {
    stop.abort();
    clearInterval(timer);
  };
}
