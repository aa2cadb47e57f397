"""Tell a folder on Python's path that holds other people's libraries from one of the project's."""

import re

from inwards_cli.styles.package_dirs import package_roots
from inwards_engine.base.files import is_inside
from inwards_engine.config.config import Config
from inwards_engine.config.patterns import is_test, top_of
from inwards_engine.graph.model import Model
from inwards_engine.project import Project
from inwards_engine.rules.dependencies.import_names import known_libraries
from inwards_engine.tree.index import Index
from inwards_engine.views.roots import declared_roots, is_tooling

# So many modules do not have the names of well-known libraries by chance.
_FEWEST_WELL_KNOWN = 5
# A project has one version. So many packages with their own were released apart.
_FEWEST_RELEASES = 3
_VERSION = r"""(?m)^__version__ *= *["'](\d.*?)["']"""
_VERSION_MODULES = ("", "__about__", "__version__", "_version", "version")


def bundles_among(roots: list[str], folder: str) -> list[str]:
    """Return the roots that hold libraries. Those go unchecked, so in doubt a root is not one."""
    # The last root is the project's own.
    members = {root: Index([root]).members("") for root in roots[:-1]}
    well_known = [
        root
        for root, names in members.items()
        if len(known_libraries().intersection(names)) >= _FEWEST_WELL_KNOWN
    ]
    rest = [root for root in roots if root not in well_known]
    model = Project(Config.bare(folder, rest), cache=False).model()
    own = [folder, *declared_roots(folder), *package_roots(folder)]
    return well_known + [
        root
        for root in rest[:-1]
        if root not in own
        if len({_version_of(name, model) for name in members[root]} - {""}) >= _FEWEST_RELEASES
        if _only_serves_the_rest(root, model)
    ]


def _version_of(package: str, model: Model) -> str:
    names = (f"{package}.{module}".rstrip(".") for module in _VERSION_MODULES)
    files = (file for name in names for file in model.index.files_of(name))
    stated = (re.search(_VERSION, model.source(file).text) for file in files)
    return next((found[1] for found in stated if found), "")


def _only_serves_the_rest(root: str, model: Model) -> bool:
    """Does a package of the project import from a root, which imports nothing of the project?"""
    inside = {top_of(file.module) for file in model.files if is_inside(file.path, root)}
    tops = filter(None, map(model.index.find, model.index.members("")))
    packages = {top.name for top in tops if top.home and top.folders and not is_tooling(top.name)}
    packages -= inside
    pairs = {
        (top_of(module), top_of(target))
        for module, links in model.graph.all_links().items()
        if not is_test(module)
        for target in links
    }
    is_used = any(user in packages and used in inside for user, used in pairs)
    return is_used and not any(user in inside and used in packages for user, used in pairs)
