import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useParams, useSearchParams, type LoaderFunctionArgs } from "react-router";

import { isMissing, type Schema } from "../api/client";
import { queries } from "../api/queries";
import { NotFound, Pending } from "../shell/Failure";
import { useMe } from "../shell/me";
import { ToFirstClip } from "../ultrasound/ClipList";
import { studyQuery } from "./queries";
import { Room } from "./Room";
import { currentVersion, leadingSeries, type Series } from "./series";
import { SidePanel } from "./SidePanel";
import { useStore } from "./Store";
import classes from "./study.module.css";
import { Toolbar } from "./toolbar/Toolbar";
import { Viewer } from "./viewer/Viewer";

/** Asks for the study at once, and not only when the user is known. */
export function prefetchStudy({ params: { id = "" } }: LoaderFunctionArgs) {
  if (!queries.getQueryState(studyQuery(id).queryKey)) void queries.prefetchQuery(studyQuery(id));
  return null;
}

export function StudyPage() {
  const { id = "" } = useParams();
  const [wanted] = useSearchParams();
  const { data: study, error } = useQuery(studyQuery(id));
  if (isMissing(error)) return <NotFound />;
  if (!study) return <Pending error={error} />;
  const series = study.series.find(({ id }) => id === wanted.get("series")) ?? leadingSeries(study);
  if (!series) return <ToFirstClip study={study} />;
  return <ReadingRoom key={`${series.id} ${series.revision}`} study={study} series={series} />;
}

function ReadingRoom({ study, series }: { study: Schema<"Study">; series: Series }) {
  const [wanted, setWanted] = useSearchParams();
  const version =
    series.segmentations.find(({ id }) => id === wanted.get("version")) ?? currentVersion(series);
  const drawn = version?.outdated ? undefined : version;
  const { username } = useMe();
  const [room] = useState(() => new Room(series, drawn, username));
  const { editor } = useStore(room);
  const touched = Boolean(useStore(editor, "done")?.done.length);
  const { shown } = useStore(room.scan, "shown");

  useEffect(() => {
    room.open();
    return () => room.close();
  }, [room]);
  useEffect(() => room.show(drawn), [room, drawn]);
  // Once it is being edited, a version stays, whatever else comes to stand meanwhile.
  const pinned = wanted.has("version");
  useEffect(() => {
    if (touched && editor && !pinned)
      setWanted({ series: series.id, version: editor.version.id }, { replace: true });
  }, [touched, editor, pinned, series.id, setWanted]);

  return (
    <div className={classes.page}>
      <Viewer
        room={room}
        caption={`${study.patient.display_name}${study.synthetic ? " (synthetic)" : ""}`}
        toolbar={shown && <Toolbar room={room} study={study} />}
      />
      <aside className={classes.panel}>
        {shown && <SidePanel room={room} study={study} series={series} version={version} />}
      </aside>
    </div>
  );
}
