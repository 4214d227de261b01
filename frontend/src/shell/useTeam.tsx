import { NativeSelect } from "@mantine/core";
import { useSessionStorage } from "@mantine/hooks";

import type { Schema } from "../api/client";
import { teamsAs, useMe } from "./me";

/** The team to act for, with a control to change it if there is a choice. */
export function useTeam(role?: Schema<"RolesEnum">) {
  const me = useMe();
  const teams = role ? teamsAs(me, role) : me.teams;
  const [chosen, choose] = useSessionStorage({
    key: "team",
    defaultValue: 0,
    getInitialValueInEffect: false,
  });
  const team = (teams.find(({ id }) => id === chosen) ?? teams[0])?.id ?? 0;
  const teamSelect = teams.length > 1 && (
    <NativeSelect
      aria-label="Team"
      value={team}
      data={teams.map(({ id, name }) => ({ value: `${id}`, label: name }))}
      onChange={(event) => choose(Number(event.target.value))}
    />
  );
  return { team, teamSelect, forTeam: { params: { query: { team: `${team}` } } } };
}
