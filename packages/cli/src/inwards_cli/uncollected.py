"""Spare a short command the garbage collector."""

import gc


class uncollected:
    """What is made inside is never searched for cycles: not while it grows, and not at exit."""

    def __enter__(self) -> None:
        gc.disable()

    def __exit__(self, *_: object) -> None:
        gc.freeze()
        gc.enable()
