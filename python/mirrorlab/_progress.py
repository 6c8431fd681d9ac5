"""A progress bar that shows only where someone is watching, and only once the work has taken a while."""

import sys
import time
from typing import Any, Self

PATIENCE = 2.0  # Seconds.


class Progress:
    """`shown` is True for a bar at once, False for none, and None for the above."""

    def __init__(self, shown: bool | None) -> None:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._due = 0.0 if shown else time.monotonic() + PATIENCE if shown is None and watched else float("inf")
        self._bar: Any = None

    def show(self, share: float, note: str) -> None:
        if time.monotonic() < self._due:
            return
        share = min(share, 1.0)
        if self._bar is None:
            from tqdm import tqdm

            layout = "{percentage:3.0f}% |{bar:30}| {desc}, {remaining} left"
            self._bar = tqdm(desc=note, total=1.0, initial=share, leave=False, bar_format=layout, miniters=0)
        self._bar.set_description_str(note, refresh=False)
        self._bar.update(max(share - self._bar.n, 0.0))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
