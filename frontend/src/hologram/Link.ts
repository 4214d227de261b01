/** The connection to a session: a WebSocket that rejoins, and WebRTC beside it where that works. */
import { socketUrl } from "../api/client";
import type { Said, Told } from "./protocol";

const HEARTBEAT_MS = 2000;
const SILENCE_MS = 10_000;
const WEBRTC_SILENCE_MS = 2500;
/** Closing codes after which trying again would not help. */
const FINAL = [4400, 4401, 4409, 4429, 4500];

interface Listener {
  told(message: Told): void;
  frame(picture: VideoFrame | HTMLVideoElement, width: number, height: number): void;
  dropped(finalReason?: string): void;
}

export class Link {
  route: "WebSocket" | "WebRTC" = "WebSocket";
  private socket?: WebSocket;
  private peer?: RTCPeerConnection;
  private channels: Partial<Record<"poses" | "commands", RTCDataChannel>> = {};
  private decoder?: VideoDecoder;
  private readonly video = Object.assign(document.createElement("video"), {
    muted: true,
    playsInline: true,
  });
  private readonly heartbeat = window.setInterval(() => this.beat(), HEARTBEAT_MS);
  private retry?: number;
  private heardAt = 0;
  private videoAt = 0;
  private videoFrames = 0;
  private greeted = false;
  private expectsVideo = false;

  constructor(
    private readonly session: string,
    private readonly listener: Listener,
  ) {
    this.connect();
    const watch = () => {
      this.takeVideoFrame();
      this.video.requestVideoFrameCallback(watch);
    };
    this.video.requestVideoFrameCallback(watch);
  }

  say(message: Said): void {
    const fleeting = message.type === "pose" || message.type === "presence";
    const channel =
      this.route === "WebRTC" ? this.channels[fleeting ? "poses" : "commands"] : undefined;
    if (channel?.readyState === "open") channel.send(JSON.stringify(message));
    else this.signal(message);
  }

  /** For immersive sessions, in which the page's own video callbacks may be paused. */
  poll(): void {
    const frames = this.video.getVideoPlaybackQuality().totalVideoFrames;
    if (frames !== this.videoFrames) this.takeVideoFrame();
  }

  close(): void {
    clearInterval(this.heartbeat);
    clearTimeout(this.retry);
    this.hangUp();
  }

  private signal(message: Said) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  private connect() {
    // The same after a reload, so that the server gives this window its place back.
    const windowId = (sessionStorage.window ??= Math.random().toString(36).slice(2)) as string;
    const socket = (this.socket = new WebSocket(
      socketUrl(`/ws/sessions/${this.session}/?window=${windowId}`),
    ));
    this.heardAt = performance.now();
    this.greeted = false;
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => {
      this.heardAt = performance.now();
      if (typeof data === "string") this.hear(JSON.parse(data));
      else this.decode(new Uint8Array(data));
    };
    socket.onclose = ({ code, reason }) => this.drop(FINAL.includes(code) ? reason : undefined);
  }

  private hear(message: Told) {
    if (message.type === "answer") {
      this.peer
        ?.setRemoteDescription({ type: "answer", sdp: message.text })
        .catch(() => this.useSocket());
    }
    if (message.type === "state") {
      if (!this.expectsVideo) this.videoAt = performance.now();
      this.expectsVideo = message.subject !== null;
      if (!this.greeted) {
        this.greeted = true;
        this.useSocket();
        this.offerWebRtc().catch(() => this.useSocket());
      }
    }
    this.listener.told(message);
  }

  private beat() {
    const now = performance.now();
    if (this.socket && now - this.heardAt > SILENCE_MS) return this.drop();
    const mute = this.expectsVideo && !document.hidden && now - this.videoAt > WEBRTC_SILENCE_MS;
    if (this.route === "WebRTC" && mute && "VideoDecoder" in window) this.useSocket();
    this.signal({ type: "ping" });
  }

  private drop(finalReason?: string) {
    this.hangUp();
    this.listener.dropped(finalReason);
    if (finalReason === undefined) this.retry = window.setTimeout(() => this.connect(), 1000);
  }

  private hangUp() {
    if (this.socket) this.socket.onclose = this.socket.onmessage = null;
    this.socket?.close();
    this.peer?.close();
    if (this.decoder?.state === "configured") this.decoder.close();
    this.socket = this.peer = this.decoder = undefined;
  }

  private useSocket() {
    this.route = "WebSocket";
    if ("VideoDecoder" in window) this.signal({ type: "use-socket" });
  }

  /** The first byte says whether the H.264 that follows is a key frame. */
  private decode(packet: Uint8Array) {
    const isKey = packet[0] === 1;
    if (isKey && this.decoder?.state !== "configured") {
      this.decoder = new VideoDecoder({
        output: (frame) => {
          if (this.route === "WebSocket")
            this.listener.frame(frame, frame.displayWidth, frame.displayHeight);
          frame.close();
        },
        error: () => this.signal({ type: "keyframe" }),
      });
      this.decoder.configure({ codec: "avc1.42e034", optimizeForLatency: true });
    }
    if (this.decoder?.state === "configured") {
      const timestamp = Math.round(performance.now() * 1000);
      this.decoder.decode(
        new EncodedVideoChunk({
          type: isKey ? "key" : "delta",
          timestamp,
          data: packet.subarray(1),
        }),
      );
    }
    this.signal({ type: "ack" });
  }

  private async offerWebRtc() {
    const peer = (this.peer = new RTCPeerConnection({
      iceServers: [],
      bundlePolicy: "max-bundle",
    }));
    const { receiver } = peer.addTransceiver("video", { direction: "recvonly" });
    receiver.jitterBufferTarget = 0;
    this.channels = {
      poses: peer.createDataChannel("poses", { ordered: false, maxRetransmits: 0 }),
      commands: peer.createDataChannel("commands"),
    };
    this.video.srcObject = new MediaStream([receiver.track]);
    this.video.play().catch(() => undefined); // Interrupted only by the next connection's.
    peer.onconnectionstatechange = () => {
      if (peer.connectionState === "connected") {
        this.route = "WebRTC";
        this.videoAt = performance.now();
        this.signal({ type: "use-webrtc" });
      } else if (this.route === "WebRTC") this.useSocket();
    };
    await peer.setLocalDescription();
    this.signal({ type: "offer", sdp: peer.localDescription?.sdp ?? "" });
  }

  private takeVideoFrame() {
    this.videoFrames = this.video.getVideoPlaybackQuality().totalVideoFrames;
    this.videoAt = performance.now();
    const { videoWidth, videoHeight } = this.video;
    if (this.route === "WebRTC" && videoWidth)
      this.listener.frame(this.video, videoWidth, videoHeight);
  }
}
