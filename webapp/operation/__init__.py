"""Keeping a site running: health, metrics, backups, upgrades and tidying."""
