"""Moved code may count on a statement that stays, as `os.getenv` does on `load_dotenv()`."""

import re

from inwards_engine.config.patterns import top_of
from inwards_engine.move.definitions import Definitions
from inwards_engine.tree.standard_library import STANDARD_LIBRARY

_SETS_ENVIRONMENT = re.compile(
    r"[\w.]*(?:(?:dotenv|read_env|environ\.setdefault|environ\.update)\(|environ\[.*\] =)"
).match
_READS_ENVIRONMENT = re.compile(r"environ\b|getenv\(|Settings\b").search
_PREPARES_IMPORTS = re.compile(r"sys\.path\.(?:insert|append)\(|django\.setup\(").match
# As in `stripe.api_key = KEY`, or `cloudinary.config(...)`.
_CONFIGURES = re.compile(r"(\w+)\.(?:[\w.()]+ = |(?:config|configure|init|setup|use)\()").match


def lost_set_up(moved: Definitions, home: str) -> int:
    """Return the line of such a statement that the new module's text lacks, or 0."""
    imports = [b for name in moved.needs for b in moved.bindings(name) if b.kind == "import"]
    names = {binding.name for binding in imports}
    starts = [b.node.start for b in imports if top_of(b.origin) not in STANDARD_LIBRARY]
    reads = any(_READS_ENVIRONMENT(statement.text) for statement in moved.statements)
    for statement in moved.module.root.children:
        text, is_above = statement.text, statement.start < max(starts, default=0)
        sets_environment, configured = _SETS_ENVIRONMENT(text), _CONFIGURES(text)
        # New imports go to the top, so a copy in the new module would come too late for them.
        precedes = is_above and (sets_environment or _PREPARES_IMPORTS(text))
        is_needed = (sets_environment and reads) or (configured and configured[1] in names)
        if precedes or (is_needed and text not in home):
            return statement.place().line
    return 0
