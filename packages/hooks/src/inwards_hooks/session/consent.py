"""Ask the user before an edit loosens the table or adds a suppression."""

import os
from collections.abc import Iterator
from functools import partial

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.wording import capped
from inwards_engine.compare.comparison import compare
from inwards_engine.compare.snapshot import Snapshot
from inwards_engine.report.runlog import Run
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.listings import SOURCE_SUFFIXES
from inwards_hooks.events import ASK, MAX_MESSAGE, Answer, NotReplayable
from inwards_hooks.guards import config as config_guard
from inwards_hooks.guards.places import Places
from inwards_hooks.guards.replay import text_after
from inwards_hooks.session.configs import project_for
from inwards_hooks.session.messages import lines_of
from inwards_hooks.session.origins import Origin
from inwards_hooks.session.state import Session

_ROOM = MAX_MESSAGE // 3


def question(session: Session) -> Answer:
    event = session.event
    said = list(_loosenings(session))
    hidden = list(_newly_hidden(session))
    session.log(Run(findings=hidden, rejected=() if event.can_ask else hidden))
    if hidden:
        lines = lines_of(hidden, event.project)
        said.append(
            f"add a suppression that hides {capped([x.removesuffix('.') for x in lines], 3)}"
        )
    if not said:
        return Answer()
    what = "; and ".join(said)[:_ROOM].removesuffix(".")
    reason = (
        f"Inwards: this edit would {what}. That is for the user to decide: make the code fit the "
        "rules instead. If it is really needed, stop and ask the user to make the edit."
    )
    return Answer(ASK, reason, question=f"Inwards: this edit would {what}. Allow it?")


def _loosenings(session: Session) -> Iterator[str]:
    configs = list(filter(Places(session.event).is_config, session.event.touched))
    for path, before, after in config_guard.edited_tables(session.event, configs):
        path = os.path.realpath(path)
        checkout = session.checkout_of(path)
        part = Origin(session, checkout).parts.get(path) if checkout else None
        # The agent may take back what it has tightened.
        granted = part.granted.get(path, [part.text]) if part else []
        try:
            how = config_guard.loosenings(path, [before, *granted], after)
        except InwardsError as error:
            how = [f"it could not be used: {error}"]
        if how:
            had, has = (config_guard.table_in(text) is not None for text in (before, after))
            verb = "add" if not had else "loosen" if has else "drop"
            shown = shown_path(path, session.event.project)
            yield f"{verb} [tool.inwards] in {shown}: {'; '.join(how)}"


def _newly_hidden(session: Session) -> Iterator[Finding]:
    for given in dict.fromkeys(change.path for change in session.event.changes):
        path = session.spellings(given)[0]
        is_moved = any(c.path == given != c.source for c in session.event.changes)
        if is_moved or not path.endswith(SOURCE_SUFFIXES):
            continue
        try:
            project, text = project_for(session, path), text_after(session.event, given) or ""
            if not (project and "inwards:" in text) or project.config.agent_suppressions != "deny":
                continue
            check = partial(project.check, [path], baseline=False, advice=False)
            now = check().suppressed if os.path.isfile(path) else []
            then = check({path: text}).suppressed
        except (InwardsError, NotReplayable):
            continue  # The check after the edit still refuses the suppression.
        yield from compare(Snapshot.of([f for f, _ in now]), [f for f, _ in then]).new
