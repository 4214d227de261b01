"""Commands that keep a site's data."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from webapp.cli.site import open_site
from webapp.cli.terminal import progress_bar


def backup(folder: Annotated[Path, Argument(help="A new or empty folder")]) -> None:
    """Copy the database and the files as they are at one moment. The site may be running."""
    open_site()
    from webapp.operation.backups import back_up

    with progress_bar() as progress:
        manifest = back_up(folder, progress)
    print(f"Backed up {manifest.summary}. It holds patients' data and the secret key: guard it.")


def restore(
    folder: Annotated[Path, Argument(help="Made by `viscera backup`")],
    replace: Annotated[bool, Option("--replace", help="Even if the site has users")] = False,
) -> None:
    """Put a backup into this site, whether embedded or in hospital mode. It may be running."""
    open_site()
    from webapp.operation.restoring import restore_from

    with progress_bar() as progress:
        remarks = restore_from(folder, replace, progress)
    print(*remarks, sep="\n")


def tidy() -> None:
    """Delete stored files that no row names. A running site does this daily."""
    open_site()
    from webapp.operation.tidying import clear_leftovers

    print(f"Orphaned files cleared: {clear_leftovers():,}")
