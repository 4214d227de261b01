/** One window's part in a session: what it has been told, and what its user has chosen. */
import type { Schema } from "../api/client";
import { Link } from "./Link";
import type { Said, Scene, State, Told } from "./protocol";

const NOTICE_MS = 6000;
/** For this long after a change of our own, the server's echo of older ones is ignored. */
const OWN_CHANGE_MS = 500;
const CHANGE_EVERY_MS = 30;

export interface Snapshot {
  state?: State;
  catalogue?: Schema<"Catalogue">;
  connection: "joining" | "joined" | "dropped" | "ended";
  notice?: string;
  stalled: boolean;
  /** Such as "WebRTC · 32 ms". */
  stream: string;
  locked: boolean;
  following: boolean;
  marking: boolean;
  listening: boolean;
  /** How many of the two points of a room alignment are still to be set. */
  aligning: number;
}

export class Session {
  snapshot: Snapshot = {
    connection: "joining",
    stalled: false,
    stream: "",
    locked: false,
    following: false,
    marking: false,
    listening: false,
    aligning: 0,
  };
  peers: Schema<"Presences">["peers"] = {};
  onFrame?: (picture: VideoFrame) => void;
  link?: Link;
  private readonly listeners = new Set<() => void>();
  private own: Partial<Scene> = {};
  private unsent?: Partial<Scene>;
  private told?: State;
  private readonly timers: Partial<Record<"notice" | "own", number>> = {};

  open(id: string): () => void {
    const link = (this.link = new Link(id, {
      told: (message) => this.hear(message),
      frame: (picture) => this.onFrame?.(picture),
      dropped: (reason) =>
        this.set(
          reason === undefined
            ? { connection: "dropped" }
            : {
                connection: "ended",
                state: undefined,
                catalogue: undefined,
                notice: reason || this.snapshot.notice,
              },
        ),
    }));
    return () => link.close();
  }

  readonly subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  set(changes: Partial<Snapshot>): void {
    if (
      Object.entries(changes).every(
        ([key, value]) => this.snapshot[key as keyof Snapshot] === value,
      )
    )
      return;
    this.snapshot = { ...this.snapshot, ...changes };
    this.listeners.forEach((listener) => listener());
  }

  say(message: Said): void {
    this.link?.say(message);
  }

  /** Takes effect here at once, and is sent at a rate that a drag cannot exceed. */
  change(scene: Partial<Scene>): void {
    if (!this.unsent) {
      setTimeout(() => {
        this.say({ type: "change", scene: this.unsent ?? {} });
        this.unsent = undefined;
      }, CHANGE_EVERY_MS);
    }
    this.unsent = { ...this.unsent, ...scene };
    this.own = { ...this.own, ...scene };
    this.showState();
    this.later("own", OWN_CHANGE_MS, () => {
      this.own = {};
      this.showState();
    });
  }

  notify(notice: string): void {
    this.set({ notice });
    this.later(
      "notice",
      NOTICE_MS,
      () => this.snapshot.connection === "ended" || this.set({ notice: undefined }),
    );
  }

  private hear(message: Told) {
    if (message.type === "state") {
      this.told = message;
      this.set({ connection: "joined" });
      this.showState();
    } else if (message.type === "presences") {
      this.peers = message.peers;
      this.listeners.forEach((listener) => listener());
    } else if (message.type === "catalogue") this.set({ catalogue: message });
    else if (message.type === "notice") this.notify(message.text);
  }

  private showState() {
    if (this.told && this.snapshot.connection !== "ended") {
      this.set({ state: { ...this.told, scene: { ...this.told.scene, ...this.own } } });
    }
  }

  private later(name: keyof typeof this.timers, ms: number, action: () => unknown) {
    clearTimeout(this.timers[name]);
    this.timers[name] = window.setTimeout(action, ms);
  }
}

/** The one line that says what is going on, if anything is. */
export function statusOf({
  connection,
  notice,
  stalled,
  state,
  marking,
  aligning,
}: Snapshot): string | undefined {
  if (connection === "ended") return notice || "The session has ended.";
  if (connection === "dropped") return "Connection lost. Rejoining…";
  if (!state) return "Starting the renderer…";
  if (stalled) return "The stream has stalled. This picture is not live.";
  if (notice) return notice;
  if (aligning)
    return aligning === 2
      ? "Go to the agreed spot for the hologram, and select."
      : "Now go to the agreed spot in front of it, and select.";
  if (marking) return "Select the spot to mark.";
  if (state.loading) return "Loading the scan…";
  return state.subject
    ? undefined
    : "No scan is loaded. The presenter can choose one under Studies.";
}
