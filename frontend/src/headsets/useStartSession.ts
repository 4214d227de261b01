import { useNavigate } from "react-router";

import { api, body } from "../api/client";
import { useAction } from "../api/queries";

/** Starts a session, of a series if one is given, and goes there. */
export function useStartSession(series?: string, kind: "hologram" | "flight" = "hologram") {
  const navigate = useNavigate();
  return useAction(
    () => body(api.POST("/api/sessions/", { body: { series, kind } })),
    ({ id }) => navigate(`/${kind === "flight" ? "simulators" : "sessions"}/${id}`),
  );
}
