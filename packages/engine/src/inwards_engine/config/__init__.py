"""From the `[tool.inwards]` table to a `Config`. Knows nothing of the files it describes."""
