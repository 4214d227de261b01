import { Alert, NativeSelect, Stack, Title } from "@mantine/core";
import { useEffect, useState, useSyncExternalStore } from "react";

import type { Schema } from "../../api/client";
import { BeforeAndAfter, LayoutChoice, type Layout } from "../BeforeAndAfter";
import classes from "../studio.module.css";
import { useFilters } from "../useFilters";
import { Camera } from "./Camera";
import { Canvas, Readout } from "./controls";

const SIDES = [256, 360, 480, 720, 1080];

export function CameraView({ session }: { session: Schema<"Session"> }) {
  const [camera] = useState(() => new Camera(session.id));
  const { stream } = camera;
  const view = useSyncExternalStore(stream.subscribe, () => stream.view);
  const filters = useFilters(session.team);
  const [chosen, choose] = useState<string>();
  const [devices, setDevices] = useState<MediaDeviceInfo[]>([]);
  const [device, setDevice] = useState("");
  const [side, setSide] = useState(360);
  const [layout, setLayout] = useState<Layout>("Slider");
  const [problem, setProblem] = useState("");
  const model = chosen ?? filters[0]?.value;

  useEffect(() => stream.choose({ model: model || null }), [stream, model]);
  useEffect(() => {
    camera
      .open(device, side)
      .then(() => navigator.mediaDevices.enumerateDevices())
      .then((all) => (setDevices(all.filter(({ kind }) => kind === "videoinput")), setProblem("")))
      .catch((error: Error) =>
        setProblem(
          isSecureContext
            ? `The camera could not be opened: ${error.message}. Plug it in, allow it in the address bar, and reload.`
            : "A camera needs HTTPS. Start the site with --lan.",
        ),
      );
    return () => camera.close();
  }, [camera, device, side]);

  return (
    <div className={classes.simulator}>
      <BeforeAndAfter
        layout={layout}
        synthetic={view.status?.synthetic ?? false}
        before={<Canvas of={camera.before} label="Camera" />}
        after={<Canvas of={stream.after} label="Result" />}
      />
      <Stack component="aside" gap="sm" className={classes.panel}>
        <Title order={1} size="h4">
          Live camera
        </Title>
        {problem && <Alert color="red">{problem}</Alert>}
        <NativeSelect
          label="Camera"
          data={devices.map((each) => ({ value: each.deviceId, label: each.label || "Camera" }))}
          onChange={({ target }) => setDevice(target.value)}
        />
        <NativeSelect
          label="Model"
          data={[...filters, { value: "", label: "None" }]}
          value={model}
          onChange={({ target }) => choose(target.value)}
        />
        <NativeSelect
          label="Lines"
          description="Fewer give more frames a second"
          data={SIDES.map(String)}
          value={side}
          onChange={({ target }) => setSide(Number(target.value))}
        />
        <LayoutChoice value={layout} onChange={setLayout} />
        <Readout stream={stream} view={view} />
      </Stack>
    </div>
  );
}
