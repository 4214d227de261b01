import { useQuery } from "@tanstack/react-query";
import { useParams } from "react-router";

import { api, body, byId, type Schema } from "../api/client";
import { pollWhileActive } from "../jobs/live";

export type Campaign = Schema<"Campaign">;

export function useCampaign() {
  const { id = "" } = useParams();
  return useQuery({
    queryKey: ["campaign", id],
    queryFn: () => body(api.GET("/api/campaigns/{id}/", byId(id))),
    refetchInterval: ({ state }) => pollWhileActive(state.data?.jobs),
  });
}
