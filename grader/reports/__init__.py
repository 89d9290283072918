"""Renderings of reports and audits. `formats` has the ones that `--format` offers."""
