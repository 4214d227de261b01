import { Box, Group, Kbd, Modal, Text } from "@mantine/core";

import type { Command } from "./commands";

const ELSEWHERE = [
  { label: "Page through slices", key: "Wheel" },
  { label: "Zoom", key: "Right drag" },
  { label: "Pan", key: "Middle drag" },
  { label: "Enlarge a plane", key: "Double-click" },
  { label: "Save corrections", key: "Ctrl+S" },
];

interface Props {
  commands: Record<string, Command[]>;
  onClose: () => void;
}

export function Shortcuts({ commands, onClose }: Props) {
  return (
    <Modal opened onClose={onClose} title="Shortcuts" size={900}>
      <div style={{ columns: "240px", columnGap: 32 }}>
        {Object.entries({ ...commands, Also: ELSEWHERE }).map(([title, group]) => (
          <Box key={title} pb="md" style={{ breakInside: "avoid" }}>
            <h2 className="section-title">{title}</h2>
            {group.map(({ label, key }) => (
              <Group key={key} justify="space-between" mt={4} wrap="nowrap">
                <Text size="sm">{label}</Text>
                <Kbd size="xs">{key}</Kbd>
              </Group>
            ))}
          </Box>
        ))}
      </div>
    </Modal>
  );
}
