import { queryOptions, useQuery } from "@tanstack/react-query";

import { api, body, byId, type Schema } from "../api/client";
import { pollWhileActive } from "../jobs/live";

export const studyQuery = (id: string) =>
  queryOptions({
    queryKey: ["study", id],
    queryFn: () => body(api.GET("/api/studies/{id}/", byId(id))) as Promise<Schema<"Study">>,
    refetchInterval: ({ state }) => pollWhileActive(state.data?.jobs),
  });

/** Oldest first. */
export function usePatientStudies(id: string) {
  return useQuery({
    queryKey: ["patient", id],
    queryFn: () =>
      body(api.GET("/api/patients/{id}/studies/", byId(id))) as Promise<Schema<"Study">[]>,
  });
}
