"""The wording of INW103. It never sends anyone to install a name that may be made up."""

from inwards_engine.base.errors import shown_path
from inwards_engine.base.files import lenient_text
from inwards_engine.base.place import Place
from inwards_engine.graph.model import Model
from inwards_engine.rules.dependencies.owners import Library, Owners
from inwards_engine.rules.dependencies.records import Manifest, Position, Problem
from inwards_engine.rules.finding import PROJECT, WARNING, Finding

_NO_DODGES = "Do not wrap the import in try/except to quiet this."


def undeclared(
    place: Place, imported: str, library: Library, ships: bool, owners: Owners, home: str
) -> Finding:
    """Files are named from `home`, the config's folder."""
    manifest = owners.scope.manifest
    shown = shown_path(manifest.path, home)
    where = "the script's own list" if manifest.path == place.path else shown
    message = f'"{library.name}" is imported, but {where} does not declare it.'
    fix = "Declare the dependency, or do without it."
    listed = next((d for d in manifest.declarations if d.name in library.distributions), None)
    if listed:
        message = (
            f'"{library.name}" is imported by code that ships, but "{listed.name}" is declared '
            f"only for development, in {listed.section}."
        )
        steps = [
            f"If the product needs it, move {listed.name} to the dependencies in {shown}.",
            f"If {place.module} serves only tests or tools, move it there, or ask the user to "
            "list it in rules.undeclared-dependency.development.",
        ]
    elif library.distributions:
        # A script has an environment of its own, of which the project's lock tells nothing.
        bringer = owners.brought_by(tuple(library.distributions), ships)
        if bringer and manifest.path != place.path:
            message += f' It is only there through "{bringer}".'
        steps = [_how_to_add(library, ships, owners, home), "Or use what is declared already."]
    else:
        message += " No distribution of that name is known here."
        fix = "Use a library that the project has, or make sure that this one exists."
        steps = [
            f"Check that {library.name} is real, and no misspelling. Never install a name on a "
            "guess: anyone can publish a package under it.",
            f"If it is real and wanted, declare its distribution in {where}.",
            "If a declared distribution provides it, ask the user to say so in "
            "rules.undeclared-dependency.import-names.",
        ]
    steps.append(_NO_DODGES)
    return Finding("INW103", place, library.name, message, fix, tuple(steps), imported=imported)


def _how_to_add(library: Library, ships: bool, owners: Owners, home: str) -> str:
    scope = owners.scope
    manifest, names = scope.manifest, library.distributions
    present = [name for name in names if name in scope.local or name in owners.requires]
    name, *others = sorted(present or names, key=lambda one: (len(one), one))
    shown = shown_path(manifest.path, home)
    also = f" It also comes with {', '.join(others)}." if others else ""
    # A name on an index may be a stranger's, where the project has its own code of that name.
    if name in scope.local:
        return f"Add the project's own {name} to the dependencies in {shown}, with its source."
    if not manifest.command:
        return f"Add {name} to {shown if ships else 'the requirements for development'}.{also}"
    if manifest.command.endswith("--script"):
        return f"Run `{manifest.command} SCRIPT {name}`, with this file for SCRIPT.{also}"
    inside = shown_path(manifest.folder, home)
    where = "" if inside == "." else f" in {inside}"
    return f"Run `{manifest.command}{'' if ships else ' --dev'} {name}`{where}.{also}"


def unreadable(problem: Problem, manifest: Manifest, model: Model) -> Finding:
    outcome = "" if manifest.is_complete else ", so no import is compared with this manifest"
    return Finding(
        "INW103",
        place_in(problem.path, problem.position, model),
        f"manifest {shown_path(problem.path, model.config.folder)}",
        f"{problem.reason.rstrip('.')}{outcome}.",
        "Make the list of dependencies readable.",
        ("Correct the file, or list the dependencies in [project] or a requirements file.",),
        WARNING,
        stands_for=PROJECT,
    )


def no_manifest(model: Model) -> Finding:
    return Finding(
        "INW103",
        model.config.place_of(model.config.at / "rules"),
        "no manifest",
        "Some code imports libraries, but no manifest was found to compare them with.",
        "Declare the dependencies, or turn INW103 off.",
        ("List the dependencies in [project] of pyproject.toml, or in requirements.txt.",),
        WARNING,
        stands_for=PROJECT,
    )


def place_in(path: str, position: Position, model: Model) -> Place:
    if isinstance(position, int):
        return Place(path, "", position, 1, position, 1)
    from inwards_engine.config.positions import Positions

    return Positions(path, lenient_text(model.outside.read(path))).place_of(position)
