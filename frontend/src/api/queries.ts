import { notifications } from "@mantine/notifications";
import { MutationCache, QueryCache, QueryClient, useMutation } from "@tanstack/react-query";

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

export function refresh(): Promise<void> {
  return queries.invalidateQueries({ predicate: (query) => query.queryKey[0] !== ME[0] });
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
