"""Getting in, one's own account, and a team's people."""
