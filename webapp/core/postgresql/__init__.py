"""Django's PostgreSQL back end, held to what the rest of Viscera expects of SQLite."""
