import { Anchor, Table } from "@mantine/core";
import { useQueries } from "@tanstack/react-query";

import { Entrance } from "../entrance/Entrance";
import { mayHaveVoice } from "../hologram/voice";

async function delay(): Promise<string> {
  const times = [];
  for (let round = 0; round < 9; round++) {
    const started = performance.now();
    await fetch("/healthz");
    times.push(performance.now() - started);
  }
  return `${Math.ceil(times.sort((a, b) => a - b)[4] ?? 0)} ms`;
}

const CHECKS: Record<string, () => unknown> = {
  "Secure connection": () => isSecureContext,
  "Augmented reality": () => navigator.xr?.isSessionSupported("immersive-ar"),
  "Virtual reality": () => navigator.xr?.isSessionSupported("immersive-vr"),
  "WebGL 2": () => document.createElement("canvas").getContext("webgl2"),
  "H.264 by WebRTC": () =>
    "MediaStreamTrackProcessor" in window &&
    RTCRtpReceiver.getCapabilities("video")?.codecs.some(
      ({ mimeType }) => mimeType === "video/H264",
    ),
  "H.264 by WebSocket": async () =>
    "VideoDecoder" in window &&
    (await VideoDecoder.isConfigSupported({ codec: "avc1.42e034" })).supported,
  "On-device speech interface": mayHaveVoice,
  "Delay to the server and back": delay,
};

export function Component() {
  const results = useQueries({
    queries: Object.entries(CHECKS).map(([name, check]) => ({
      queryKey: ["check", name],
      retry: false,
      queryFn: async () => {
        const result = await check();
        return typeof result === "string" ? result : result ? "Yes" : "No";
      },
    })),
  });
  return (
    <Entrance title="Device check">
      <Table mb="md">
        <Table.Tbody>
          {Object.keys(CHECKS).map((name, index) => {
            const answer = results[index]?.isError ? "No" : (results[index]?.data ?? "…");
            return (
              <Table.Tr key={name}>
                <Table.Th scope="row" fw={400}>
                  {name}
                </Table.Th>
                <Table.Td ta="right" c={answer === "No" ? "yellow.3" : "accent.3"}>
                  {answer}
                </Table.Td>
              </Table.Tr>
            );
          })}
        </Table.Tbody>
      </Table>
      <Anchor href="/join" size="sm">
        Pair or join
      </Anchor>
    </Entrance>
  );
}
