import { Table } from "@mantine/core";
import type { ReactNode } from "react";

/** A table whose first row is its heading. */
export function Grid({ rows: [head, ...body] }: { rows: ReactNode[][] }) {
  return (
    <Table.ScrollContainer minWidth={0} type="native">
      <Table data={{ head, body }} highlightOnHover verticalSpacing={6} />
    </Table.ScrollContainer>
  );
}
