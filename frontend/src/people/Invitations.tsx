import { Checkbox, Group, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { Secret } from "../account/Secret";
import { api, body, byId, type Schema } from "../api/client";
import { Careful } from "../shell/Dialog";
import { Form } from "../shell/Form";
import { capitalised, moment } from "../shell/format";
import { Grid } from "../shell/Grid";
import { Section } from "../shell/Page";

export const ROLES: Schema<"RolesEnum">[] = ["clinician", "annotator", "admin"];

export function Invite({ team }: { team: number }) {
  const [sent, setSent] = useState<Schema<"Invited">>();
  async function invite(values: Record<string, string>) {
    const given = { team, email: values.email, roles: ROLES.filter((role) => role in values) };
    setSent(await body(api.POST("/api/invitations/", { body: given })));
  }
  return sent ? (
    <Secret text={sent.url}>
      {sent.emailed ? "This link has been emailed." : "No email was sent, so pass this link on."} It
      works once, within seven days.
    </Secret>
  ) : (
    <Form verb="Make the invitation" submit={invite}>
      <TextInput name="email" type="email" label="Email" description="Optional" data-autofocus />
      <Group>
        {ROLES.map((role) => (
          <Checkbox key={role} name={role} label={capitalised(role)} />
        ))}
      </Group>
    </Form>
  );
}

export function OpenInvitations({ team }: { team: number }) {
  const all = useQuery({
    queryKey: ["invitations"],
    queryFn: () => body(api.GET("/api/invitations/")),
  });
  const own = all.data?.filter((each) => each.team === team) ?? [];
  return (
    own.length > 0 && (
      <Section title="Open invitations">
        <Grid
          rows={[
            ["To", "Roles", "From", "Made", ""],
            ...own.map(({ id, email, roles, by, created_at }) => [
              email || "Whoever has the link",
              roles.join(", "),
              by,
              moment(created_at),
              <Careful
                key={id}
                label="Withdraw"
                size="compact-xs"
                question="Withdraw this invitation?"
                run={() => body(api.DELETE("/api/invitations/{id}/", byId(id)))}
              >
                Its link will no longer work.
              </Careful>,
            ]),
          ]}
        />
      </Section>
    )
  );
}
