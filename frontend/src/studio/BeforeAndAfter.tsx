import { Badge, SegmentedControl, Slider } from "@mantine/core";
import { useState, type ReactNode } from "react";

import classes from "./studio.module.css";

const LAYOUTS = ["Slider", "Side by side", "Result"] as const;
export type Layout = (typeof LAYOUTS)[number];

export function LayoutChoice(props: { value: Layout; onChange: (layout: Layout) => void }) {
  return <SegmentedControl size="xs" aria-label="Layout" data={[...LAYOUTS]} {...props} />;
}

interface Props {
  before?: ReactNode;
  after: ReactNode;
  layout: Layout;
  synthetic: boolean;
}

export function BeforeAndAfter({ before, after, layout: wanted, synthetic }: Props) {
  const [divide, setDivide] = useState(50);
  const layout = before ? wanted : "Result";
  return (
    <div
      className={classes.comparison}
      data-layout={layout}
      style={{ "--divide": `${divide}%` } as object}
    >
      <div className={classes.before}>{before}</div>
      <div className={classes.after}>
        {after}
        {synthetic && (
          <Badge className={classes.synthetic} color="yellow.4">
            Synthetic
          </Badge>
        )}
      </div>
      {layout === "Slider" && (
        <Slider
          className={classes.slider}
          thumbLabel="Before and after"
          label={null}
          value={divide}
          onChange={setDivide}
        />
      )}
    </div>
  );
}
