import { AppShell, Button, Group, Menu, UnstyledButton } from "@mantine/core";
import { IconChevronDown, IconMenu2 } from "@tabler/icons-react";
import { Link, useLocation } from "react-router";

import { useAction } from "../api/queries";
import { Logo } from "./Logo";
import { teamsAs, useMe } from "./me";
import { signOut } from "./useSitting";

const QUIET = { variant: "subtle", color: "gray", size: "compact-sm" };

const items = (pages: { to: string; label: string }[]) =>
  pages.map(({ to, label }) => (
    <Menu.Item key={to} component={Link} to={to}>
      {label}
    </Menu.Item>
  ));

export function Header() {
  const me = useMe();
  const here = `/${useLocation().pathname.split("/")[1]}`;
  const leave = useAction(signOut);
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
  const seldom = [
    { to: "/account", label: "Your account", shown: true },
    { to: "/people", label: "People", shown: admin || me.is_superuser },
    { to: "/audit", label: "Audit log", shown: clinician || admin || me.is_superuser },
    { to: "/operation", label: "Operation", shown: admin || me.is_superuser },
  ].filter(({ shown }) => shown);
  return (
    <AppShell.Header px="md" bg="dark.8">
      <Group h="100%" gap="xs" wrap="nowrap">
        <UnstyledButton component={Link} to="/" mr="sm">
          <Logo />
        </UnstyledButton>
        <Group component="nav" gap={4} wrap="nowrap" visibleFrom="md">
          {pages.map(({ to, label }) => (
            <Button
              key={to}
              component={Link}
              to={to}
              {...QUIET}
              {...(to === here && { variant: "default", "aria-current": "page" })}
            >
              {label}
            </Button>
          ))}
        </Group>
        <Menu withinPortal={false} position="bottom-start">
          <Menu.Target>
            <Button {...QUIET} hiddenFrom="md" flex="none" leftSection={<IconMenu2 size={16} />}>
              Pages
            </Button>
          </Menu.Target>
          <Menu.Dropdown>{items(pages)}</Menu.Dropdown>
        </Menu>
        <Menu withinPortal={false} position="bottom-end">
          <Menu.Target>
            <Button {...QUIET} ml="auto" rightSection={<IconChevronDown size={14} />}>
              {me.display_name}
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {items(seldom)}
            {me.is_superuser && (
              <Menu.Item component="a" href="/admin/">
                All users and teams
              </Menu.Item>
            )}
            <Menu.Item component="a" href="/api/docs/">
              API reference
            </Menu.Item>
            <Menu.Item onClick={() => leave.mutate()}>Sign out</Menu.Item>
          </Menu.Dropdown>
        </Menu>
      </Group>
    </AppShell.Header>
  );
}
