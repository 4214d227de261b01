import { Alert, Checkbox, Group, Text } from "@mantine/core";

import { capitalised } from "../shell/format";
import { ReviewBadge } from "./ReviewBadge";
import type { Room } from "./Room";
import { colourOf, isLiver, millilitres, paintable, type Version } from "./series";
import { useStore } from "./Store";
import { LIVER } from "./viewer/Labels";

export function Measurements({ room, version }: { room: Room; version: Version }) {
  const { report } = version;
  const { hidden } = useStore(room.stage, "hidden");
  const { editor } = useStore(room);
  const gained = useStore(editor?.labels)?.gained ?? [];
  const edited = gained.some(Boolean);
  const outdated = "More slices have come since this version was made. It is not drawn.";
  const warnings = version.outdated ? [outdated, ...report.warnings] : report.warnings;
  const hide = (label: number, hides: boolean) =>
    room.stage.set({ hidden: hides ? [...hidden, label] : hidden.filter((n) => n !== label) });
  return (
    <section aria-label="Measurements">
      <Group justify="space-between">
        <h2 className="section-title">Measurements</h2>
        {edited ? (
          <Text size="xs" c="yellow.3">
            With unsaved edits
          </Text>
        ) : (
          <ReviewBadge version={version} />
        )}
      </Group>
      {paintable(version).map((name, at) => {
        const label = at + 1;
        // The liver is every labelled voxel.
        const voxels = label === LIVER && isLiver(version) ? -(gained[0] ?? 0) : gained[label];
        const changeMl = (voxels ?? 0) * room.scan.grid.voxelMl;
        const reason = changeMl ? undefined : report.not_assessed[name];
        return (
          <div key={name}>
            <Group gap="xs" wrap="nowrap">
              <Checkbox
                size="xs"
                flex={1}
                label={
                  <Text size="sm" mt={-2}>
                    {capitalised(name)}
                  </Text>
                }
                color={colourOf(version, label)}
                iconColor="black"
                disabled={Boolean(reason)}
                checked={!hidden.includes(label) && !reason}
                onChange={({ target }) => hide(label, !target.checked)}
              />
              {changeMl !== 0 && (
                <Text size="xs" c="yellow.3">
                  {changeMl.toLocaleString("en", {
                    signDisplay: "always",
                    maximumFractionDigits: 1,
                  })}
                </Text>
              )}
              <Text fz={at ? "sm" : 26} fw={at ? 500 : 600} lh={1.2} c="white" data-volume={name}>
                {changeMl
                  ? millilitres((report.volumes_ml[name] ?? 0) + changeMl, report.at_least)
                  : version.volume_texts[name]}
              </Text>
            </Group>
            {reason && (
              <Text size="xs" c="dimmed">
                {reason}
              </Text>
            )}
          </div>
        );
      })}
      {Boolean(report.tumour_burden_percent) && (
        <Fact name="Tumour burden" value={edited ? "–" : `${report.tumour_burden_percent}%`} />
      )}
      {report.mean_liver_hu !== null && (
        <Fact
          name="Mean attenuation"
          value={edited ? "–" : `${Math.round(report.mean_liver_hu)} HU`}
        />
      )}
      {warnings.map((warning) => (
        <Caution key={warning}>{warning}</Caution>
      ))}
    </section>
  );
}

export function Caution({ children }: { children: React.ReactNode }) {
  return (
    <Alert color="yellow" p="xs" styles={{ message: { fontSize: 13 } }}>
      {children}
    </Alert>
  );
}

export function Fact({ name, value }: { name: string; value: string }) {
  return (
    <Group justify="space-between">
      <Text size="sm" c="dimmed">
        {name}
      </Text>
      <Text size="sm">{value}</Text>
    </Group>
  );
}
