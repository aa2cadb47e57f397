"""The parts of INW013.

`clients` lists what blocks, `text_filter` clears most files and names by their `definitions`,
and `receivers` works out in the syntax tree which client a call is made on.
"""
