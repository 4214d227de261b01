import { Group, Text } from "@mantine/core";

export function Logo() {
  return (
    <Group gap={8} wrap="nowrap">
      <img src="/static/logo.svg" alt="" width={26} height={26} />
      <Text fw={650} size="lg" c="white" lts={-0.3}>
        Viscera
      </Text>
    </Group>
  );
}
