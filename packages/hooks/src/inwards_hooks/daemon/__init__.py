"""A resident process for each project, which spares a hook its imports and its first check."""

IDLE_SECONDS = 600
