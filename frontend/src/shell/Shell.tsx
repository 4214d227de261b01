import { AppShell, Button, Group, Menu, UnstyledButton } from "@mantine/core";
import { IconChevronDown } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link, Outlet, useLocation } from "react-router";

import { api, body, type Schema } from "../api/client";
import { ME, useAction } from "../api/queries";
import { SignInPage } from "../entrance/pages";
import { useLiveUpdates } from "../jobs/live";
import { Pending } from "./Failure";
import { Logo } from "./Logo";
import { MeContext, teamsAs } from "./me";

export function Shell() {
  const me = useQuery({
    queryKey: ME,
    queryFn: () => body(api.GET("/api/me/")) as Promise<Schema<"Me"> | null>,
  });
  if (me.data === undefined) return <Pending error={me.error} />;
  return me.data ? <SignedIn me={me.data} /> : <SignInPage />;
}

function SignedIn({ me }: { me: Schema<"Me"> }) {
  useLiveUpdates();
  const { pathname } = useLocation();
  // A fresh page, so that no patient's data stays in memory.
  const signOut = useAction(() =>
    body(api.POST("/api/sign-out/")).then(() => location.assign("/")),
  );
  const [clinician, admin] = [teamsAs(me, "clinician").length, teamsAs(me, "admin").length];
  const pages = [
    { to: "/", label: "Worklist", shown: clinician || !me.teams.length },
    { to: "/headsets", label: "Headsets", shown: clinician },
    { to: "/studio", label: "Studio", shown: me.teams.length },
    { to: "/datasets", label: "Datasets", shown: me.teams.length },
    { to: "/campaigns", label: "Campaigns", shown: me.teams.length },
    { to: "/models", label: "Models", shown: admin },
    { to: "/exchange", label: "Exchange", shown: admin || me.is_superuser },
  ].filter(({ shown }) => shown);
  return (
    <AppShell header={{ height: 52 }}>
      <AppShell.Header px="md" bg="dark.8">
        <Group h="100%" gap="xs" wrap="nowrap">
          <UnstyledButton component={Link} to="/" mr="sm" visibleFrom="xs">
            <Logo />
          </UnstyledButton>
          <Group component="nav" gap={4} flex={1} wrap="nowrap" style={{ overflowX: "auto" }}>
            {pages.map(({ to, label }) => (
              <Button
                key={to}
                component={Link}
                to={to}
                flex="none"
                size="compact-sm"
                color="gray"
                variant={`/${pathname.split("/")[1]}` === to ? "default" : "subtle"}
              >
                {label}
              </Button>
            ))}
          </Group>
          <Menu position="bottom-end">
            <Menu.Target>
              <Button
                variant="subtle"
                color="gray"
                size="compact-sm"
                rightSection={<IconChevronDown size={14} />}
              >
                {me.display_name}
              </Button>
            </Menu.Target>
            <Menu.Dropdown>
              {me.is_superuser && (
                <Menu.Item component="a" href="/admin/">
                  Users and teams
                </Menu.Item>
              )}
              <Menu.Item component="a" href="/api/docs/">
                API reference
              </Menu.Item>
              <Menu.Item onClick={() => signOut.mutate()}>Sign out</Menu.Item>
            </Menu.Dropdown>
          </Menu>
        </Group>
      </AppShell.Header>
      <AppShell.Main>
        <MeContext value={me}>
          <Outlet />
        </MeContext>
      </AppShell.Main>
    </AppShell>
  );
}
