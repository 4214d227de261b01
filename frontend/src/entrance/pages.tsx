import { PasswordInput, TextInput } from "@mantine/core";

import { api, body, type Schema } from "../api/client";
import { Form } from "../shell/Form";
import { Entrance } from "./Entrance";

const linkKey = () => location.hash.slice(1);
const goHome = () => location.replace("/");

const userName = (
  <TextInput
    name="username"
    label="User name"
    autoComplete="username"
    autoCapitalize="none"
    required
    autoFocus
  />
);
const newPassword = (
  <PasswordInput
    name="password"
    label="Password"
    description="At least 8 characters"
    autoComplete="new-password"
    required
  />
);

export function SignInPage() {
  return (
    <Entrance title="Sign in">
      <Form
        verb="Sign in"
        submit={(values: Schema<"CredentialsRequest">) =>
          body(api.POST("/api/sign-in/", { body: values }))
        }
        onDone={() => location.reload()}
      >
        {userName}
        <PasswordInput name="password" label="Password" autoComplete="current-password" required />
      </Form>
    </Entrance>
  );
}

export function SetupPage() {
  return (
    <Entrance title="Create the first user">
      <Form
        verb="Create user"
        submit={(values: Schema<"SetupRequest">) =>
          body(api.POST("/api/setup/", { body: { ...values, key: linkKey() } }))
        }
        onDone={goHome}
      >
        {userName}
        {newPassword}
        <TextInput
          name="team"
          label="Team"
          description="Its clinicians share their patients"
          defaultValue="Surgery"
          required
        />
      </Form>
    </Entrance>
  );
}

export function PasswordPage() {
  return (
    <Entrance title="Choose a password">
      <Form
        verb="Save and sign in"
        submit={(values: Schema<"PasswordRequest">) =>
          body(api.POST("/api/password/", { body: { ...values, key: linkKey() } }))
        }
        onDone={goHome}
      >
        {newPassword}
      </Form>
    </Entrance>
  );
}
