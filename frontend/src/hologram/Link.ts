/** The connection to a session: a WebSocket that rejoins, and WebRTC beside it where that works. */
import { api, body, byId, socketUrl } from "../api/client";
import { attend } from "../shell/attention";
import type { Said, Told } from "./protocol";

const HEARTBEAT_MS = 2000;
const RENEWAL_MS = 30_000;
const SILENCE_MS = 10_000;
const WEBRTC_SILENCE_MS = 2500;
const WEBRTC_RETURN_MS = 4000;
/** Closing codes after which trying again would not help. */
const FINAL = [4400, 4401, 4409, 4429, 4500];

/** Browsers without it stay on the WebSocket. */
declare class MediaStreamTrackProcessor {
  constructor(init: { track: MediaStreamTrack });
  readable: ReadableStream<VideoFrame>;
}

interface Listener {
  told(message: Told): void;
  frame(picture: VideoFrame): void;
  dropped(finalReason?: string): void;
}

export class Link {
  route: "WebSocket" | "WebRTC" = "WebSocket";
  private socket?: WebSocket;
  private peer?: RTCPeerConnection;
  private channels: Partial<Record<"poses" | "commands", RTCDataChannel>> = {};
  private decoder?: VideoDecoder;
  private readonly heartbeat = window.setInterval(() => this.beat(), HEARTBEAT_MS);
  private retry?: number;
  private heardAt = 0;
  private videoAt = 0;
  private describedAt = 0;
  private returns = 0;
  private greeted = false;
  private expectsVideo = false;

  constructor(
    private readonly session: string,
    private readonly listener: Listener,
    /** A camera, to send the other way. */
    private readonly track?: MediaStreamTrack,
  ) {
    this.connect();
  }

  /** One lost packet can hold a data channel up for seconds, so what is `late` goes both ways. */
  say(message: Said, late = false): void {
    // Neither a headset nor a gamepad sends the page any pointer events.
    if (message.type === "pose" || message.type === "steer") attend();
    const fleeting =
      message.type === "pose" || message.type === "presence" || message.type === "steer";
    const channel =
      this.route === "WebRTC" ? this.channels[fleeting ? "poses" : "commands"] : undefined;
    const open = channel?.readyState === "open";
    if (open) channel.send(JSON.stringify(message));
    if (!open || late) this.signal(message);
  }

  /** A camera's frame as JPEG, for when WebRTC is not connected. */
  sendPicture(picture: Blob): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(picture);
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
    if (message.type === "state" || message.type === "status") {
      if (!this.expectsVideo) this.videoAt = performance.now();
      this.expectsVideo = message.type === "state" ? message.subject !== null : message.ready;
      if (!this.greeted) {
        this.greeted = true;
        this.useSocket();
        if ("MediaStreamTrackProcessor" in window) this.offerWebRtc().catch(() => this.useSocket());
      }
    }
    this.listener.told(message);
  }

  private beat() {
    const now = performance.now();
    if (this.socket && now - this.heardAt > SILENCE_MS) return this.drop();
    this.watchRoute(now - this.videoAt);
    this.signal({ type: "ping" });
    if (this.track) attend();
    if (now - this.describedAt > RENEWAL_MS) this.describeSession().catch(() => undefined);
  }

  /** The silence may be a busy server's and not the network's, so WebRTC is tried again later. */
  private watchRoute(silenceMs: number) {
    if (!this.expectsVideo || document.hidden) return;
    if (this.route === "WebRTC") {
      if (silenceMs > WEBRTC_SILENCE_MS && "VideoDecoder" in window) this.useSocket();
    } else if (
      this.peer?.connectionState === "connected" &&
      silenceMs > WEBRTC_SILENCE_MS + WEBRTC_RETURN_MS * 2 ** this.returns
    ) {
      this.returns++;
      this.useWebRtc();
    }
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

  private useWebRtc() {
    this.route = "WebRTC";
    this.videoAt = performance.now();
    this.signal({ type: "use-webrtc" });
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
        output: (frame) => this.deliver(frame, "WebSocket"),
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

  /** Like any call, it also keeps a user who is here signed in. */
  private describeSession() {
    this.describedAt = performance.now();
    return body(api.GET("/api/sessions/{id}/", byId(this.session)));
  }

  private async offerWebRtc() {
    const { socket } = this;
    const { turn } = await this.describeSession();
    if (socket !== this.socket) return;
    const peer = (this.peer = new RTCPeerConnection({
      iceServers: turn ? [turn] : [],
      bundlePolicy: "max-bundle",
    }));
    const { receiver } = peer.addTransceiver(this.track ?? "video", {
      direction: this.track ? "sendrecv" : "recvonly",
    });
    receiver.jitterBufferTarget = 0;
    this.channels = {
      poses: peer.createDataChannel("poses", { ordered: false, maxRetransmits: 0 }),
      commands: peer.createDataChannel("commands"),
    };
    // Frames as they are decoded. A video element would hold each until the next screen refresh.
    const { readable } = new MediaStreamTrackProcessor({ track: receiver.track });
    const write = (frame: VideoFrame) => {
      this.videoAt = performance.now();
      this.deliver(frame, "WebRTC");
    };
    void readable.pipeTo(new WritableStream({ write }));
    peer.onconnectionstatechange = () => {
      if (peer.connectionState === "connected") this.useWebRtc();
      else if (this.route === "WebRTC") this.useSocket();
    };
    await peer.setLocalDescription();
    this.signal({ type: "offer", sdp: peer.localDescription?.sdp ?? "" });
  }

  private deliver(frame: VideoFrame, by: Link["route"]) {
    if (by === this.route) this.listener.frame(frame);
    frame.close();
  }
}
