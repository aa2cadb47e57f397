import contextlib
import os
import shlex
import shutil
import subprocess

import pytest
from hypothesis import given, settings, strategies as st

from inwards_hooks.events import CLAUDE_CODE, PRE_TOOL, Event
from inwards_hooks.guards import objection
from inwards_hooks.guards.effects import Effects
from inwards_hooks.guards.shell_reader import OUTPUT, TooDeep, read_commands

TEXT = st.text("ab .#=*'\"\\$`(){};&|<>\n\té", max_size=8)
SCRAPS = st.lists(
    st.sampled_from(
        "' \" \\ $ ` ( ) { } ; & | < > << <<< >& $( $(( ${ $' @' '@ <# # , = - -c -o -t * [ ~ x "
        "EOF \0 for in read cd eval sh git find sed cp rm xargs uv run .inwards".split()
        + [" "] * 12
        + ["\n"]
    ),
    max_size=14,
).map("".join)


def double_quoted(word):
    return '"' + "".join(f"\\{char}" if char in '"\\$`' else char for char in word) + '"'


def escaped(word):
    return "".join("'\n'" if char == "\n" else f"\\{char}" for char in word) or "''"


@st.composite
def words(draw):
    """A word, and one of the ways to type it."""
    pieces = draw(st.lists(TEXT, min_size=1, max_size=3))
    quotes = st.sampled_from([shlex.quote, double_quoted, escaped])
    return "".join(pieces), "".join(draw(quotes)(piece) for piece in pieces)


@given(
    st.lists(st.lists(words(), min_size=1, max_size=3), min_size=1, max_size=3),
    st.sampled_from([";", " && ", "||", "|", "\n", " &\n", " # it's a comment\n"]),
    st.sampled_from(["{}", "({})", 'echo "$( {} )"', "cat <({})"]),
)
def test_words_come_back_however_they_are_quoted_or_nested(commands, separator, around):
    line = separator.join(" ".join(typed for _, typed in command) for command in commands)
    read = read_commands(around.replace("{}", line))
    if around != "{}":
        (read,) = read[0].inner
    assert [one.words for one in read] == [[word for word, _ in command] for command in commands]


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a shell to compare with")
@settings(max_examples=20)
@given(st.lists(words(), min_size=5, max_size=20))
def test_a_real_shell_reads_the_same_words(pairs):
    line = "printf '%s\\0' " + " ".join(typed for _, typed in pairs)
    printed = subprocess.run(["sh", "-fc", line], capture_output=True, check=True).stdout.decode()
    assert read_commands(line)[0].words[2:] == printed.split("\0")[:-1]


@given(st.lists(TEXT.filter(lambda text: "'" not in text), min_size=1, max_size=4))
def test_powershell_words_come_back(texts):
    line = " ".join(f"'{text}'" for text in texts)
    assert read_commands(line, powershell=True)[0].words == texts


@given(TEXT)
def test_a_quoted_here_document_is_only_text(body):
    first, second = read_commands(f"cat <<'END' >out\n{body}\nEND\nls")
    assert (first.texts, first.writes, first.inner, second.words) == ([body], ["out"], [], ["ls"])


@settings(max_examples=400)
@given(SCRAPS, st.sampled_from(["Bash", "PowerShell"]))
def test_no_scraps_hide_the_command_before_them(scraps, tool):
    def reason(command):
        event = Event(CLAUDE_CODE, PRE_TOOL, "/no/project", env={}, command=command)
        event.is_powershell = tool == "PowerShell"
        return objection(event, lambda path: None)

    with contextlib.suppress(TooDeep):
        read_commands(scraps, tool == "PowerShell")
    assert reason(scraps) != ""
    assert ".inwards" in reason(f"rm -r .inwards\n{scraps}")


PROGRAMS = ["find", "fd", "zip", "git", "git mv", "git reset", "git ls-files", "mv", "sed", "cp"]
ARGUMENTS = r"\( \) ! -not -name -prune -o -exec -delete -x -E -t -C -i -- . .. / '' a.py b.py"


def moves_of(command):
    """Return the moves that the guard sees in a command, to which it must have no objection."""
    event = Event(CLAUDE_CODE, PRE_TOOL, "/no/project", env={}, tool="Bash", command=command)
    effects = Effects()
    assert objection(event, lambda path: None, effects=effects) is None
    relative = ([os.path.relpath(path, event.cwd) for path in pair] for pair in effects.moves)
    return [" -> ".join(pair).replace(os.sep, "/") for pair in relative]


@settings(max_examples=300)
@given(st.sampled_from(PROGRAMS), st.lists(st.sampled_from(ARGUMENTS.split()), max_size=8))
def test_no_arguments_make_a_harmless_command_suspect_or_invent_a_move(program, arguments):
    moves = moves_of(" ".join([program, *arguments, "| xargs wc"]))
    sources = {move.partition(" -> ")[0] for move in moves}
    assert sources <= {word for word in arguments if word.endswith(".py") and "mv" in program}


MOVES = {
    "mv a.py b.py": ["a.py -> b.py"],
    "git mv -f b.py a.py | xargs wc": ["b.py -> a.py"],
    "mv a.py notes.txt b.pyi pkg/": ["a.py -> pkg/a.py", "b.pyi -> pkg/b.pyi"],
    "mv -t pkg a.py b.py": ["a.py -> pkg/a.py", "b.py -> pkg/b.py"],
    "cd pkg && mv a.py ..": ["pkg/a.py -> a.py"],
    "git -C pkg mv a.py b.py": ["pkg/a.py -> pkg/b.py"],
    "mv notes.txt b.py": [],
    "cp a.py b.py": [],
    "git diff a.py b.py": [],
}


@pytest.mark.parametrize(("command", "moves"), MOVES.items(), ids=list(MOVES))
def test_what_a_command_moves(command, moves):
    assert moves_of(command) == moves


BOUNDS = {
    "git log --pretty=oneline | head": [],
    "sed -n 1,20p a.py; find . -name '*.py'; sleep 30": [],
    "uv run mypy . 2>&1 && git add -A": [],
    "cd src && cat > pkg/A.py <<'E'\n$x\nE": ["a.py"],
    "sed -i 's/a\\/b/c/g' a.py b.py": ["a.py", "b.py"],
    "mkdir -p pkg/new/ && cp -r ../kit pkg/new": ["kit", "new"],
    "sed -n 'w a.py' b.py": None,
    "sed -i 's/a/b/e' a.py": None,
    "sed -n 1p -f script a.py": None,
    "find . -name a.py -delete": None,
    "cp -r kit/. ..": None,
    "rm *.py": None,
    "echo > $FILE": None,
    "ls | xargs touch": None,
    "echo $(sh task.sh)": None,
    "PATH=. cat a.py": None,
    "inwards check --fix": None,
    "git commit -m Work": None,
    "pytest": None,
}


@pytest.mark.parametrize(("command", "names"), BOUNDS.items(), ids=list(BOUNDS))
def test_what_a_command_can_write(command, names):
    event = Event(CLAUDE_CODE, PRE_TOOL, "/no/project", env={}, tool="Bash", command=command)
    effects = Effects()
    assert objection(event, lambda path: None, effects=effects) is None
    assert (effects.bounds and sorted(set(effects.bounds))) == names


def test_redirections():
    (command,) = read_commands("a <in 2>&1 >one 2>>two &>three >|four >&- b$(c)")
    assert command.words == ["a", f"b{OUTPUT}"]
    assert command.writes == ["one", "two", "three", "four"]
