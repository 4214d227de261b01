import { Badge } from "@mantine/core";

export function ReviewBadge({ version }: { version: { approval: unknown } }) {
  return (
    <Badge
      variant={version.approval ? "light" : "default"}
      size="sm"
      styles={{ label: { overflow: "visible" } }}
    >
      {version.approval ? "Approved" : "Unreviewed"}
    </Badge>
  );
}
