import { Group, Text, TextInput } from "@mantine/core";
import { useState, type ReactNode } from "react";

import { api, body, type Schema } from "../api/client";
import { ME, queries } from "../api/queries";
import { code, currentPassword, newPassword, useWaysIn } from "../entrance/fields";
import { Dialog } from "../shell/Dialog";
import { Form } from "../shell/Form";
import { useMe } from "../shell/me";
import { Page, Section } from "../shell/Page";
import { Enrolment } from "./Enrolment";
import { Tokens } from "./Tokens";

type Proof = Schema<"ProofRequest">;
const refreshMe = () => void queries.invalidateQueries({ queryKey: ME });
const change = (values: Proof) => body(api.POST("/api/me/", { body: values }));

export function Component() {
  const me = useMe();
  const provider = useWaysIn()?.provider;
  const proven = (label: string, submit: (values: Proof) => Promise<unknown>, more?: ReactNode) => (
    <Dialog label={label} variant="default" size="xs">
      {(close) => (
        <Proven submit={submit} onDone={() => [close(), refreshMe()]}>
          {more}
        </Proven>
      )}
    </Dialog>
  );
  return (
    <Page
      title={me.display_name}
      facts={me.teams.map(({ name, roles }) => `${name}: ${roles.join(", ")}`).join(" · ")}
    >
      <Section title="Signing in">
        <Line text={`You are signed out after ${Math.round(me.idle_s / 60)} minutes away.`} />
        {me.has_password && (
          <>
            <Line text={`Your user name is ${me.username}.`}>
              {proven("Change password", change, newPassword("new_password", "New password"))}
            </Line>
            <Line
              text={
                me.email
                  ? `Password links go to ${me.email}.`
                  : "You have no email address for password links."
              }
            >
              {proven(
                "Change email",
                change,
                <TextInput name="email" type="email" label="Email" defaultValue={me.email} />,
              )}
            </Line>
            <Line text={`Two-factor sign-in is ${me.two_factor ? "on" : "off"}.`}>
              <Dialog
                label={me.two_factor ? "Switch off" : "Set up two-factor sign-in"}
                title="Two-factor sign-in"
                variant={me.two_factor ? "default" : "light"}
                size="xs"
              >
                {(close) => <TwoFactor onDone={() => [close(), refreshMe()]} />}
              </Dialog>
            </Line>
          </>
        )}
        {provider && (
          <Line text={`You ${me.linked ? "can" : "cannot yet"} sign in with ${provider}.`}>
            {!me.linked &&
              proven("Link it", async (values) =>
                location.assign(
                  (await body(api.POST("/api/provider-link/", { body: values }))).url,
                ),
              )}
          </Line>
        )}
      </Section>
      <Tokens />
    </Page>
  );
}

interface ProvenProps {
  submit: (values: Proof) => Promise<unknown>;
  onDone: () => void;
  children?: ReactNode;
}

function Proven({ submit, onDone, children }: ProvenProps) {
  return (
    <Form verb="Confirm" submit={submit} onDone={onDone}>
      {currentPassword("Your password")}
      {useMe().two_factor && code()}
      {children}
    </Form>
  );
}

function TwoFactor({ onDone }: { onDone: () => void }) {
  // As it was on opening, so that the recovery codes stay up once it is on.
  const [on] = useState(useMe().two_factor);
  const remove = (values: Proof) => body(api.POST("/api/two-factor/remove/", { body: values }));
  return on ? <Proven submit={remove} onDone={onDone} /> : <Enrolment onDone={onDone} />;
}

function Line({ text, children }: { text: string; children?: ReactNode }) {
  return (
    <Group justify="space-between" maw={640} mih={30} gap="xs">
      <Text size="sm">{text}</Text>
      {children}
    </Group>
  );
}
