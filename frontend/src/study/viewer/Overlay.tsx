import { useMemo } from "react";

import { Resected } from "../planning/Resected";
import type { Planner } from "../planning/Planner";
import { colourOf, isLiver, paintable } from "../series";
import { useStore } from "../Store";
import { LIVER, type Labels } from "./Labels";
import type { Lens } from "./Lens";
import { Region } from "./Region";
import type { Stage } from "./Stage";
import classes from "./viewer.module.css";

interface Props {
  labels: Labels;
  lens: Lens;
  stage: Stage;
  planner?: Planner;
}

/** One version's structures over a slice. */
export function Overlay({ labels, lens: { section, transform }, stage, planner }: Props) {
  const { slices } = useStore(labels);
  const { hidden, filled, showLabels } = useStore(stage, "hidden", "filled", "showLabels");
  const pixels = useMemo(
    () => section.read(slices, new Uint8Array(slices.length && section.width * section.height)),
    [section, slices],
  );
  const { version } = labels;
  return (
    <>
      {planner && (
        <svg aria-hidden>
          <g transform={transform}>
            <Resected planner={planner} section={section} labels={pixels} />
          </g>
        </svg>
      )}
      <svg aria-hidden className={classes.structures}>
        <g transform={transform}>
          {paintable(version).map((name, at) => {
            // The organ holds the others, and its tissue must stay readable.
            const whole = at + 1 === LIVER && isLiver(version);
            return (
              showLabels &&
              !hidden.includes(at + 1) && (
                <Region
                  key={name}
                  pixels={pixels}
                  width={section.width}
                  from={at + 1}
                  to={whole ? 255 : at + 1}
                  colour={colourOf(version, at + 1)}
                  opacity={filled ? (whole ? 0.1 : 0.35) : 0}
                  line={whole ? 1.5 : 1.2}
                />
              )
            );
          })}
        </g>
      </svg>
    </>
  );
}
