"""Keeps the interpreter from holding frames up."""

import gc
import sys

_SWITCH_SECONDS = 0.0005


def shorten_pauses() -> None:
    """Call it once a process that handles frames has loaded what it needs."""
    # A full collection would take 100 ms to walk the modules, which never become garbage.
    gc.freeze()
    # A frame gives up the GIL in many array calls. By default it would wait 5 ms to get it back
    # each time, while a page or an export is being made.
    sys.setswitchinterval(_SWITCH_SECONDS)
