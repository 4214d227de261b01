import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

import { api, body, type Schema } from "../api/client";
import { ME } from "../api/queries";

/** Who is signed in, or null. Asking again and again is what keeps an attended page signed in. */
export function useSitting() {
  const me = useQuery({
    queryKey: ME,
    queryFn: async (): Promise<Schema<"Me"> | null> => {
      const call = await api.GET("/api/me/");
      return call.response.status === 401 ? null : body(Promise.resolve(call));
    },
    refetchInterval: ({ state }) =>
      state.data ? Math.min(30, state.data.idle_s / 4) * 1000 : false,
    refetchIntervalInBackground: true,
  });
  const wasIn = useRef(false);
  useEffect(() => {
    // A fresh page, so that no patient's data stays in memory.
    if (me.data === null && wasIn.current) location.reload();
    wasIn.current ||= Boolean(me.data);
  }, [me.data]);
  return me;
}
