"""When an import runs: at load time, in a function, never, or through a loader."""

# Bits, so that one number holds every way in which a module imports another.
LOAD = 1
FUNCTION = 2
TYPE_ONLY = 4
DYNAMIC = 8
# A name in a string, which a framework looks up. See `string-references`.
STRING = 64
# Under `if __name__ == "__main__"`. Users know it as load-time, but no import of the file runs it.
SCRIPT = 256
# Those that load a module when the importer runs, and so can make a cycle.
RUNNING_KINDS = LOAD | FUNCTION | DYNAMIC
ALL_KINDS = LOAD | FUNCTION | TYPE_ONLY | DYNAMIC | STRING | SCRIPT
KIND_NAMES = {
    LOAD: "load-time",
    SCRIPT: "load-time",
    FUNCTION: "function",
    TYPE_ONLY: "type-only",
    DYNAMIC: "dynamic",
    STRING: "string",
}
