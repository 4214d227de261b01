import { Checkbox, Group, NativeSelect, NumberInput, Slider, Text } from "@mantine/core";

import { capitalised } from "../../shell/format";
import type { Room } from "../Room";
import { paintable } from "../series";
import { useStore } from "../Store";
import { BRUSH_MM, type Tool } from "../viewer/Stage";

const HINTS: Partial<Record<Tool, string>> = {
  locate: "Click to make the planes meet. Scroll to page through slices.",
  window: "Drag sideways for the width, and up or down for the level.",
  pan: "Drag to move the picture.",
  ruler: "Drag from one point to another, or drag an end to adjust it.",
  oval: "Drag across a region for its mean, spread and area.",
  mark: "Click a point. Everyone sees it, here and in headsets.",
  grow: "Click the middle of a lesion that was missed.",
  cut: "Drag a line across the liver to cut along it.",
};

/** A brush's settings, or how to use any other tool. */
export function ToolOptions({ room }: { room: Room }) {
  const { stage, scan } = room;
  const { tool, brush } = useStore(stage, "tool", "brush");
  const { editor } = useStore(room);
  if (tool in HINTS || !editor) {
    return (
      <Text size="xs" c="dimmed" truncate>
        {HINTS[tool]}
      </Text>
    );
  }
  return (
    <Group gap="xs" wrap="nowrap" flex="none">
      <NativeSelect
        size="xs"
        aria-label="Structure"
        value={brush.label}
        data={paintable(editor.version).map((name, at) => ({
          value: `${at + 1}`,
          label: capitalised(name),
        }))}
        onChange={(event) => stage.adjustBrush({ label: Number(event.target.value) })}
      />
      <Slider
        w={80}
        size="sm"
        thumbLabel="Brush diameter"
        label={null}
        min={BRUSH_MM[0]}
        max={BRUSH_MM[1]}
        value={brush.diameterMm}
        onChange={(diameterMm) => stage.adjustBrush({ diameterMm })}
      />
      <Text size="xs" w={42}>
        {brush.diameterMm} mm
      </Text>
      <Checkbox
        size="xs"
        label="Sphere"
        checked={brush.sphere}
        onChange={(event) => stage.adjustBrush({ sphere: event.target.checked })}
      />
      {tool === "threshold" &&
        (["from", "to"] as const).map((end) => (
          <NumberInput
            key={end}
            w={84}
            size="xs"
            hideControls
            aria-label={`Paint values ${end}`}
            placeholder={`${capitalised(end)}: auto`}
            suffix={scan.unit}
            defaultValue={brush[end]}
            onValueChange={({ floatValue }) => stage.adjustBrush({ [end]: floatValue })}
          />
        ))}
    </Group>
  );
}
