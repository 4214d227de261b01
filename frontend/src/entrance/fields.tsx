import { Button, Divider, PasswordInput, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, ApiError, body } from "../api/client";
import { useAction } from "../api/queries";

export const linkKey = () => location.hash.slice(1);
export const goHome = () => location.replace("/");

export const userName = (
  <TextInput
    name="username"
    label="User name"
    autoComplete="username"
    autoCapitalize="none"
    required
    autoFocus
  />
);

export const currentPassword = (label: string) => (
  <PasswordInput name="password" label={label} autoComplete="current-password" required />
);

export const newPassword = (name = "password", label = "Password") => (
  <PasswordInput
    name={name}
    label={label}
    description="At least 8 characters"
    autoComplete="new-password"
    required
  />
);

export const code = (description = "From your authenticator app, or a recovery code") => (
  <TextInput
    name="code"
    label="Code"
    description={description}
    autoComplete="one-time-code"
    required
    autoFocus
  />
);

/** A field for the second factor, which appears once the server asks for it. */
export function useCodeWhenAsked() {
  const [asked, setAsked] = useState(false);
  async function attempt(call: Parameters<typeof body>[0], then: () => void) {
    try {
      await body(call);
      then();
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 428)) throw error;
      setAsked(true);
    }
  }
  return { codeField: asked && code(), attempt };
}

export function useWaysIn() {
  return useQuery({ queryKey: ["ways in"], queryFn: () => body(api.GET("/api/entrance/")) }).data;
}

export function ProviderButton({ invitation = "" }: { invitation?: string }) {
  const provider = useWaysIn()?.provider;
  const depart = useAction(
    () => body(api.POST("/api/entrance/provider/", { body: { invitation } })),
    ({ url }) => location.assign(url),
  );
  return (
    provider && (
      <>
        <Button
          fullWidth
          variant="default"
          loading={depart.isPending}
          onClick={() => depart.mutate()}
        >
          Continue with {provider}
        </Button>
        <Divider label="or" my="md" />
      </>
    )
  );
}
