"""`python -m fasthclust` is the `fasthclust` command."""

from fasthclust._cli import main

if __name__ == "__main__":
    raise SystemExit(main())
