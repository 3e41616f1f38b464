"""`python -m kibitz.app` is the `kibitz` command."""

import sys

if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # -m puts the working folder there, and that may be a project
    from kibitz.app.cli.main import main

    main()
