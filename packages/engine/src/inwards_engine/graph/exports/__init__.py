"""Which names a module has to give, for INW102.

| Module | Holds |
|---|---|
| `sketches` | `__all__`, and the names bound in branches, by regular expressions |
| `surface` | One module parsed, for the few names that its sketches lack |
| `stars` | The modules that star imports lead to, for every rule that follows them |
| `injection` | Code that may add names to a module without a statement that binds them |
| `registration` | Code that makes modules importable without a file, for INW010 too |
| `guards` | Imports that the code expects to fail |
| `lookup` | The answer, across stubs, submodules, star imports and writes from outside |

Invariants: every kept fact rests on one file alone, so none goes stale when another changes;
a name is called missing only after a close reading, and any doubt counts as present.
"""
