"""The command's entry point."""

import atexit
import gc
import sys
import warnings

import typer

from inference.refusal import Refusal
from webapp.cli import (
    doctor,
    frames,
    keeping,
    models,
    pictures,
    reading,
    samples,
    scans,
    site,
    ultrasound,
)

app = typer.Typer(
    help="Surgical imaging: liver analysis from CT, endoscopy data, training and simulation.",
    no_args_is_help=True,
    add_completion=False,
    # Rich's help is slow to load, and its tracebacks would print patient data.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    *(site.serve, site.worker, site.add_user, doctor.doctor),
    *(keeping.backup, keeping.restore, keeping.tidy),
    *(samples.sample, scans.convert, scans.segment, pictures.render, scans.deidentify),
    *(reading.plan, reading.report),
    *(pictures.flythrough, frames.cleanse, frames.smoke, frames.desmoke, frames.translate),
    *(ultrasound.despeckle, ultrasound.compound, ultrasound.place),
    *(models.tasks, models.train, models.evaluate, models.card, models.experiment),
):
    app.command()(command)
app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    add_help_option=False,
)(site.manage)


def main() -> None:
    warnings.simplefilter("ignore")  # Libraries' warnings quote headers, and help no user.
    atexit.register(gc.freeze)  # Or Python would walk every object once more on its way out.
    try:
        app(prog_name="viscera")
    except (Refusal, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
