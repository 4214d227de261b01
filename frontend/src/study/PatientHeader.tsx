import { ActionIcon, Anchor, Badge, Group, Menu, Text, Title } from "@mantine/core";
import { IconDots } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";

import { api, body, byId, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { day, patientFacts } from "../shell/format";
import { DeleteDialog } from "./DeleteDialog";
import { EditPatient, MergePatient } from "./patientDialogs";

export function PatientHeader({ study }: { study: Schema<"Study"> }) {
  const { patient } = study;
  const [dialog, setDialog] = useState<"edit" | "merge" | "study" | "patient">();
  const close = () => setDialog(undefined);
  const deidentify = useAction(() =>
    body(api.POST("/api/studies/{id}/deidentify/", byId(study.id))),
  );
  return (
    <div>
      <Group wrap="nowrap" gap="xs">
        <Title order={1} size="h4" c="white" flex={1} style={{ overflowWrap: "anywhere" }}>
          <Anchor component={Link} to={`/patients/${patient.id}`} inherit c="inherit">
            {patient.display_name}
          </Anchor>
        </Title>
        {study.synthetic && (
          <Badge variant="light" color="grape" size="sm">
            Synthetic
          </Badge>
        )}
        <Menu position="bottom-end">
          <Menu.Target>
            <ActionIcon variant="subtle" color="gray" aria-label="Patient and study actions">
              <IconDots size={18} />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Item component={Link} to={`/patients/${patient.id}`}>
              All studies and volumes
            </Menu.Item>
            <Menu.Item onClick={() => setDialog("edit")}>Edit patient</Menu.Item>
            <Menu.Item onClick={() => setDialog("merge")}>Merge into another patient</Menu.Item>
            <Menu.Item onClick={() => deidentify.mutate()}>Export de-identified</Menu.Item>
            <Menu.Item component={Link} to={`/audit?patient=${patient.id}`}>
              Audit log
            </Menu.Item>
            <Menu.Divider />
            <Menu.Item color="red" onClick={() => setDialog("study")}>
              Delete study
            </Menu.Item>
            <Menu.Item color="red" onClick={() => setDialog("patient")}>
              Delete patient
            </Menu.Item>
          </Menu.Dropdown>
        </Menu>
      </Group>
      <Text size="sm" c="dimmed">
        {patientFacts(patient)}
      </Text>
      <Text size="sm" c="dimmed">
        {[study.date && day(study.date), study.description, study.accession]
          .filter(Boolean)
          .join(" · ")}
      </Text>
      {!patient.name && (
        <Anchor component="button" size="sm" onClick={() => setDialog("edit")}>
          Name this patient
        </Anchor>
      )}
      {dialog === "edit" && <EditPatient patient={patient} onClose={close} />}
      {dialog === "merge" && <MergePatient patient={patient} onClose={close} />}
      {(dialog === "study" || dialog === "patient") && (
        <DeleteDialog
          patient={patient}
          study={dialog === "study" ? study.id : undefined}
          onClose={close}
        />
      )}
    </div>
  );
}
