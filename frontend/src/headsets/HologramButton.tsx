import { Button } from "@mantine/core";
import { IconCube } from "@tabler/icons-react";

import { useStartSession } from "./useStartSession";

export function HologramButton({ series }: { series: string }) {
  const { isPending, mutate } = useStartSession(series);
  return (
    <Button
      variant="light"
      size="xs"
      leftSection={<IconCube size={16} />}
      loading={isPending}
      onClick={() => mutate()}
    >
      3D and headsets
    </Button>
  );
}
