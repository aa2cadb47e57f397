"""What a shell command may write, which tells the session whose changes it finds later."""


class Effects:
    """What the shell guard learns of a command on its way.

    bounds         All that it can write has one of these names, or is in a folder that has.
                   They are in lower case. With None, it may write anything
    detaches       Part of it may go on running afterwards
    rewrites_tree  It has git write files that it does not name
    written        The Python and TOML files that it surely changes
    named          Those that it may change
    moves          The old and new path of each Python file that it may move
    """

    def __init__(self) -> None:
        self.bounds: list[str] | None = []
        self.detaches = self.rewrites_tree = False
        self.named: list[str] = []
        self.written: list[str] = []
        self.moves: list[tuple[str, str]] = []
