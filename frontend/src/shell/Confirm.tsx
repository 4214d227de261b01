import { Button, Group, Modal, Text } from "@mantine/core";
import type { ReactNode } from "react";

interface Props {
  title: string;
  verb: string;
  danger?: boolean;
  action: { mutate: () => void; isPending: boolean };
  onClose: () => void;
  children: ReactNode;
}

/** Asks before something that cannot be undone. */
export function Confirm({ title, verb, danger, action, onClose, children }: Props) {
  return (
    <Modal opened onClose={onClose} title={title}>
      <Text size="sm">{children}</Text>
      <Group justify="end" mt="lg">
        <Button variant="default" onClick={onClose} data-autofocus>
          Cancel
        </Button>
        <Button
          color={danger ? "red.8" : undefined}
          loading={action.isPending}
          onClick={() => action.mutate()}
        >
          {verb}
        </Button>
      </Group>
    </Modal>
  );
}
