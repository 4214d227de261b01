#!/usr/bin/env python
"""Django's commands for a checkout; the same as `viscera manage`."""

import sys

from webapp.cli.site import run_django_command

if __name__ == "__main__":
    run_django_command(sys.argv[1:])
