"""`python -m kibitz.app` is the `kibitz` command."""

from kibitz.app.cli.main import main

if __name__ == "__main__":
    main()
