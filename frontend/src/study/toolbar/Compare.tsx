import { Button, Menu, Text } from "@mantine/core";
import { IconCheck, IconChevronDown } from "@tabler/icons-react";
import { Fragment } from "react";

import type { Schema } from "../../api/client";
import { usePatientStudies } from "../queries";
import { MOST_COMPANIONS, type Room } from "../Room";
import { seriesSummary, seriesTitle, studyDay } from "../series";
import { useStore } from "../Store";

interface Props {
  room: Room;
  study: Schema<"Study">;
}

/** Puts the patient's other phases and studies beside this series. */
export function Compare({ room, study }: Props) {
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button
          size="compact-sm"
          fw={500}
          variant="default"
          ml="auto"
          rightSection={<IconChevronDown size={14} />}
        >
          Compare
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah="70dvh" maw={380} style={{ overflowY: "auto" }}>
        <Choices room={room} study={study} />
      </Menu.Dropdown>
    </Menu>
  );
}

function Choices({ room, study }: Props) {
  const { companions } = useStore(room);
  const { linked } = useStore(room.stage, "linked");
  const { data: all, error } = usePatientStudies(study.patient.id);
  const studies = [study, ...(all ?? []).filter(({ id }) => id !== study.id).reverse()]
    .map((each) => ({ ...each, series: each.series.filter(({ id }) => id !== room.series.id) }))
    .filter(({ series }) => series.length);
  const tick = (on: unknown) => <IconCheck size={14} opacity={on ? 1 : 0} />;
  return (
    <>
      {!studies.length && (
        <Menu.Label>
          {all ? "This patient has no other series." : (error?.message ?? "Loading")}
        </Menu.Label>
      )}
      {studies.map((other) => (
        <Fragment key={other.id}>
          <Menu.Label>{other.id === study.id ? "This study" : studyDay(other)}</Menu.Label>
          {other.series.map((series) => {
            const shown = companions.find(({ scan }) => scan.series.id === series.id);
            const title = `${studyDay(other)} · ${seriesTitle(series)}`;
            return (
              <Menu.Item
                key={series.id}
                leftSection={tick(shown)}
                disabled={!shown && companions.length >= MOST_COMPANIONS}
                onClick={() => (shown ? room.dismiss(shown) : room.compare(series, title))}
              >
                {seriesTitle(series)}
                <Text size="xs" c="dimmed">
                  {seriesSummary(series)}
                </Text>
              </Menu.Item>
            );
          })}
        </Fragment>
      ))}
      {companions.length > 0 && (
        <>
          <Menu.Divider />
          <Menu.Item leftSection={tick(linked)} onClick={() => room.stage.set({ linked: !linked })}>
            Scroll together
            <Text size="xs" c="dimmed">
              To align them, switch this off, move the other series, and switch it on again.
            </Text>
          </Menu.Item>
        </>
      )}
    </>
  );
}
