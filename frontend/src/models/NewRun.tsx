import { Badge, NativeSelect, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";

import { api, body } from "../api/client";
import { Form } from "../shell/Form";
import { spoken } from "../shell/format";
import { Inputs, type Chosen } from "./Inputs";
import { titleOf, type Model, type Task } from "./queries";

interface Setting {
  description: string;
  type?: string;
  enum?: string[];
}

const BUDGET = ["steps", "minutes", "epochs"];
const FROM_THE_DATA = ["credit", "licence"];

/** Made from the task's own schema, so that a new task needs no new screen. */
export function NewRun({ task, team, models }: { task: Task; team: number; models: Model[] }) {
  const navigate = useNavigate();
  const [preset, setPreset] = useState(task.presets[0]);
  const [inputs, setInputs] = useState<Chosen>({});
  const [changes, setChanges] = useState<Record<string, string | null>>({});
  const settings = Object.entries(task.settings.properties as Record<string, Setting>);

  async function train({ name = "", start }: Record<string, string>) {
    const given = {
      name,
      task: task.name,
      inputs,
      preset: preset?.name ?? "",
      settings: changes,
      start: start || null,
    };
    const run = await body(
      api.POST("/api/runs/", { params: { query: { team: `${team}` } }, body: given }),
    );
    await navigate(`/runs/${run.id}`);
  }

  function field([key, { description, type, enum: options }]: [string, Setting]) {
    // A budget that is typed replaces the preset's.
    const replaced = BUDGET.includes(key) && BUDGET.some((each) => changes[each]);
    const value = key in changes ? changes[key] : replaced ? "" : preset?.values[key];
    const origin = key in changes ? "yours" : preset?.from_paper.includes(key) ? "paper's" : "ours";
    const props = {
      label: (
        <>
          {spoken(key)}{" "}
          {`${value ?? ""}` && (
            <Badge
              component="span"
              size="xs"
              variant="light"
              color={origin === "ours" ? "gray" : undefined}
            >
              {origin}
            </Badge>
          )}
        </>
      ),
      description,
      inputWrapperOrder: ["label", "input", "description"] as ("label" | "input" | "description")[],
      value: `${value ?? ""}`,
      onChange: ({ target }: { target: { value: string } }) =>
        setChanges({ ...changes, [key]: target.value || null }),
    };
    const choices = type === "boolean" ? ["true", "false"] : options;
    return choices ? (
      <NativeSelect key={key} data={choices} {...props} />
    ) : (
      <TextInput key={key} {...props} />
    );
  }

  const columns = { base: 1, xs: 3 };
  return (
    <Form verb="Start training" submit={train}>
      <SimpleGrid cols={columns}>
        <TextInput name="name" label="Name of the new model" required data-autofocus />
        <NativeSelect
          label="Preset"
          data={task.presets.map(({ name, title }) => ({ value: name, label: title }))}
          onChange={({ target }) => (setPreset(task.presets[target.selectedIndex]), setChanges({}))}
        />
        <NativeSelect
          name="start"
          label="Start from"
          data={[
            { value: "", label: "Scratch" },
            ...models.map((model) => ({ value: model.id, label: titleOf(model) })),
          ]}
        />
      </SimpleGrid>
      <Inputs wanted={task.inputs} team={team} value={inputs} onChange={setInputs} />
      <SimpleGrid cols={columns}>
        {settings.filter(([key]) => BUDGET.includes(key)).map(field)}
      </SimpleGrid>
      <details>
        <summary>All settings</summary>
        <SimpleGrid cols={columns} mt="sm">
          {settings.filter(([key]) => ![...BUDGET, ...FROM_THE_DATA].includes(key)).map(field)}
        </SimpleGrid>
        <Text size="xs" c="dimmed" mt="sm">
          In a terminal, its data folder holds: {task.layout}
        </Text>
      </details>
      {task.download && (
        <Text size="xs" c="dimmed">
          The first run fetches ImageNet weights from the model hub: {task.download}.
        </Text>
      )}
    </Form>
  );
}
