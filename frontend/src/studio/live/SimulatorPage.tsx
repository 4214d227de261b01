import { useQuery } from "@tanstack/react-query";
import { useParams } from "react-router";

import { api, body, byId } from "../../api/client";
import { Pending } from "../../shell/Failure";
import { CameraView } from "./CameraView";
import { FlightView } from "./FlightView";

export function Component() {
  const { id = "" } = useParams();
  const { data: session, error } = useQuery({
    queryKey: ["session", id],
    queryFn: () => body(api.GET("/api/sessions/{id}/", byId(id))),
  });
  if (!session) return <Pending error={error} />;
  return session.kind === "camera" ? (
    <CameraView key={id} session={session} />
  ) : (
    <FlightView key={id} session={session} />
  );
}
