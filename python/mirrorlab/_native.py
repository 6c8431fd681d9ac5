"""Loads the compiled module, and tells it where its engine is."""

import os

from _mirrorlab import FOLDER, require_libraries

require_libraries()

from mirrorlab import _core  # noqa: E402

_core.find_engine_in(os.fsencode(FOLDER))
__version__: str = _core.version
