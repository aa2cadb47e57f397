"""What common programs do with their arguments. Any other may change whatever it names."""

from __future__ import annotations

import os
import re


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These print file names, so what is done with their output is done to the files.
LISTERS = _names("""
    basename dir dirname echo fd find gci get-childitem get-item gi join-path ls printf readlink
    realpath resolve-path where-object select-object sort-object write-output ? where which select
""")
_READERS = LISTERS | _names("""
    : [ [[ ack ag bat case cat cksum cmp column comm cut diff du egrep false fgrep file gh glab grep
    head hexdump jq less md5 md5sum more nl od paste pwd rg sha1sum sha256sum shasum stat strings
    tac tail test tr tree true type wc b2sum base64 exa eza lsd rev sha512sum
    compare-object convertfrom-json convertto-json findstr format-list format-table gc get-acl
    get-content get-filehash get-itemproperty measure-object out-host out-null out-string
    select-string sls split-path test-path write-host write-warning
""")
# These act on all that a folder holds, or on all that a wildcard matches.
DESTROYERS = _names("""
    chattr chmod chown del erase mi move move-item mv rd remove-item ren rename rename-item ri rm
    rmdir rni shred trash unlink
""")
WRITERS = DESTROYERS | _names("""
    ac add-content clear-content cp dd ln out-file perl sc sed set-content tee touch truncate
""")
POSIX_SHELLS = _names("ash bash dash fish ksh sh zsh eval source .")
POWERSHELLS = _names("cmd iex invoke-expression powershell pwsh")
FOLDER_CHANGERS = _names("cd chdir pushd push-location set-location sl")

_KEYWORDS = _names(
    "! { } do done elif else esac fi if then until while declare export local readonly"
)
_LAUNCHERS = _names("builtin command doas env exec nice nohup stdbuf sudo time timeout uvx xargs")
_RUNNERS = _names("hatch pdm pipenv pixi poetry rye uv")
_LAUNCHER_VALUE_OPTIONS = _names("-u -g -I -P -n -k -s -d --from --with --python --group --extra")
_GIT_READERS = _names("""
    add annotate blame branch cat-file check-attr check-ignore commit diff diff-files diff-index
    diff-tree grep hash-object log ls-files ls-tree merge notes reflog reset rev-list rev-parse
    shortlog show status tag whatchanged
""")
_GIT_REWRITERS = _names("""
    am apply checkout cherry-pick merge pull rebase reset restore revert stash switch
""")
# Unlike `commit` and `push`, these run no hook that could rewrite code.
_GIT_HARMLESS = _names("add blame branch diff fetch log ls-files rev-parse show status")
_HARMLESS = _names("""
    basename cat cd cut diff dirname du echo flake8 grep head jq ls mypy nl printf pwd pyright
    realpath rg sleep stat tail tr wc which
""")
_FILE_TOOLS = _names("cp mkdir mv rm rmdir tee touch")
_MOVERS = _names("mi move move-item mv ren rename-item rni")
# Prints, deletes or substitutes. Other scripts can write a file, or run a program.
_PLAIN_SED = r"(?:[\d,$]|/[^/\\\n]*+/)*+(?:[pd]|s([/|#])(?:(?:(?!\1)[^\\\n]|\\.)*+\1){2}g?)"
_EXCLUDING = re.compile(r"(?i)--?(?:extend-)?(?:exclude|ignore|skip|omit)[\w-]*(=|$)")
_COPIERS = _names("copy copy-item cp cpi install rsync scp")
_NEGATIONS = ("-not", "!")
ASSIGNMENT = re.compile(r"(?s)([A-Za-z_]\w*)=(.*)")


