import { Divider, Stack, TextInput } from "@mantine/core";

import { api, body } from "../api/client";
import { Form } from "../shell/Form";
import { useMe } from "../shell/me";
import { FileChooser } from "../upload/FileChooser";
import { startTransfer } from "../upload/transfers";
import type { Task } from "./queries";

export function AddModel({ task, team, onDone }: { task: Task; team: number; onDone: () => void }) {
  const add = (from: { uploads: string[] } | { name: string }) =>
    api.POST("/api/models/", {
      params: { query: { team: `${team}` } },
      body: { task: task.name, ...from },
    });

  function upload(files: File[]) {
    startTransfer(files, team, "models", (uploads) => add({ uploads }));
    onDone();
  }

  return (
    <Stack>
      <FileChooser label="Model file" onFiles={upload}>
        Upload a .safetensors file
      </FileChooser>
      <Divider label="or" />
      <Form
        verb="Load by name"
        submit={(from: { name: string }) => body(add(from))}
        onDone={onDone}
      >
        <TextInput
          name="name"
          label="Name"
          description={`Of a file in the server's model folder${useMe().is_superuser ? ", a path, or hf://OWNER/REPOSITORY on the model hub" : ""}`}
          required
        />
      </Form>
    </Stack>
  );
}
