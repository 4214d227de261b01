import { Modal, NativeSelect, Radio, Stack, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, body, byId, type Schema } from "../api/client";
import { Form } from "../shell/Form";
import { patientFacts } from "../shell/format";

interface Props {
  patient: Schema<"Patient">;
  onClose: () => void;
}

type Edits = Record<"family" | "given" | "identifier" | "birth_date", string> &
  Pick<Schema<"Patient">, "sex">;

export function EditPatient({ patient, onClose }: Props) {
  const [latin = "", ...otherScripts] = (patient.name ?? "").split("=");
  const [family, given, ...rest] = latin.split("^");
  const save = ({ family, given, birth_date, ...edits }: Edits) => {
    const name = [[family, given, ...rest].join("^").replace(/\^+$/, ""), ...otherScripts].join(
      "=",
    );
    const changes = { ...edits, name, birth_date: birth_date || null };
    return body(api.PATCH("/api/patients/{id}/", { ...byId(patient.id), body: changes }));
  };
  return (
    <Modal opened onClose={onClose} title="Edit patient">
      <Form verb="Save" submit={save} onDone={onClose}>
        <TextInput name="family" label="Family name" defaultValue={family} data-autofocus />
        <TextInput name="given" label="Given name" defaultValue={given} />
        <TextInput name="identifier" label="Patient ID" defaultValue={patient.identifier} />
        <TextInput
          name="birth_date"
          label="Date of birth"
          type="date"
          defaultValue={patient.birth_date ?? ""}
        />
        <NativeSelect
          name="sex"
          label="Sex"
          data={["", "F", "M", "O"]}
          defaultValue={patient.sex}
        />
      </Form>
    </Modal>
  );
}

export function MergePatient({ patient, onClose }: Props) {
  const [typed, setTyped] = useState(patient.identifier ?? "");
  const [text] = useDebouncedValue(typed, 150);
  const studies = useQuery({
    queryKey: ["merge", text],
    queryFn: () => body(api.POST("/api/studies/search/", { body: { text } })),
  });
  const found = new Map(studies.data?.results.map((study) => [study.patient.id, study.patient]));
  const others = [...found.values()].filter(
    (each) => each.id !== patient.id && each.team === patient.team,
  );
  const merge = async ({ into }: { into?: string }) => {
    if (!into) throw new Error("Choose the patient who remains.");
    return body(api.POST("/api/patients/{id}/merge/", { ...byId(patient.id), body: { into } }));
  };
  return (
    <Modal opened onClose={onClose} title="Merge into another patient">
      <Form verb="Merge" submit={merge} onDone={onClose}>
        <Text size="sm">
          All studies of {patient.display_name} move to the patient whom you choose. This cannot be
          undone.
        </Text>
        <TextInput
          label="Search"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          data-autofocus
        />
        <Stack gap="xs">
          {others.slice(0, 8).map((each) => (
            <Radio
              key={each.id}
              name="into"
              value={each.id}
              label={each.display_name}
              description={patientFacts(each)}
            />
          ))}
          {studies.data && !others.length && (
            <Text size="sm" c="dimmed">
              Nobody else matches. Try another name or ID.
            </Text>
          )}
        </Stack>
      </Form>
    </Modal>
  );
}
