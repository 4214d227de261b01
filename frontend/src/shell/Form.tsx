import { Alert, Button, Stack } from "@mantine/core";
import { useIsFetching, useMutation } from "@tanstack/react-query";
import { useEffect, useRef, type ReactNode } from "react";

interface Props<Values> {
  verb: string;
  danger?: boolean;
  submit: (values: Values) => Promise<unknown>;
  onDone?: () => void;
  children: ReactNode;
}

/** Submits its inputs' text by their names, and shows what the server has against it. */
export function Form<Values>({ verb, danger, submit, onDone, children }: Props<Values>) {
  const sending = useMutation({ mutationFn: submit, onSuccess: () => onDone?.() });
  // Its choices may be on their way, or out of date. A press takes effect once they are in.
  const incomplete =
    useIsFetching({ predicate: ({ state }) => state.data === undefined || state.isInvalidated }) >
    0;
  const form = useRef<HTMLFormElement>(null);
  const pressed = useRef(false);
  useEffect(() => {
    if (incomplete || !pressed.current) return;
    pressed.current = false;
    form.current?.requestSubmit();
  }, [incomplete]);
  return (
    <form
      ref={form}
      onSubmit={(event) => {
        event.preventDefault();
        sending.mutate(Object.fromEntries(new FormData(event.currentTarget)) as Values);
      }}
    >
      <Stack>
        {children}
        {sending.error && <Alert color="red">{sending.error.message}</Alert>}
        <Button
          type="submit"
          color={danger ? "red.8" : undefined}
          loading={sending.isPending}
          onClick={(event) => {
            pressed.current = incomplete;
            if (incomplete) event.preventDefault();
          }}
        >
          {verb}
        </Button>
      </Stack>
    </form>
  );
}
