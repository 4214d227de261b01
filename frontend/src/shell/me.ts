import { createContext, use } from "react";

import type { Schema } from "../api/client";

export const MeContext = createContext<Schema<"Me"> | null>(null);

export function useMe(): Schema<"Me"> {
  const me = use(MeContext);
  if (!me) throw new Error("Only signed-in pages know the user.");
  return me;
}

export function teamsAs(me: Schema<"Me">, role: Schema<"RolesEnum">) {
  return me.teams.filter((team) => team.roles.includes(role));
}
