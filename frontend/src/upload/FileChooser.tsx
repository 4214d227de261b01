import { Button, FileButton, type ButtonProps } from "@mantine/core";
import { useRef } from "react";

interface Props extends ButtonProps {
  /** What the files are, as the name of the hidden input. */
  label: string;
  multiple?: boolean;
  onFiles: (files: [File, ...File[]]) => void;
}

/** A button that asks for files. The same ones can be chosen again. */
export function FileChooser({ label, multiple, onFiles, ...button }: Props) {
  const reset = useRef<() => void>(null);
  function take(chosen: File | File[] | null) {
    const [first, ...others] = [chosen ?? []].flat();
    if (first) onFiles([first, ...others]);
    reset.current?.();
  }
  return (
    <FileButton
      multiple={multiple}
      resetRef={reset}
      inputProps={{ "aria-label": label }}
      onChange={take}
    >
      {(props) => <Button {...button} {...props} />}
    </FileButton>
  );
}
