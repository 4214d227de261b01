/** Sends a camera's frames, each stamped with an id, and keeps them until their results are back. */
import { STAMP_BITS, STAMP_ROWS } from "../../hologram/protocol";
import { Stream } from "./Stream";

const KEPT = 30;
const PATIENCE_MS = 1000;

export class Camera {
  readonly stream: Stream;
  /** The frame whose result is on screen. */
  readonly before = document.createElement("canvas");
  private readonly outgoing = document.createElement("canvas");
  private readonly video = Object.assign(document.createElement("video"), {
    muted: true,
    playsInline: true,
  });
  private readonly sent = new Map<number, VideoFrame>();
  private readonly track: CanvasCaptureMediaStreamTrack;
  private source?: MediaStream;
  private opening = 0;
  private sentAt = 0;

  constructor(session: string) {
    this.outgoing.getContext("2d", { alpha: false, willReadFrequently: true });
    this.track = this.outgoing
      .captureStream(0)
      .getVideoTracks()[0] as CanvasCaptureMediaStreamTrack;
    this.track.contentHint = "detail";
    this.stream = new Stream(session, this.track);
    this.stream.onTaken = () => (this.sentAt = 0);
    this.stream.onShown = (id) => {
      const frame = this.sent.get(id);
      if (frame) this.before.getContext("2d")?.drawImage(frame, 0, 0);
    };
  }

  /** With its shorter side scaled to `side`, if it has that many pixels. */
  async open(deviceId: string, side: number): Promise<void> {
    this.close();
    const opening = this.opening;
    const source = await navigator.mediaDevices.getUserMedia({
      video: {
        deviceId: deviceId ? { exact: deviceId } : undefined,
        height: { ideal: Math.max(side, 480) },
        frameRate: { ideal: 30 },
      },
    });
    if (opening !== this.opening) return source.getTracks().forEach((track) => track.stop());
    this.video.srcObject = this.source = source;
    await this.video.play();
    const { videoWidth, videoHeight } = this.video;
    const scale = Math.min(side / Math.min(videoWidth, videoHeight), 1920 / videoWidth, 1);
    const [width = 0, height = 0] = [videoWidth, videoHeight].map((each) =>
      Math.max(2 * Math.round((each * scale) / 2), 64),
    );
    Object.assign(this.before, { width, height });
    Object.assign(this.outgoing, { width, height: height + STAMP_ROWS });
    this.stream.choose({ size: [width, height] });
    const next = () => {
      if (opening !== this.opening) return;
      this.send(width, height);
      this.video.requestVideoFrameCallback(next);
    };
    next();
  }

  close(): void {
    this.opening++;
    this.source?.getTracks().forEach((track) => track.stop());
    this.sent.forEach((frame) => frame.close());
    this.sent.clear();
  }

  private send(width: number, height: number) {
    const { link } = this.stream;
    const context = this.outgoing.getContext("2d");
    const bySocket = link?.route === "WebSocket";
    // On the socket, a frame goes only when the last has arrived, so that none queues.
    if (!context || (bySocket && performance.now() - this.sentAt < PATIENCE_MS)) return;
    const id = this.stream.nextId() & 0xffff;
    context.drawImage(this.video, 0, 0, width, height);
    for (let bit = 0; bit < STAMP_BITS; bit++) {
      context.fillStyle = (id >> bit) & 1 ? "white" : "black";
      context.fillRect(Math.floor((bit * width) / STAMP_BITS), height, width, STAMP_ROWS);
    }
    this.sent.set(id, new VideoFrame(this.outgoing, { timestamp: id }));
    for (const [old, frame] of [...this.sent].slice(0, -KEPT)) {
      frame.close();
      this.sent.delete(old);
    }
    if (!bySocket) return this.track.requestFrame();
    this.sentAt = performance.now();
    this.outgoing.toBlob((blob) => blob && link.sendPicture(blob), "image/jpeg", 0.9);
  }
}
