import { Table, VisuallyHidden } from "@mantine/core";
import type { ReactNode } from "react";

import classes from "./grid.module.css";

const MOST_COLUMNS_WHEN_NARROW = 3;

/** A table whose first row is its heading. On a narrow screen, a wide one's rows become cards. */
export function Grid({ rows: [head = [], ...body] }: { rows: ReactNode[][] }) {
  return (
    <div className={classes.grid} data-cards={head.length > MOST_COLUMNS_WHEN_NARROW}>
      <Table highlightOnHover verticalSpacing={6}>
        <Table.Thead>
          <Table.Tr>
            {head.map((title, at) => (
              <Table.Th key={at}>
                {title || <VisuallyHidden>{at ? "More" : "Name"}</VisuallyHidden>}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {body.map((cells, row) => (
            <Table.Tr key={row}>
              {cells.map((cell, at) => (
                <Table.Td key={at} data-title={head[at] || undefined}>
                  {cell}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}
