import { useElementSize } from "@mantine/hooks";
import { useLayoutEffect, useRef, type PointerEvent, type ReactNode } from "react";

import classes from "./ultrasound.module.css";

export type Pixel = [column: number, row: number];

interface Props {
  label: string;
  size: [width: number, height: number];
  picture?: ImageBitmap;
  frame?: number;
  caption?: ReactNode;
  onPress?: (at: Pixel) => void;
  onDrag?: (at: Pixel) => void;
  /** SVG, in the picture's pixels. */
  children?: ReactNode;
}

/** A picture as large as fits, with a drawing on it. */
export function Screen({ label, size: [width, height], picture, caption, ...props }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { ref, ...room } = useElementSize();
  const scale = Math.min(room.width / width, room.height / height) || 1;
  useLayoutEffect(() => {
    if (picture) canvas.current?.getContext("2d")?.drawImage(picture, 0, 0, width, height);
  }, [picture, width, height]);

  function pixelOf({ currentTarget, clientX, clientY }: PointerEvent<SVGSVGElement>): Pixel {
    const toPixel = currentTarget.getScreenCTM()?.inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toPixel);
    return [Math.min(Math.max(x, 0), width - 1), Math.min(Math.max(y, 0), height - 1)];
  }

  return (
    <div
      ref={ref}
      className={classes.screen}
      role="group"
      aria-label={label}
      aria-busy={!picture}
      data-frame={props.frame}
    >
      <canvas ref={canvas} width={width} height={height} />
      <svg
        viewBox={`-0.5 -0.5 ${width} ${height}`}
        fontSize={15 / scale}
        data-active={Boolean(props.onPress)}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          if (event.button === 0) props.onPress?.(pixelOf(event));
        }}
        onPointerMove={(event) => event.buttons === 1 && props.onDrag?.(pixelOf(event))}
      >
        {props.children}
      </svg>
      <div className={classes.caption}>{caption}</div>
    </div>
  );
}
