import { ActionIcon, Anchor, Group, Kbd, Table, Text } from "@mantine/core";
import { IconCheck, IconX } from "@tabler/icons-react";

import type { Room } from "./Room";
import type { Lesion, Version } from "./series";
import { useStore } from "./Store";
import classes from "./study.module.css";

const VERDICTS = [
  { verdict: "accept", verb: "Accept", color: "accent", Icon: IconCheck },
  { verdict: "reject", verb: "Reject", color: "red", Icon: IconX },
] as const;

/** Scrolls the list alone. On a narrow screen, `scrollIntoView` would scroll the images away. */
function reveal(row: HTMLElement | null) {
  const list = row?.closest(`.${classes.lesions}`);
  if (row && list) list.scrollTop = row.offsetTop - list.clientHeight / 2;
}

export function Lesions({ room, version }: { room: Room; version: Version }) {
  const { report, lesion_remarks: remarks } = version;
  const { editor } = useStore(room);
  const painted = useStore(editor)?.done.some(({ edit }) => !edit.verdict);
  return (
    <>
      {report.lesions.length > 0 ? (
        <>
          <div className={classes.lesions}>
            <Table fz="xs" horizontalSpacing={4} verticalSpacing={3} highlightOnHover stickyHeader>
              <Table.Thead>
                <Table.Tr c="dimmed">
                  {["No.", "Size", "Volume", "Mean", "To vessel", "Review"].map((title) => (
                    <Table.Th key={title} fw={500}>
                      {title}
                    </Table.Th>
                  ))}
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {report.lesions.map((lesion) => (
                  <Row key={lesion.number} room={room} lesion={lesion} cut={report.at_least} />
                ))}
              </Table.Tbody>
            </Table>
          </div>
          <Text size="xs" c="dimmed">
            <Kbd size="xs">N</Kbd> next · <Kbd size="xs">A</Kbd> accept · <Kbd size="xs">R</Kbd>{" "}
            reject · <Kbd size="xs">G</Kbd> add a missed one
          </Text>
        </>
      ) : (
        <Text size="sm" c="dimmed">
          None are outlined. To add one, press G and click it.
        </Text>
      )}
      {painted && (
        <Text size="xs" c="yellow.3">
          This list follows your painting once you save.
        </Text>
      )}
      <Text size="xs" c="dimmed">
        {remarks.join(" ")}
      </Text>
    </>
  );
}

function Row({ room, lesion, cut }: { room: Room; lesion: Lesion; cut: boolean }) {
  const { editor, lesion: current } = useStore(room);
  useStore(editor, "done");
  const { number, volume_ml: ml, mean_hu: hu } = lesion;
  const given = editor?.verdictOn(lesion);
  const atLeast = cut ? "≥ " : "";
  return (
    <Table.Tr
      ref={number === current ? reveal : undefined}
      className={classes.lesion}
      aria-current={number === current}
      data-verdict={given}
      onClick={() => room.visit(lesion)}
    >
      <Table.Td>
        <Anchor component="button" size="xs" aria-label={`Go to lesion ${number}`}>
          {number}
        </Anchor>
      </Table.Td>
      <Table.Td>{`${atLeast}${Math.round(lesion.diameter_mm)} mm`}</Table.Td>
      <Table.Td>{`${atLeast}${ml.toFixed(ml < 1 ? 2 : 1)} mL`}</Table.Td>
      <Table.Td>{hu === null ? "–" : `${Math.round(hu)} HU`}</Table.Td>
      <Table.Td>{distance(lesion.vessel_distance_mm)}</Table.Td>
      <Table.Td>
        <Group gap={2} wrap="nowrap">
          {VERDICTS.map(({ verdict, verb, color, Icon }) => (
            <ActionIcon
              key={verdict}
              size="sm"
              variant={given === verdict ? "filled" : "subtle"}
              color={given === verdict ? color : "gray"}
              aria-label={`${verb} lesion ${number}`}
              aria-pressed={given === verdict}
              disabled={!editor}
              onClick={() => editor?.judge(lesion, verdict)}
            >
              <Icon size={14} />
            </ActionIcon>
          ))}
        </Group>
      </Table.Td>
    </Table.Tr>
  );
}

function distance(mm: number | null): string {
  if (mm === null) return "not assessed";
  return mm ? `${mm.toFixed(1)} mm` : "touches";
}
