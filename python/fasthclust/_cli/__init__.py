"""The `fasthclust` command: from a file to a folder of results."""

from __future__ import annotations

import atexit
import gc
import re
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec

from fasthclust._cli.arguments import as_flags, parse

_LIBRARIES = ("pandas", "pyarrow", "bokeh")


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The libraries make many objects and little garbage. Searching them, also at exit, takes a fifth of a run."""
    was_enabled = gc.isenabled()
    gc.disable()
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collecting()
def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command. The exit status is 1 for a fault in the input, and 2 for one in the arguments."""
    args = parse(sys.argv[1:] if arguments is None else arguments)
    if lacking := [name for name in _LIBRARIES if find_spec(name) is None]:
        _say("error", f'the command needs {" and ".join(lacking)}: pip install "fasthclust[cli]".')
        return 1
    from fasthclust._cli.run import run

    # A workflow manager ends a job with SIGTERM, which should clear up as Ctrl-C does.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with warnings.catch_warnings(record=True) as notes:
            summary = run(args)
    except KeyboardInterrupt:
        _say("error", "interrupted.")
        return 128 + signal.SIGINT
    except OSError as error:
        _say("error", f"{error.filename}: {error.strerror}." if error.filename else str(error))
        return 1
    except (ValueError, TypeError, LookupError, MemoryError, ImportError) as error:
        _say("error", str(error) or "there is not enough memory.")
        return 1
    finally:
        signal.signal(signal.SIGTERM, before)
    for note in dict.fromkeys(str(note.message) for note in notes):
        _say("note", note)
    if not args.quiet:
        print(summary)
    return 0


def _say(kind: str, message: str) -> None:
    line = re.sub(r"\s*\n\s*", " ", as_flags(message))
    print(f"fasthclust: {kind}: {line}", file=sys.stderr)
