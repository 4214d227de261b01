import { Badge, Button, Checkbox, Group, NativeSelect, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { Secret } from "../account/Secret";
import { api, body, type Schema } from "../api/client";
import { useAction } from "../api/queries";
import { Careful, Dialog } from "../shell/Dialog";
import { Message, Pending } from "../shell/Failure";
import { Form } from "../shell/Form";
import { capitalised, moment } from "../shell/format";
import { Grid } from "../shell/Grid";
import { useMe } from "../shell/me";
import { Page } from "../shell/Page";
import { Invite, OpenInvitations, ROLES } from "./Invitations";

export function Component() {
  const teams = useQuery({ queryKey: ["teams"], queryFn: () => body(api.GET("/api/teams/")) });
  const [chosen, choose] = useState(useMe().teams.find(({ roles }) => roles.includes("admin"))?.id);
  if (!teams.data) return <Pending error={teams.error} />;
  const team = teams.data.find(({ id }) => id === chosen) ?? teams.data[0];
  if (!team)
    return <Message title="Only admins manage people">Ask your team&apos;s admin.</Message>;
  return (
    <Page
      title={`People in ${team.name}`}
      facts="Clinicians see the patients. Annotators cleanse datasets. Admins train models and manage people."
      actions={
        <>
          {teams.data.length > 1 && (
            <NativeSelect
              aria-label="Team"
              value={team.id}
              data={teams.data.map(({ id, name }) => ({ value: `${id}`, label: name }))}
              onChange={(event) => choose(Number(event.target.value))}
            />
          )}
          <Dialog label="Invite someone">{() => <Invite team={team.id} />}</Dialog>
        </>
      }
    >
      <Members team={team.id} />
      <OpenInvitations team={team.id} />
    </Page>
  );
}

const about = (id: number, member: number) => ({ params: { path: { id, member: `${member}` } } });

function Members({ team }: { team: number }) {
  const me = useMe();
  const members = useQuery({
    queryKey: ["members", team],
    queryFn: () => body(api.GET("/api/teams/{id}/members/", { params: { path: { id: team } } })),
  });
  const setRoles = (member: number, roles: Schema<"RolesEnum">[]) =>
    body(api.PUT("/api/teams/{id}/members/{member}/", { ...about(team, member), body: { roles } }));
  const change = useAction((given: Parameters<typeof setRoles>) => setRoles(...given));
  const unlock = useAction((member: number) =>
    body(api.POST("/api/teams/{id}/members/{member}/unlock/", about(team, member))),
  );
  if (!members.data) return <Pending error={members.error} />;
  return (
    <Grid
      rows={[
        ["Person", ...ROLES.map(capitalised), "Two-factor", "Last signed in", ""],
        ...members.data.map(({ id, roles, ...person }) => [
          <div key="name">
            {person.display_name} {!person.is_active && <Badge color="gray">Deactivated</Badge>}
            <Text size="xs" c="dimmed">
              {[person.username, person.email].filter(Boolean).join(" · ")}
            </Text>
          </div>,
          ...ROLES.map((role) => (
            <Checkbox
              key={role}
              aria-label={`${person.username} is ${role}`}
              checked={roles.includes(role)}
              disabled={change.isPending || roles.join() === role}
              onChange={() =>
                change.mutate([
                  id,
                  ROLES.filter((each) => roles.includes(each) !== (each === role)),
                ])
              }
            />
          )),
          person.two_factor ? "On" : "Off",
          person.last_login ? moment(person.last_login) : "Never",
          <Group key="actions" gap="xs" justify="end" wrap="nowrap">
            {person.locked && (
              <Button size="compact-xs" color="yellow" onClick={() => unlock.mutate(id)}>
                Unlock
              </Button>
            )}
            {me.is_superuser && (
              <Dialog
                label="Recover"
                title="Recover an account"
                variant="default"
                size="compact-xs"
              >
                {() => <Recovery team={team} member={id} name={person.display_name} />}
              </Dialog>
            )}
            <Careful
              label="Remove"
              size="compact-xs"
              question={`Remove ${person.display_name}?`}
              run={() => setRoles(id, [])}
            >
              They lose the team at once, with their live sessions and the headsets that they
              paired. Their work stays.
            </Careful>
          </Group>,
        ]),
      ]}
    />
  );
}

function Recovery({ team, member, name }: { team: number; member: number; name: string }) {
  const [link, setLink] = useState<Schema<"Link">>();
  const recover = () =>
    body(api.POST("/api/teams/{id}/members/{member}/recover/", about(team, member)));
  return link ? (
    <Secret text={link.url}>Give this to {name} alone. It works once, within three days.</Secret>
  ) : (
    <Form verb="Make the link" submit={() => recover().then(setLink)}>
      <Text size="sm">
        This switches off two-factor sign-in for {name}, and makes a link for choosing a password.
      </Text>
    </Form>
  );
}
