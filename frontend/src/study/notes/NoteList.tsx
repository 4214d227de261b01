import { CloseButton, Group, Text, UnstyledButton } from "@mantine/core";

import { api, body, byId } from "../../api/client";
import { useAction } from "../../api/queries";
import { capitalised } from "../../shell/format";
import type { Room } from "../Room";
import { plus, scaled, type Vec } from "../viewer/vectors";
import { endsOf, type Measurement } from "./figures";
import { useFigures } from "./Notes";
import { useMarks, useReading } from "./queries";

export function NoteList({ room }: { room: Room }) {
  const measurements = useReading(room.series.id).data?.measurements ?? [];
  const marks = useMarks(room.series.id);
  return (
    <>
      {!measurements.length && !marks.length && (
        <Text size="sm" c="dimmed">
          Draw a ruler (M) or a region (O), or place a mark (K). Your team sees them, and marks also
          show in headsets.
        </Text>
      )}
      {measurements.map((each) => (
        <Measured key={each.id} room={room} measurement={each} />
      ))}
      {marks.map(({ id, author, point_ras_mm: point }, at) => (
        <Note
          key={id}
          title={`Mark ${at + 1}`}
          detail={author}
          visit={() => room.stage.jumpTo(point as Vec)}
          remove={() => body(api.DELETE("/api/marks/{id}/", byId(id)))}
        />
      ))}
    </>
  );
}

function Measured({ room, measurement }: { room: Room; measurement: Measurement }) {
  const { id, shape, plane, author } = measurement;
  return (
    <Note
      title={useFigures(measurement, room.scan).join(" · ")}
      detail={`${capitalised(plane)} ${shape} · ${author}`}
      visit={() => {
        room.stage.jumpTo(scaled(plus(...endsOf(measurement)), 0.5));
        room.stage.set({ main: plane });
      }}
      remove={() => body(api.DELETE("/api/measurements/{id}/", byId(id)))}
    />
  );
}

interface Props {
  title: string;
  detail: string;
  visit: () => void;
  remove: () => Promise<unknown>;
}

export function Note({ title, detail, visit, remove }: Props) {
  const removal = useAction(remove);
  return (
    <Group gap="xs" wrap="nowrap">
      <UnstyledButton flex={1} onClick={visit}>
        <Text size="sm">{title}</Text>
        <Text size="xs" c="dimmed">
          {detail}
        </Text>
      </UnstyledButton>
      <CloseButton size="sm" aria-label={`Remove ${title}`} onClick={() => removal.mutate()} />
    </Group>
  );
}