def name_of(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def unwrapped(words: list[str]) -> list[str]:
    """Drop the keywords, assignments and launchers that precede the program."""
    at, launched = 0, False
    while at < len(words):
        word, name = words[at], name_of(words[at])
        if name in _RUNNERS and words[at + 1 : at + 2] == ["run"]:
            at, launched = at + 1, True
        elif name in _LAUNCHERS:
            launched = True
        elif launched and word in _LAUNCHER_VALUE_OPTIONS:
            at += 1
        elif not (
            word in _KEYWORDS
            or ASSIGNMENT.match(word)
            or (launched and (word[:1] == "-" or word[:1].isdigit()))
        ):
            break
        at += 1
    return words[at:]


def changed_by(words: list[str]) -> list[str] | None:
    """Return the words that may name something the program changes; None if it only reads."""
    name, arguments = name_of(words[0]), words[1:]
    operands = [word for word in arguments if not word.startswith("-")]
    if name == "git":
        return _git(arguments)
    if name == "find":
        return _find(arguments)
    if name in ("sed", "gsed"):
        return _sed(arguments, operands)
    if name in ("awk", "gawk", "yq"):
        in_place = any(word in ("-i", "--inplace", "inplace") for word in arguments)
        return arguments if in_place else [w for w in operands if ">" in w or "system" in w] or None
    if name == "sort":
        return _values(arguments, "-o", "--output") or None
    if name in ("uniq", "xxd"):
        return operands[1:] or None
    if name.startswith("python") and arguments[:2] == ["-m", "json.tool"]:
        return operands[2:] or None
    if name in _COPIERS and len(operands) > 1 and not _links_or_removes(arguments):
        target = (_values(arguments, "-t", "--target-directory", "-destination") or operands)[-1]
        copies = [f"{target}/{name_of(word.rstrip('/'))}" for word in operands if word != target]
        return [target, *copies]
    if name == "mv" and operands and operands[-1].endswith("/") and "-t" not in arguments:
        *moved, folder = operands
        return [*moved, *(folder + name_of(word.rstrip("/")) for word in moved)]
    if name == "dd":
        return [word[3:] for word in arguments if word.startswith("of=")]
    if name == "fd" and {"-x", "-X", "--exec", "--exec-batch"} & set(arguments):
        return selected_by(words)
    if name == "zip":
        return _zip(arguments)
    if name == "inwards-stats" or (name == "inwards" and operands[:1] == ["stats"]):
        return _values(arguments, "--export") or None
    if name in _READERS or (name == "inwards" and operands[:1] in (["check"], ["where"])):
        return None
    return [
        word
        for previous, word in zip(["", *words], words, strict=False)
        if not _EXCLUDING.match(word) and not ((m := _EXCLUDING.match(previous)) and not m[1])
    ]


def writes_at_most(words: list[str]) -> list[str] | None:
    """Return the files and folders outside which a program surely writes no code, if we know."""
    if words[0] in _RUNNERS and words[1:2] == ["run"] and words[2:]:
        words = words[2:]
    name, arguments = words[0], words[1:]
    options = [word for word in arguments if word.startswith("-")]
    operands = [word for word in arguments if not word.startswith("-")]
    action = "".join(arguments[:1])
    if any(re.match(r"--(pre\b|output|ext-diff|upload-pack|fix)", word) for word in options):
        return None
    if name in _HARMLESS or (name == "git" and action in _GIT_HARMLESS):
        return []
    if name == "inwards" and action in ("check", "context", "rule", "where", "why"):
        return []
    if name == "find":
        return None if any(re.match("-(exec|ok|delete|f)", word) for word in options) else []
    if name == "sed" and operands and re.fullmatch(_PLAIN_SED, operands[0]):
        is_plain = {"-n", "-i", "-E"}.issuperset(options)
        return (operands[1:] if "-i" in options else []) if is_plain else None
    if name in _FILE_TOOLS or (name == "git" and action in ("mv", "rm")):
        return operands if all(re.fullmatch(r"-[a-zA-Z]+|--", word) for word in options) else None
    return None


def moved_by(words: list[str]) -> list[tuple[str, str]]:
    """Return each Python file that a program moves, with where it goes."""
    name, arguments, folder = name_of(words[0]), words[1:], ""
    if name == "git":
        folder, name, arguments = git_parts(arguments)
    if name not in _MOVERS:
        return []
    options = ("-t", "--target-directory")
    operands = [word for word in _without(arguments, *options) if not word.startswith("-")]
    paths = [os.path.join(folder, word) for word in operands + _values(arguments, *options)]
    sources = [path for path in paths[:-1] if path.endswith((".py", ".pyi"))]
    if sources and paths[-1].endswith((".py", ".pyi")):
        return [(sources[0], paths[-1])]
    return [(path, os.path.join(paths[-1], os.path.basename(path))) for path in sources]


def rewrites_tree(words: list[str]) -> bool:
    return name_of(words[0]) == "git" and git_parts(words[1:])[1] in _GIT_REWRITERS


def selected_by(words: list[str]) -> list[str]:
    """Return the arguments of a program that lists files, less those that leave files out."""
    name, arguments = name_of(words[0]), words[1:]
    if name == "find":
        return _found_by(arguments)
    if name == "fd":
        return _without(arguments, "-E", "--exclude")
    if name == "git":
        named = _without(arguments, "-x", "--exclude")
        return [word for word in named if not word.startswith((":!", ":^", ":(exclude"))]
    return _without(arguments, "-I", "--ignore", "--hide", "-Exclude")


def git_parts(arguments: list[str]) -> tuple[str, str, list[str]]:
    """Return the folder that `-C` gives, the subcommand, and its arguments."""
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 2 if arguments[at] in ("-C", "-c", "--git-dir", "--work-tree") else 1
    folder = "/".join(_values(arguments[:at], "-C"))
    return folder, "".join(arguments[at : at + 1]), arguments[at + 1 :]


def sweeps_ignored_files(words: list[str]) -> bool:
    """Tell whether git is to remove all ignored files, among which are ours."""
    if name_of(words[0]) != "git":
        return False
    _, action, rest = git_parts(words[1:])
    letters = "".join(word[1:] for word in rest if re.fullmatch(r"-[A-Za-z]+", word))
    if action == "stash":
        return "--" not in rest and ("a" in letters or "--all" in rest)
    spared = any(".inwards" in word for word in _values(rest, "-e", "--exclude"))
    paths = set(_without(rest, "-e", "--exclude")) - {"."}
    whole = all(word.startswith("-") for word in paths)
    trial = "n" in letters or "--dry-run" in rest
    return action == "clean" and "x" in letters.lower() and whole and not (spared or trial)


def uninstalls_inwards(words: list[str]) -> bool:
    return (
        bool({"pip", "pip3", "pipx", *_RUNNERS} & set(map(name_of, words[:3])))
        and bool({"remove", "uninstall"} & set(words))
        and any(re.fullmatch(r"(?i)inwards([-_](cli|engine|hooks))?", word) for word in words)
    )


def _git(arguments: list[str]) -> list[str] | None:
    folder, action, rest = git_parts(arguments)
    from_index_only = "--cached" in rest or ("--staged" in rest and "--worktree" not in rest)
    shows_stash = action == "stash" and rest[:1] in (["show"], ["list"])
    if action in _GIT_READERS or shows_stash or (action in ("rm", "restore") and from_index_only):
        return _values(rest, "--output") or None
    named = _without(rest, "-m", "--message", "-e", "--exclude")
    return [f"{folder}/{word}" if folder else word for word in named if not word.startswith(":")]


def _find(arguments: list[str]) -> list[str] | None:
    runs = [at for at, word in enumerate(arguments) if word in ("-exec", "-execdir", "-ok")]
    if "-delete" not in arguments and all(
        name_of("".join(arguments[at + 1 : at + 2])) in _READERS for at in runs
    ):
        return _values(arguments, "-fprint", "-fprint0", "-fprintf", "-fls") or None
    return _found_by(arguments)


def _found_by(arguments: list[str]) -> list[str]:
    """Leave out each test, or bracketed group of tests, that is negated or pruned."""
    padded = ["", "", *arguments, "", ""]
    kept: list[str] = []
    groups: list[tuple[int, bool]] = []
    for at, word in enumerate(arguments):
        # `-prune -exec rm -r {} +` acts on the very folder that it does not enter.
        is_pruned = padded[at + 3] == "-prune" and padded[at + 4] in ("-o", "-or", ")")
        if word == "(":
            groups.append((len(kept), padded[at + 1] in _NEGATIONS))
        elif word == ")" and groups:
            start, is_negated = groups.pop()
            if is_negated or is_pruned:
                del kept[start:]
        elif padded[at] not in _NEGATIONS and not is_pruned:
            kept.append(word)
    return kept


def _zip(arguments: list[str]) -> list[str]:
    """All that follows `-x`, up to the next option, is left out of the archive."""
    kept, option = [], ""
    for word in arguments:
        option = word if word.startswith("-") else option
        if option.partition("=")[0] not in ("-x", "--exclude"):
            kept.append(word)
    return kept


def _sed(arguments: list[str], operands: list[str]) -> list[str] | None:
    scripts = _values(arguments, "-e", "--expression") or list(filter(None, operands))[:1]
    saved = [path for script in scripts for path in re.findall(r"(?<![a-z])w +(\S+)", script)]
    if any(re.match(r"-[A-Za-z]*i|--in-place", word) for word in arguments):
        return saved + sorted(set(operands) - set(scripts))
    return saved or None


def _links_or_removes(arguments: list[str]) -> bool:
    return any(re.match(r"-[a-z]*[ls]$|--(symbolic-)?link$|--remove-source", w) for w in arguments)


def _values(arguments: list[str], *options: str) -> list[str]:
    """Return the values given to some options, in the next word or after `=`."""
    values = []
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        option, joined, value = word.partition("=")
        if option in options or (len(option) > 2 and option.lower() in options):
            values.append(value if joined else following)
    return values


def _without(arguments: list[str], *options: str) -> list[str]:
    """Leave out some options, with their values."""
    return [
        word
        for previous, word in zip(["", *arguments], arguments, strict=False)
        if previous not in options and word.partition("=")[0] not in options
    ]
