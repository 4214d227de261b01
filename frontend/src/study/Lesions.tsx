import { Anchor, Table, Text } from "@mantine/core";

import type { Schema } from "../api/client";

interface Props {
  version: Schema<"Segmentation">;
  onFocus: (ras: [number, number, number]) => void;
}

export function Lesions({ version: { report, lesion_remarks: remarks }, onFocus }: Props) {
  if (!report.lesions.length && !remarks.length) return null;
  const atLeast = report.at_least ? "≥ " : "";
  return (
    <>
      <h2 className="section-title">{report.model ? "Lesion candidates" : "Lesions"}</h2>
      {report.lesions.length > 0 && (
        <Table.ScrollContainer minWidth={0} maxHeight={230} type="native">
          <Table fz="xs" horizontalSpacing={6} verticalSpacing={5} highlightOnHover stickyHeader>
            <Table.Thead>
              <Table.Tr c="dimmed">
                {["No.", "Diameter", "Volume", "Mean", "To vessel"].map((title) => (
                  <Table.Th key={title} fw={500}>
                    {title}
                  </Table.Th>
                ))}
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {report.lesions.map(({ number, centre_ras_mm: centre, ...lesion }) => (
                <Table.Tr
                  key={number}
                  onClick={() => centre && onFocus(centre)}
                  style={{ cursor: "pointer" }}
                >
                  <Table.Td>
                    <Anchor component="button" size="xs" aria-label={`Go to lesion ${number}`}>
                      {number}
                    </Anchor>
                  </Table.Td>
                  <Table.Td>
                    {atLeast}
                    {Math.round(lesion.diameter_mm)} mm
                  </Table.Td>
                  <Table.Td>
                    {atLeast}
                    {lesion.volume_ml.toFixed(lesion.volume_ml < 1 ? 2 : 1)} mL
                  </Table.Td>
                  <Table.Td>
                    {lesion.mean_hu === null ? "–" : `${Math.round(lesion.mean_hu)} HU`}
                  </Table.Td>
                  <Table.Td>{distance(lesion.vessel_distance_mm)}</Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        </Table.ScrollContainer>
      )}
      <Text size="xs" c="dimmed">
        {remarks.join(" ")}
      </Text>
    </>
  );
}

function distance(mm: number | null): string {
  if (mm === null) return "not assessed";
  return mm ? `${mm.toFixed(1)} mm` : "touches";
}
