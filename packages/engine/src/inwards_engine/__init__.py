"""The Inwards engine: config, scanning, rules and reports.

Other packages use only what this module exports. Each name is imported on first use,
since a hook starts a fresh interpreter for every edit.
"""

__version__ = "0.8.0"

from inwards_engine.errors import *
from inwards_engine.files import *
