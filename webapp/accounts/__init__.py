"""Users, teams and roles, and the ways to prove who one is."""
