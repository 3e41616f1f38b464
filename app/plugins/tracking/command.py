from pathlib import Path
from typing import Annotated

import typer

from kibitz.app.cli.api import say


def tracking(
    vendor: Annotated[str, typer.Argument(metavar="VENDOR", help="Such as metrica or tracab.")],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    out: Annotated[Path, typer.Option(metavar="FILE.csv")],
) -> None:
    """Turn a football vendor's tracking files into a table for formation and phases."""
    from kibitz.core.storage.files import refuse_to_overwrite, write_atomically
    from kibitz.models.analyses.tracking.vendors import vendor_table

    for each in files:
        refuse_to_overwrite(each, out)
    write_atomically(out, vendor_table(vendor.lower(), files).encode())
    say(f"Saved {out}")
