"""A table in the making, and the account of what was kept."""

import os
import re
from functools import cached_property
from typing import Any

from inwards_cli.migrate.comments import Comment, with_comments
from inwards_cli.pyproject import add_table, table_text
from inwards_engine.base.edits import PlannedEdit
from inwards_engine.base.errors import ConfigError, shown_path
from inwards_engine.base.memo import Memo
from inwards_engine.base.wording import counted, listed
from inwards_engine.config.config import Config
from inwards_engine.config.contracts import CONTRACTS
from inwards_engine.config.discovery import CONFIG_NAME
from inwards_engine.config.specs import Key
from inwards_engine.graph.model import Model
from inwards_engine.project import Project
from inwards_engine.rules.finding import Finding

Contract = dict[str, Any]
_CONTROLS = r"[\x00-\x1f\x7f-\x9f]"


class Conversion:
    """`losses` lists what could not be kept; `notes` is what the user should merely know."""

    def __init__(self, tool: str, source: str, folder: str, roots: list[str]) -> None:
        self.tool = tool
        self.source = source
        self.folder = folder
        self.roots = roots
        self.contracts: list[Contract] = []
        self.rules: dict[str, Any] = {}
        self.comments: list[Comment] = []
        self.losses: list[str] = []
        self.notes: list[str] = []
        # Each takes a whole check, and several steps may ask about the same table.
        self._findings_by_table = Memo(self._check)

    @property
    def path(self) -> str:
        """The pyproject.toml that the table's paths start from."""
        return os.path.join(self.folder, CONFIG_NAME)

    @property
    def table(self) -> dict[str, Any]:
        root = self.roots[0] if len(self.roots) == 1 else self.roots
        contracts = [{k: v for k, v in c.items() if k != "exceptions" or v} for c in self.contracts]
        rules = {"rules": self.rules} if self.rules else {}
        return {"root": root, **rules, "contracts": contracts}

    @property
    def text(self) -> str:
        return table_text(with_comments(self.table, self.comments))

    def edit(self) -> PlannedEdit:
        return add_table(self.path, self.text)

    def summary(self) -> list[str]:
        made = counted(len(self.contracts), "contract")
        return [
            f"Converted {shown_path(self.source)} ({self.tool}) into {made}.",
            *(
                f'  mapped: "{contract["name"]}" ({contract["type"]})'
                for contract in self.contracts
            ),
            *(f"  mapped: the rule {code}" for code in self.rules.get("extend-select", ())),
            *(f"  note: {note}" for note in dict.fromkeys(self.notes)),
            *(f"  not kept: {loss}" for loss in dict.fromkeys(self.losses)),
        ]

    def add(self, contract: Contract) -> None:
        """Add a contract without its unset keys, or list it as lost if it is not a valid one."""
        contract = {key: value for key, value in contract.items() if value is not None}
        name = wanted = " ".join(re.sub(_CONTROLS, " ", contract["name"]).split()) or "unnamed"
        taken = {other["name"] for other in self.contracts}
        for number in range(2, len(taken) + 2):
            name = f"{wanted} ({number})" if name in taken else name
        contract["name"] = name
        try:
            CONTRACTS.read([contract], Key())
        except ConfigError as error:
            self.losses.append(f'"{name}" is skipped: {error.steps[1]}: {error.problem}')
        else:
            self.contracts.append(contract)

    def named(self, finding: Finding) -> Contract:
        return next(own for own in self.contracts if own["name"] == finding.contract)

    @cached_property
    def code(self) -> Model:
        return Project(Config.bare(self.folder, self.roots), cache=False).model()

    def findings(self, code: str = "INW101") -> list[Finding]:
        """Return what the contracts, or another rule, find in the code as it is."""
        if not self.contracts:
            return []
        return [finding for finding in self._findings_by_table[self.text] if finding.code == code]

    def lower_missing_modules(self) -> None:
        """INW010 is on in every table. The old tools have no such check, so it must fail no one."""
        if missing := self.findings("INW010"):
            self.rules.setdefault("severity", {})["INW010"] = "warning"
            names = listed(dict.fromkeys(finding.subject for finding in missing))
            self.notes.append(f"INW010 is lowered to a warning, since it finds no module {names}.")

    def _check(self, text: str) -> list[Finding]:
        return [*Project(Config(self.path, text), cache=False).check(baseline=False).findings]
