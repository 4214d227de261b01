import { Alert, Checkbox, Group, Text } from "@mantine/core";

import type { Schema } from "../api/client";
import { capitalised } from "../shell/format";
import { Lesions } from "./Lesions";
import { ReviewBadge } from "./ReviewBadge";

interface Props {
  version: Schema<"Segmentation">;
  hidden: number[];
  onHide: (labels: number[]) => void;
  onFocus: (ras: [number, number, number]) => void;
}

export function Measurements({ version, hidden, onHide, onFocus }: Props) {
  const { report } = version;
  const outdated = "More slices have come since this version was made. It is not drawn.";
  const warnings = version.outdated ? [outdated, ...report.warnings] : report.warnings;
  return (
    <>
      <section aria-label="Measurements">
        <Group justify="space-between">
          <h2 className="section-title">Measurements</h2>
          <ReviewBadge version={version} />
        </Group>
        {Object.entries(version.volume_texts).map(([name, text], index) => (
          <div key={name}>
            <Group justify="space-between" wrap="nowrap">
              <Checkbox
                size="xs"
                label={
                  <Text size="sm" mt={-2}>
                    {capitalised(name)}
                  </Text>
                }
                color={`rgb(${version.colours[index]?.join() ?? "128,128,128"})`}
                iconColor="black"
                disabled={name in report.not_assessed}
                checked={!hidden.includes(index + 1) && !(name in report.not_assessed)}
                onChange={({ target }) =>
                  onHide(
                    target.checked
                      ? hidden.filter((label) => label !== index + 1)
                      : [...hidden, index + 1],
                  )
                }
              />
              <Text
                fz={index ? "sm" : 26}
                fw={index ? 500 : 600}
                lh={1.2}
                c="white"
                data-volume={name}
              >
                {text}
              </Text>
            </Group>
            {name in report.not_assessed && (
              <Text size="xs" c="dimmed">
                {report.not_assessed[name]}
              </Text>
            )}
          </div>
        ))}
        {Boolean(report.tumour_burden_percent) && (
          <Fact name="Tumour burden" value={`${report.tumour_burden_percent}%`} />
        )}
        {report.mean_liver_hu !== null && (
          <Fact name="Mean attenuation" value={`${Math.round(report.mean_liver_hu)} HU`} />
        )}
        {warnings.map((warning) => (
          <Alert key={warning} color="yellow" p="xs" styles={{ message: { fontSize: 13 } }}>
            {warning}
          </Alert>
        ))}
      </section>
      <section>
        <Lesions version={version} onFocus={onFocus} />
      </section>
    </>
  );
}

function Fact({ name, value }: { name: string; value: string }) {
  return (
    <Group justify="space-between">
      <Text size="sm" c="dimmed">
        {name}
      </Text>
      <Text size="sm">{value}</Text>
    </Group>
  );
}
