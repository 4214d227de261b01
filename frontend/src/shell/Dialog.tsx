import { Button, Modal, type ButtonProps } from "@mantine/core";
import { useState, type ReactNode } from "react";

import { useAction } from "../api/queries";
import { Confirm } from "./Confirm";

interface Props extends Omit<ButtonProps, "children"> {
  label: string;
  title?: string;
  wide?: boolean;
  children: (close: () => void) => ReactNode;
}

/** A button that opens a dialog. */
export function Dialog({ label, title = label, wide, children, ...button }: Props) {
  const [opened, setOpened] = useState(false);
  const close = () => setOpened(false);
  return (
    <>
      <Button {...button} onClick={() => setOpened(true)}>
        {label}
      </Button>
      {opened && (
        <Modal opened onClose={close} title={title} size={wide ? 820 : "md"}>
          {children(close)}
        </Modal>
      )}
    </>
  );
}

interface CarefulProps extends Omit<ButtonProps, "children"> {
  label: string;
  question: string;
  run: () => Promise<unknown>;
  onDone?: () => void;
  children: ReactNode;
}

/** A button that asks first. */
export function Careful({ label, question, run, onDone, children, ...button }: CarefulProps) {
  const [asking, setAsking] = useState(false);
  const action = useAction(async () => {
    await run();
    setAsking(false);
    onDone?.();
  });
  return (
    <>
      <Button variant="default" {...button} onClick={() => setAsking(true)}>
        {label}
      </Button>
      {asking && (
        <Confirm
          title={question}
          verb={label}
          danger
          action={action}
          onClose={() => setAsking(false)}
        >
          {children}
        </Confirm>
      )}
    </>
  );
}
