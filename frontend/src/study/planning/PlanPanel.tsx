import { Alert, Button, Group, Text } from "@mantine/core";

import { api, body, byId, type Schema } from "../../api/client";
import { useAction } from "../../api/queries";
import { moment } from "../../shell/format";
import { Caution } from "../Measurements";
import { Note } from "../notes/NoteList";
import type { Room } from "../Room";
import { sameLesion, type Series } from "../series";
import { useStore } from "../Store";
import { CutList } from "./CutList";
import { Outcome } from "./Outcome";
import type { Planner } from "./Planner";

type Plan = Schema<"Plan">;

interface Props {
  room: Room;
  planner: Planner;
  series: Series;
  plans: Plan[];
}

export function PlanPanel({ room, planner, series, plans }: Props) {
  const { cuts, problem } = useStore(planner, "cuts", "problem");
  const edited = useStore(useStore(room).editor)?.done.length;
  const { version } = planner;
  const standing = plans.find((plan) => plan.segmentation === version.id);
  const save = useAction(() => planner.save());
  const empty = !cuts.planes.length && !cuts.margins.length;
  const saved = standing && fingerprint(standing.cuts) === fingerprint(cuts);
  const shownIn =
    series.standing === version.id
      ? "The report and headsets show it."
      : "This version's report shows it. Headsets show another version.";
  const madeOn = (plan: Plan) =>
    series.segmentations.find(({ id }) => id === plan.segmentation) ?? version;

  function open(plan: Plan) {
    const margins = plan.cuts.margins.flatMap(({ lesion: number, mm }) => {
      const lesion = sameLesion(number, madeOn(plan), version);
      return lesion ? [{ lesion, mm }] : [];
    });
    planner.change({ planes: plan.cuts.planes, margins });
  }

  return (
    <>
      {Boolean(edited) && (
        <Caution>
          These figures are of version {version.version}, without your unsaved edits. Save those
          first.
        </Caution>
      )}
      {problem && <Alert color="red">{problem}</Alert>}
      {empty ? (
        <Text size="sm" c="dimmed">
          Draw a cutting plane on any slice, or put a margin around a lesion, to see how much liver
          would be left.
        </Text>
      ) : (
        <Outcome room={room} planner={planner} />
      )}
      <CutList room={room} planner={planner} />
      {!empty && (
        <Group gap="xs">
          <Button
            size="xs"
            disabled={saved || Boolean(edited)}
            loading={save.isPending}
            onClick={() => save.mutate()}
          >
            Save plan
          </Button>
          <Text size="xs" c="dimmed">
            {saved ? `Saved. ${shownIn}` : "Not saved yet."}
          </Text>
        </Group>
      )}
      {plans.length > 0 && <h2 className="section-title">Saved plans</h2>}
      {plans.map((plan) => (
        <Note
          key={plan.id}
          title={`Remnant ${plan.resection.remnant.text}${plan === standing ? " · in the report" : ""}`}
          detail={`Version ${madeOn(plan).version} · ${plan.author} · ${moment(plan.created_at)}`}
          visit={() => open(plan)}
          remove={() => body(api.DELETE("/api/plans/{id}/", byId(plan.id)))}
        />
      ))}
    </>
  );
}

/** A database may give an object's keys back in another order. */
function fingerprint({ planes, margins }: Plan["cuts"]): string {
  return JSON.stringify([
    planes.map((plane) => [plane.point_ras_mm, plane.normal, plane.piece]),
    margins.map((margin) => [margin.lesion, margin.mm]),
  ]);
}
