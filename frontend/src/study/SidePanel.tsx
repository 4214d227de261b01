import { Button, Group } from "@mantine/core";
import { useSearchParams } from "react-router";

import type { Schema } from "../api/client";
import { HologramButton } from "../headsets/HologramButton";
import { useStartSession } from "../headsets/useStartSession";
import { JobCard } from "../jobs/JobCard";
import { ClipList } from "../ultrasound/ClipList";
import { Saving } from "./correction/Saving";
import { worthShowing } from "./jobs";
import { Measurements } from "./Measurements";
import { PatientHeader } from "./PatientHeader";
import type { Room } from "./Room";
import type { Series, Version } from "./series";
import { SeriesList } from "./SeriesList";
import { useStore } from "./Store";
import { Versions } from "./Versions";
import { Worktabs } from "./Worktabs";

interface Props {
  room: Room;
  study: Schema<"Study">;
  series: Series;
  version?: Version;
}

export function SidePanel({ room, study, series, version }: Props) {
  const [, setWanted] = useSearchParams();
  const { editor } = useStore(room, "editor");
  const touched = Boolean(useStore(editor, "done")?.done.length);
  const flight = useStartSession(series.id, "flight");
  const show = (version: string) => setWanted({ series: series.id, version }, { replace: true });
  return (
    <>
      <section>
        <PatientHeader study={study} />
        <Group gap="xs" grow preventGrowOverflow={false}>
          <HologramButton series={series.id} />
          {series.display.hounsfield && (
            <Button
              variant="default"
              size="xs"
              loading={flight.isPending}
              onClick={() => flight.mutate()}
            >
              Fly through the colon
            </Button>
          )}
        </Group>
      </section>
      <section>
        {worthShowing(study.jobs).map((job) => (
          <JobCard key={job.id} job={job} />
        ))}
      </section>
      {version && <Measurements room={room} version={version} />}
      <Worktabs room={room} series={series} version={version} />
      <section>
        <Versions series={series} shown={version} edited={touched} onShow={show} />
      </section>
      <section>
        <SeriesList
          study={study}
          shown={series}
          onShow={(id) => setWanted({ series: id }, { replace: true })}
        />
      </section>
      <section>
        <ClipList study={study} />
      </section>
      {editor && <Saving key={editor.version.id} editor={editor} series={series} onShow={show} />}
    </>
  );
}
