import { Alert, Button, CloseButton, Group, NativeSelect, Table, Text } from "@mantine/core";

import { api, body, byId, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { JobCard } from "../jobs/JobCard";
import { isActive } from "../jobs/live";
import { day, percent } from "../shell/format";
import type { Landmark, Landmarks } from "./useLandmarks";

interface Props {
  clip: Schema<"Clip">;
  placement?: Schema<"ClipPlacement">;
  targets: Schema<"Target">[];
  target?: Schema<"Target">;
  onTarget: (series: string) => void;
  landmarks: Landmarks;
  onBegin: () => void;
}

export function Placing({ clip, placement, targets, target, landmarks, ...props }: Props) {
  const place = useAction(
    (pairs: Landmark[]) =>
      body(
        api.POST("/api/clips/{id}/place/", {
          ...byId(clip.id),
          body: { series: target?.series.id ?? "", landmarks: pairs },
        }),
      ),
    landmarks.end,
  );
  if (!target)
    return (
      <Text size="sm" c="dimmed">
        This patient has no CT with a segmented liver yet. Upload one, or merge this patient into
        the one who has it.
      </Text>
    );
  const job = placement?.job;
  const busy = place.isPending || Boolean(job && isActive(job));
  return (
    <>
      <NativeSelect
        size="xs"
        aria-label="CT"
        value={target.series.id}
        disabled={Boolean(landmarks.pairs)}
        data={targets.map(({ date, series }) => ({
          value: series.id,
          label: ["CT", date && day(date), series.description].filter(Boolean).join(" · "),
        }))}
        onChange={(event) => props.onTarget(event.target.value)}
      />
      {landmarks.pairs ? (
        <>
          <Text size="sm" c="dimmed">
            Click a point in the ultrasound, and the same point in the CT. Three or more, well apart
            {clip.tracked_count ? ", on any frames" : ", on one frame"}. Forks of vessels and the
            middles of lesions serve best.
          </Text>
          {landmarks.pairs.map(({ frame, point_ras_mm }, at) => (
            <Group key={at} gap="xs" wrap="nowrap">
              <Text size="sm" flex={1}>
                {at + 1}.{" "}
                {frame === undefined ? "Now click in the ultrasound" : `Frame ${frame + 1}`} ·{" "}
                {point_ras_mm
                  ? `${point_ras_mm.map(Math.round).join(", ")} mm`
                  : "now click in the CT"}
              </Text>
              <CloseButton
                size="sm"
                aria-label={`Remove pair ${at + 1}`}
                onClick={() => landmarks.remove(at)}
              />
            </Group>
          ))}
          <Group grow gap="xs">
            <Button size="xs" variant="default" onClick={landmarks.end}>
              Cancel
            </Button>
            <Button
              size="xs"
              disabled={landmarks.whole.length < 3}
              loading={busy}
              onClick={() => place.mutate(landmarks.whole)}
            >
              Fit to the CT
            </Button>
          </Group>
        </>
      ) : (
        <>
          <Group grow gap="xs">
            {clip.tracked_count > 0 && (
              <Button size="xs" variant="light" disabled={busy} onClick={() => place.mutate([])}>
                Place by tracking
              </Button>
            )}
            <Button size="xs" variant="light" disabled={busy} onClick={props.onBegin}>
              Place by landmarks
            </Button>
          </Group>
          {placement?.fit ? <FitCard fit={placement.fit} /> : job && <JobCard job={job} />}
        </>
      )}
    </>
  );
}

function FitCard({ fit }: { fit: Schema<"Fit"> }) {
  const poor = fit.doubts.length > 0;
  const figures = [
    ["Detail that the CT explains", percent(fit.explained, 0)],
    ["Lead over the next best place", fit.lead < 2 ? `${fit.lead.toFixed(2)}×` : "2× or more"],
    ["Steady to", `${fit.spread_mm.toFixed(1)} mm`],
    ...(fit.landmarks_mm ? [["Gap at the landmarks", `${fit.landmarks_mm.toFixed(1)} mm`]] : []),
  ];
  return (
    <Alert
      p="sm"
      color={poor ? "yellow" : "teal"}
      title={poor ? "Poor fit, so nothing is drawn" : "Good fit"}
    >
      {poor && (
        <Text size="sm" mb="xs">
          {fit.doubts.join(" ")}{" "}
          {fit.landmarks_mm === null
            ? "The tracker may not know where the patient lies: place it by landmarks."
            : "Check the landmarks, or try a frame with more vessels in it."}
        </Text>
      )}
      <Table fz="xs" horizontalSpacing={0} verticalSpacing={1} withRowBorders={false}>
        <Table.Tbody>
          {figures.map(([name, value]) => (
            <Table.Tr key={name}>
              <Table.Td>{name}</Table.Td>
              <Table.Td ta="right">{value}</Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {!poor && (
        <Text size="xs" mt={6}>
          The fit is rigid, and has been tested only on simulated ultrasound. Check it against the
          CT beside it.
        </Text>
      )}
    </Alert>
  );
}
