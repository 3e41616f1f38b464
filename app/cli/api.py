"""The plug-in API for commands, which loads no Qt. docs/plugins.md is its manual."""

from kibitz.app.cli import options
from kibitz.app.cli.terminal import progress_bar, say, warn

__all__ = ["options", "progress_bar", "say", "warn"]
