import { Badge } from "@mantine/core";

import type { Schema } from "../api/client";

export function ReviewBadge({ version }: { version: Schema<"Segmentation"> }) {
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
