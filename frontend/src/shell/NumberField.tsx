import { TextInput, type TextInputProps } from "@mantine/core";

/** A number that a `Form` needs, which the browser checks before it is sent. */
export function NumberField(props: TextInputProps) {
  return <TextInput type="number" min={0} required {...props} />;
}
