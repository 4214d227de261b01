import { Checkbox, List, Modal, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "react-router";

import { api, body, byId, type Schema } from "../api/client";
import { Pending } from "../shell/Failure";
import { Form } from "../shell/Form";
import { count } from "../shell/format";

interface Props {
  patient: Schema<"Patient">;
  /** Only this one of their studies. */
  study?: string;
  onClose: () => void;
}

export function DeleteDialog({ patient, study, onClose }: Props) {
  const navigate = useNavigate();
  const derived = useQuery({
    queryKey: ["derived", patient.id],
    queryFn: () => body(api.GET("/api/patients/{id}/derived/", byId(patient.id))),
    gcTime: 0,
  });
  const { datasets = [], models = [] } = derived.data ?? {};
  async function remove(values: object) {
    if ("withdraw" in values)
      await body(api.POST("/api/patients/{id}/withdraw/", byId(patient.id)));
    await (study
      ? body(api.DELETE("/api/studies/{id}/", byId(study)))
      : body(api.DELETE("/api/patients/{id}/", byId(patient.id))));
    await navigate("/");
  }
  return (
    <Modal opened onClose={onClose} title={`Delete this ${study ? "study" : "patient"}?`}>
      {/* Nobody is to withdraw what they have not been shown. */}
      {!derived.data ? (
        <Pending error={derived.error} />
      ) : (
        <Form verb="Delete" danger submit={remove}>
          <Text size="sm">
            {study ? "This study" : "Every study"} of {patient.display_name} will be deleted for
            good, with its files and results. Copies already sent elsewhere remain there.
          </Text>
          {datasets.length > 0 && (
            <>
              <Names
                title="These datasets hold the patient, de-identified:"
                names={datasets.map(({ name, items }) => `${name} (${count(items, "item")})`)}
              />
              <Checkbox
                name="withdraw"
                label="Withdraw those items from every version"
                defaultChecked={!study}
              />
            </>
          )}
          {models.length > 0 && (
            <Names
              title="These models learnt from the patient, and stay until an admin replaces them:"
              names={models.map(({ name, in_use }) => (in_use ? `${name} (in use)` : name))}
            />
          )}
        </Form>
      )}
    </Modal>
  );
}

function Names({ title, names }: { title: string; names: string[] }) {
  return (
    <div>
      <Text size="sm">{title}</Text>
      <List size="sm" mt={4}>
        {names.map((name, at) => (
          <List.Item key={at}>{name}</List.Item>
        ))}
      </List>
    </div>
  );
}
