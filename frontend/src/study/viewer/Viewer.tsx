import { Alert, Progress } from "@mantine/core";
import { useEffect, useEffectEvent, useRef, useState } from "react";

import type { Schema } from "../../api/client";
import type { Series } from "../series";
import { Overlay } from "./Overlay";
import { Pane } from "./Pane";
import { PLANES, type Plane } from "./planes";
import { Stage, type Readout, type Tool } from "./Stage";
import { Toolbar } from "./Toolbar";
import classes from "./viewer.module.css";
import { loadLabels } from "./volumes";
import { presetsFor } from "./windows";

interface Props {
  /** Fixed for the viewer's life: give it a new key to show another. */
  series: Series;
  caption: string;
  version?: Schema<"Segmentation">;
  hidden: number[];
  focus?: { ras: [number, number, number] };
}

export default function Viewer({ series: given, caption, version, hidden, focus }: Props) {
  const [series] = useState(given);
  const [presets] = useState(() => presetsFor(series.display));
  const elements = useRef({} as Record<Plane, HTMLDivElement>);
  const untouched = useRef(true);
  const [stage, setStage] = useState<Stage>();
  const [overlay, setOverlay] = useState<Overlay>();
  const [readouts, setReadouts] = useState<Readout[]>([]);
  const [loaded, setLoaded] = useState(0);
  const [error, setError] = useState<Error>();
  const [tool, setTool] = useState<Tool>("locate");
  const [showLabels, setShowLabels] = useState(true);
  const [main, setMain] = useState<Plane>("axial");

  useEffect(() => {
    let opening: Stage | undefined;
    async function open() {
      const stage = (opening = new Stage(series, elements.current));
      await stage.open(() => setReadouts(PLANES.map((plane) => stage.readout(plane))));
      stage.setWindow(presets[0]);
      setStage(stage);
      await stage.load(setLoaded);
    }
    open().catch((failure: Error) => opening?.closed || setError(failure));
    return () => opening?.close();
  }, [series, presets]);

  const colours = useEffectEvent(() => version?.colours ?? []);
  const versionId = version?.id;
  useEffect(() => {
    if (!stage || !versionId) return;
    const stopped = new AbortController();
    let drawn: Overlay | undefined;
    loadLabels(versionId, series.display, stopped.signal)
      .then((labels) => {
        drawn = new Overlay(stage, labels, colours());
        if (untouched.current) stage.goTo(drawn.centre());
        setOverlay(drawn);
      })
      .catch((failure: Error) => stopped.signal.aborted || setError(failure));
    return () => {
      stopped.abort();
      drawn?.remove();
      setOverlay(undefined);
    };
  }, [stage, series, versionId]);

  useEffect(
    () => overlay?.hide((label) => !showLabels || hidden.includes(label)),
    [overlay, showLabels, hidden],
  );
  useEffect(() => stage?.choose(tool), [stage, tool]);
  useEffect(() => {
    if (focus) stage?.goTo([-focus.ras[0], -focus.ras[1], focus.ras[2]]);
  }, [stage, focus]);

  const range = readouts[0]?.window;
  const touch = () => void (untouched.current = false);
  return (
    <div className={classes.viewer}>
      <Toolbar
        stage={stage}
        tool={tool}
        onTool={setTool}
        overlay={showLabels}
        onOverlay={() => setShowLabels(!showLabels)}
        presets={presets}
        preset={presets.find(({ lower, upper }) => lower === range?.lower && upper === range.upper)}
      />
      <div
        className={classes.planes}
        aria-busy={loaded < 1 || Boolean(versionId && !overlay)}
        onPointerDownCapture={touch}
        onWheelCapture={touch}
      >
        {PLANES.map((plane, index) => (
          <Pane
            key={plane}
            ref={(element) => {
              if (element) elements.current[plane] = element;
            }}
            plane={plane}
            stage={stage}
            readout={readouts[index]}
            main={plane === main}
            locating={tool === "locate"}
            caption={caption}
            unit={series.display.hounsfield ? "HU" : ""}
            onEnlarge={() => setMain(plane)}
          />
        ))}
        {loaded < 1 && (
          <Progress
            value={100 * loaded}
            size={3}
            radius={0}
            pos="absolute"
            w="100%"
            aria-label="Loading slices"
          />
        )}
        {error && (
          <Alert
            color="red.9"
            variant="filled"
            title="The images are incomplete"
            pos="absolute"
            m="md"
          >
            {error.message} Reload the page. The viewer needs a browser with WebGL 2.
          </Alert>
        )}
      </div>
    </div>
  );
}
