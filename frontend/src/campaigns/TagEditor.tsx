import { Button, CloseButton, Group, Input, Stack, TextInput } from "@mantine/core";

import type { Schema } from "../api/client";

type Tag = Schema<"Tag">;

export function TagEditor({ tags, onChange }: { tags: Tag[]; onChange: (tags: Tag[]) => void }) {
  return (
    <Stack gap={4}>
      <Input.Label>Reasons to remove a frame</Input.Label>
      {tags.map((tag, at) => {
        const change = (changes: Partial<Tag>) =>
          onChange(tags.map((each) => (each === tag ? { ...tag, ...changes } : each)));
        return (
          <Group key={at} gap={4} wrap="nowrap">
            <TextInput
              size="xs"
              w={120}
              aria-label={`Tag ${at + 1}`}
              required
              value={tag.name}
              onChange={({ target }) => change({ name: target.value })}
            />
            <TextInput
              size="xs"
              flex={1}
              aria-label={`Instructions for tag ${at + 1}`}
              value={tag.instructions}
              onChange={({ target }) => change({ instructions: target.value })}
            />
            <CloseButton
              aria-label={`Remove ${tag.name}`}
              onClick={() => onChange(tags.filter((each) => each !== tag))}
            />
          </Group>
        );
      })}
      <Button
        size="compact-xs"
        variant="subtle"
        mr="auto"
        onClick={() => onChange([...tags, { name: "", instructions: "" }])}
      >
        Add a tag
      </Button>
    </Stack>
  );
}
