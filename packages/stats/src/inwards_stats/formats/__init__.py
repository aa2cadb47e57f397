"""One module for each value of `--format`, with `render(report) -> str`."""
