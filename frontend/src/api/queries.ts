import { notifications } from "@mantine/notifications";
import {
  MutationCache,
  QueryCache,
  QueryClient,
  useMutation,
  type Query,
} from "@tanstack/react-query";

import { ApiError } from "./client";

export const ME = ["me"];

export const queries: QueryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: (tries, error) => tries < 2 && !(error instanceof ApiError && error.status) },
  },
  queryCache: new QueryCache({
    onError(error) {
      if (error instanceof ApiError && error.status === 401) queries.setQueryData(ME, null);
    },
  }),
  mutationCache: new MutationCache({ onSuccess: () => refresh() }),
});

export async function refresh(): Promise<void> {
  const lists = (query: Query) => query.queryKey[0] !== ME[0];
  // A page that is come back to must not show what is known to be outdated.
  queries.removeQueries({ fetchStatus: "idle", predicate: (query) => !query.getObserversCount() });
  // A first load is joined and not begun again, though its answer may be from before the change.
  const joined = queries.getQueryCache().findAll({
    fetchStatus: "fetching",
    predicate: ({ state }) => state.data === undefined,
  });
  await queries.invalidateQueries({ predicate: lists });
  await queries.invalidateQueries({ predicate: (query) => lists(query) && joined.includes(query) });
}

export function complain(error: Error): void {
  notifications.show({ color: "red", message: error.message, autoClose: 10_000 });
}

/** Something that a button does: every list is refreshed after it, and a failure is shown. */
export function useAction<Result, Input = void>(
  run: (input: Input) => Promise<Result>,
  onSuccess?: (result: Result) => unknown,
) {
  return useMutation({ mutationFn: run, onSuccess, onError: complain });
}
