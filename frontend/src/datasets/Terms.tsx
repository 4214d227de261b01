import { TextInput } from "@mantine/core";

import type { Schema } from "../api/client";

export function Terms({ dataset }: { dataset?: Schema<"DatasetDetail"> }) {
  return (
    <>
      <TextInput
        name="credit"
        label="Credit"
        description="Goes on the card of every model that learns from it"
        defaultValue={dataset?.credit}
      />
      <TextInput name="licence" label="Licence" defaultValue={dataset?.licence} />
    </>
  );
}
