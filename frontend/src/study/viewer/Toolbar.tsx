import { ActionIcon, Button, Divider, Group, Tooltip } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import {
  IconArrowsMove,
  IconContrast,
  IconCrosshair,
  IconFocusCentered,
  IconStack2,
  IconZoomIn,
  IconZoomOut,
  type TablerIcon,
} from "@tabler/icons-react";

import type { Stage, Tool } from "./Stage";
import type { Preset } from "./windows";

interface Action {
  label: string;
  key: string;
  Icon: TablerIcon;
  pressed?: boolean;
  run: () => void;
}

interface Props {
  stage?: Stage;
  tool: Tool;
  onTool: (tool: Tool) => void;
  overlay: boolean;
  onOverlay: () => void;
  presets: Preset[];
  preset?: Preset;
}

export function Toolbar({ stage, tool, onTool, overlay, onOverlay, presets, preset }: Props) {
  const choice = (name: Tool) => ({ pressed: tool === name, run: () => onTool(name) });
  const buttons: Action[] = [
    { label: "Link planes at a point", key: "C", Icon: IconCrosshair, ...choice("locate") },
    { label: "Window and level", key: "W", Icon: IconContrast, ...choice("window") },
    { label: "Pan", key: "P", Icon: IconArrowsMove, ...choice("pan") },
    { label: "Zoom in", key: "Z", Icon: IconZoomIn, run: () => stage?.zoom(1.25) },
    { label: "Zoom out", key: "X", Icon: IconZoomOut, run: () => stage?.zoom(0.8) },
    { label: "Fit", key: "F", Icon: IconFocusCentered, run: () => stage?.fit() },
    { label: "Show labels", key: "L", Icon: IconStack2, pressed: overlay, run: onOverlay },
  ];
  useHotkeys([
    ...buttons.map(({ key, run }): [string, () => void] => [key, run]),
    ...presets.map((each, index): [string, () => void] => [
      `${index + 1}`,
      () => stage?.setWindow(each),
    ]),
  ]);
  return (
    <Group gap={4} px="sm" py={6} bg="dark.7" role="toolbar" aria-label="Viewer">
      {buttons.map(({ label, key, Icon, pressed, run }) => (
        <Tooltip key={key} label={`${label} (${key})`}>
          <ActionIcon
            size="lg"
            variant={pressed ? "light" : "subtle"}
            color={pressed ? "accent" : "gray"}
            aria-label={label}
            aria-pressed={pressed}
            onClick={run}
          >
            <Icon size={19} stroke={1.6} />
          </ActionIcon>
        </Tooltip>
      ))}
      <Divider orientation="vertical" mx={6} />
      {presets.map((each, index) => (
        <Tooltip key={each.name} label={`Window preset (${index + 1})`}>
          <Button
            size="compact-sm"
            fw={500}
            variant={each === preset ? "light" : "subtle"}
            color={each === preset ? "accent" : "gray"}
            aria-pressed={each === preset}
            onClick={() => stage?.setWindow(each)}
          >
            {each.name}
          </Button>
        </Tooltip>
      ))}
    </Group>
  );
}
