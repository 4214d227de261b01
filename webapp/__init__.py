"""The Django site and the `viscera` command."""
