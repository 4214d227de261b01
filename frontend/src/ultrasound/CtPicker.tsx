import { Group, Slider, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, body, type Schema } from "../api/client";
import { LandmarkMark } from "./marks";
import { Screen, type Pixel } from "./Screen";
import classes from "./ultrasound.module.css";
import type { Point } from "./useLandmarks";

const [LOWEST_HU, HIGHEST_HU] = [-60, 240];
const LPS_TO_RAS: Point = [-1, -1, 1];
const AXES = [0, 1, 2] as const;

interface Props {
  series: Schema<"Series">;
  points: (Point | undefined)[];
  onPick: (point: Point) => void;
}

/** Axial slices, on which a click gives a point in RAS millimetres. */
export function CtPicker({ series, points, onPick }: Props) {
  const { dimensions, spacing_mm, origin_mm, directions } = series.display;
  const [columns, rows, count] = dimensions;
  const [wanted, setSlice] = useState(Math.floor(count / 2));
  const shown = useSlice(series, wanted);
  const tall = spacing_mm[1] / spacing_mm[0];

  function pointAt([column, y]: Pixel, slice: number) {
    const voxel = [column, (y + 0.5) / tall - 0.5, slice] as const;
    const along = (axis: 0 | 1 | 2) =>
      AXES.reduce<number>((sum, k) => sum + voxel[k] * spacing_mm[k] * directions[k][axis], 0);
    return AXES.map((axis) => LPS_TO_RAS[axis] * (origin_mm[axis] + along(axis))) as Point;
  }

  function voxelAt(point: Point) {
    const offset = (axis: 0 | 1 | 2) => LPS_TO_RAS[axis] * point[axis] - origin_mm[axis];
    return AXES.map(
      (k) =>
        AXES.reduce<number>((sum, axis) => sum + offset(axis) * directions[k][axis], 0) /
        spacing_mm[k],
    ) as Point;
  }

  const step = (by: number) => setSlice(Math.min(Math.max(wanted + by, 0), count - 1));
  return (
    <div className={classes.pane} onWheel={({ deltaY }) => step(-Math.sign(deltaY))}>
      <Screen
        label="CT for landmarks"
        size={[columns, Math.round(rows * tall)]}
        picture={shown?.picture}
        caption={`CT, axial${series.display.oriented ? ". The patient's right is on the left" : ""}`}
        onPress={(at) => shown && onPick(pointAt(at, shown.slice))}
      >
        {points.map((point, at) => {
          const [column, row, slice] = point ? voxelAt(point) : [0, 0, -1];
          return (
            Math.round(slice) === shown?.slice && (
              <LandmarkMark key={at} at={[column, (row + 0.5) * tall - 0.5]} number={at + 1} />
            )
          );
        })}
      </Screen>
      <Group px="sm" py={12} gap="sm" bg="dark.7" wrap="nowrap">
        <Slider
          flex={1}
          size="sm"
          thumbLabel="CT slice"
          label={null}
          max={count - 1}
          value={wanted}
          onChange={setSlice}
        />
        <Text size="sm" c="dimmed" role="status" aria-label="Slice shown">
          {(shown?.slice ?? wanted) + 1} / {count}
        </Text>
      </Group>
    </div>
  );
}

function useSlice({ id, revision, display }: Schema<"Series">, slice: number) {
  const [columns, rows] = display.dimensions;
  const number = Math.floor(slice / display.slab_slices);
  const path = { id, revision: `${revision}`, number: `${number}` };
  const slab = useQuery({
    queryKey: ["slab", path],
    queryFn: () =>
      body(
        api.GET("/api/series/{id}/slabs/{revision}/{number}/", {
          params: { path },
          parseAs: "arrayBuffer",
        }),
      ),
    staleTime: "static",
    gcTime: 30_000,
    structuralSharing: false,
  }).data;

  async function draw() {
    const voxels = new (display.dtype === "int16" ? Int16Array : Float32Array)(slab as ArrayBuffer);
    const first = (slice % display.slab_slices) * columns * rows;
    const image = new ImageData(columns, rows);
    image.data.fill(255);
    voxels.subarray(first, first + columns * rows).forEach((hu, at) => {
      image.data.fill((255 * (hu - LOWEST_HU)) / (HIGHEST_HU - LOWEST_HU), 4 * at, 4 * at + 3);
    });
    return { slice, picture: await createImageBitmap(image) };
  }

  return useQuery({
    queryKey: ["slice", id, revision, slice],
    queryFn: draw,
    enabled: Boolean(slab),
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 0,
  }).data;
}
