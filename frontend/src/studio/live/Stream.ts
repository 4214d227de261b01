/** A simulator's connection: what it is told, the frames that come, and how quickly they do. */
import type { Schema } from "../../api/client";
import { complain } from "../../api/queries";
import { Link } from "../../hologram/Link";
import { readStamp, STAMP_BITS, STAMP_ROWS, type Said } from "../../hologram/protocol";

export type Options = Required<Omit<Schema<"Options">, "type">>;

export interface StreamView {
  status?: Schema<"Status">;
  position?: Schema<"Position">;
  ended?: string;
  rejoining: boolean;
  framesPerSecond: number;
  delayMs?: number;
  route: string;
}

const REMEMBERED = 90;

export class Stream {
  view: StreamView = { rejoining: false, framesPerSecond: 0, route: "" };
  readonly after = document.createElement("canvas");
  /** Hears of each frame that is shown, by the id that it was made for. */
  onShown?: (id: number) => void;
  onTaken?: () => void;
  link?: Link;
  private options: Options = { size: [256, 256], model: null, recording: false };
  private readonly strip = new OffscreenCanvas(STAMP_BITS, 1).getContext("2d", {
    willReadFrequently: true,
  });
  private readonly askedAt = new Map<number, number>();
  private listener?: () => void;
  private delays: number[] = [];
  private frames = 0;
  private lastId = 0;

  constructor(
    private readonly session: string,
    private readonly track?: MediaStreamTrack,
  ) {}

  subscribe = (listener: () => void) => {
    this.listener = listener;
    let greeted = false;
    this.link = new Link(
      this.session,
      {
        told: (message) => {
          if (message.type === "position") this.change({ position: message });
          if (message.type === "notice") complain(new Error(message.text));
          if (message.type === "taken") this.onTaken?.();
          if (message.type !== "status") return;
          this.change({ status: message, rejoining: false });
          if (!greeted) this.choose({});
          greeted = true;
        },
        frame: (picture) => this.show(picture),
        dropped: (reason) => {
          greeted = false;
          this.change({
            rejoining: true,
            ended: reason === undefined ? undefined : reason || "The session has ended.",
          });
        },
      },
      this.track,
    );
    const timer = setInterval(() => this.measure(), 1000);
    return () => {
      clearInterval(timer);
      this.link?.close();
    };
  };

  say(message: Said): void {
    this.link?.say(message);
  }

  choose(changes: Partial<Options>): void {
    this.options = { ...this.options, ...changes };
    this.say({ type: "options", ...this.options });
  }

  /** A new id, for a frame or a control that leaves now. Its delay runs until it is shown. */
  nextId(): number {
    this.askedAt.set(++this.lastId & 0xffff, performance.now());
    this.askedAt.delete((this.lastId - REMEMBERED) & 0xffff);
    return this.lastId;
  }

  private show(picture: VideoFrame) {
    const [width, height] = [picture.displayWidth, picture.displayHeight - STAMP_ROWS];
    if (this.after.width !== width || this.after.height !== height)
      Object.assign(this.after, { width, height });
    this.after.getContext("2d")?.drawImage(picture, 0, 0);
    if (!this.strip) return;
    this.strip.imageSmoothingEnabled = false;
    this.strip.drawImage(picture, 0, height + STAMP_ROWS / 2, width, 1, 0, 0, STAMP_BITS, 1);
    const { data } = this.strip.getImageData(0, 0, STAMP_BITS, 1);
    const id =
      readStamp(Array.from({ length: STAMP_BITS }, (_, at) => (data[4 * at + 1] ?? 0) > 127)) ?? -1;
    const askedAt = this.askedAt.get(id);
    if (askedAt !== undefined) {
      this.delays.push(performance.now() - askedAt);
      this.askedAt.delete(id);
      this.onShown?.(id);
    }
    // A camera's frame that is only repeated is no new frame.
    if (askedAt !== undefined || !this.track) this.frames++;
  }

  private measure() {
    const delayMs =
      this.delays.toSorted((a, b) => a - b)[this.delays.length >> 1] ?? this.view.delayMs;
    this.change({ framesPerSecond: this.frames, delayMs, route: this.link?.route });
    [this.frames, this.delays] = [0, []];
  }

  private change(changes: Partial<StreamView>) {
    this.view = { ...this.view, ...changes };
    this.listener?.();
  }
}
