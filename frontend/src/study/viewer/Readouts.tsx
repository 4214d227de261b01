import { capitalised } from "../../shell/format";
import { useStore } from "../Store";
import type { Lens, Pixel } from "./Lens";
import { letterFor } from "./planes";
import type { Scan } from "./Scan";
import { scaled, type Vec } from "./vectors";
import classes from "./viewer.module.css";

const LETTER_PLACES = [
  { left: 14, top: "50%" },
  { left: "calc(100% - 26px)", top: "50%" },
  { left: "50%", top: 16 },
  { left: "50%", top: "calc(100% - 16px)" },
];

interface Props {
  scan: Scan;
  lens: Lens;
  cursor: Vec;
  pointer?: Pixel;
  slabMm: number;
  showWindow: boolean;
}

/** What is written over a slice. */
export function Readouts({ scan, lens, cursor, pointer, slabMm, showWindow }: Props) {
  const { lower, upper } = useStore(scan, "window", "slices").window;
  const { section } = lens;
  const value = pointer && scan.valueAt(lens.toWorld(pointer));
  const edges = [scaled(section.right, -1), section.right, scaled(section.down, -1), section.down];
  const cm = [10, 5, 2, 1].find((length) => 10 * length * lens.pixelsPerMm < 130) ?? 0.2;
  return (
    <div className={classes.readouts}>
      {edges.map((edge, at) => (
        <b key={at} style={LETTER_PLACES[at]}>
          {scan.series.display.oriented ? letterFor(edge) : "?"}
        </b>
      ))}
      <div style={{ left: 10, top: 8 }}>
        {capitalised(section.plane)}{" "}
        <div>
          {section.slice + 1} / {section.count}
        </div>
        {slabMm > 0 && <div>MIP {slabMm} mm</div>}
        {!section.shows(cursor, section.mm[2]) && <div>This series ends here</div>}
      </div>
      <div style={{ left: 10, bottom: 8 }}>
        {value !== undefined && (
          <div data-value>
            {+value.toPrecision(5)}
            {scan.unit}
          </div>
        )}
        {showWindow &&
          `W ${+(upper - lower).toPrecision(3)} · L ${+((upper + lower) / 2).toPrecision(3)}`}
      </div>
      <div className={classes.scale} style={{ width: 10 * cm * lens.pixelsPerMm }}>
        {cm} cm
      </div>
    </div>
  );
}

/** Where the other two planes cut this one. The middle stays clear. */
export function Cross({ at: [x, y] }: { at: Pixel }) {
  const arms = [
    `M${x - 18} ${y}h-9999`,
    `M${x + 18} ${y}h9999`,
    `M${x} ${y - 18}v-9999`,
    `M${x} ${y + 18}v9999`,
  ];
  return <path className={classes.cross} d={arms.join("")} />;
}
