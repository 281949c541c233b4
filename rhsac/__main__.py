"""``python -m rhsac`` is the ``rhsac`` command."""

from rhsac.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
