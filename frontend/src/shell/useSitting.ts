import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";

import { api, body, type Schema } from "../api/client";
import { ME, queries } from "../api/queries";

let wasIn = false;
let signingOut = false;

/**
 * Who is signed in, null for nobody, or undefined while that is not settled. Asking again and
 * again is what keeps an attended page signed in.
 */
export function useSitting() {
  const { data, error } = useQuery({
    queryKey: ME,
    queryFn: async (): Promise<Schema<"Me"> | null> => {
      const call = await api.GET("/api/me/");
      if (call.response.status === 401) return null;
      const me = await body(Promise.resolve(call));
      wasIn = true;
      return me;
    },
    refetchInterval: ({ state }) =>
      state.data ? Math.min(30, state.data.idle_s / 4) * 1000 : false,
    refetchIntervalInBackground: true,
  });
  const ended = data === null && wasIn;
  // However a sitting ends, the page is loaded afresh, so that no patient's data stays in memory.
  // Whoever was only away comes back to their place. After signing out, the next person does not.
  useEffect(() => {
    if (!ended) return;
    if (signingOut) history.replaceState(null, "", "/");
    location.reload();
  }, [ended]);
  return { me: ended ? undefined : data, error };
}

export async function signOut(): Promise<void> {
  // The socket may tell of the end before the call returns.
  signingOut = true;
  try {
    await body(api.POST("/api/sign-out/"));
  } catch (error) {
    signingOut = false;
    throw error;
  }
  await queries.cancelQueries({ queryKey: ME });
  queries.setQueryData(ME, null);
}
