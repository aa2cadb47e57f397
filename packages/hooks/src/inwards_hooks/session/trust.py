"""Changes to what the code is held to. Any that lets no more through simply applies."""

import os
from typing import NamedTuple

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.files import is_inside
from inwards_engine.base.git import conflict_sides, ignored_among
from inwards_engine.config.patterns import top_of
from inwards_hooks.guards import settings
from inwards_hooks.guards.config import loosenings, table_in
from inwards_hooks.session.authors import USER, author_at, changed_at, is_agent
from inwards_hooks.session.configs import nearest_first
from inwards_hooks.session.origins import Origin
from inwards_hooks.session.parts import Part, files_of, readable, text_at
from inwards_hooks.session.record import stamp_at
from inwards_hooks.settings_files import settings_of

_UNUSABLE = "it cannot be used"


class Loosening(NamedTuple):
    """A change of a config, a baseline or the host's settings that is not in force."""

    path: str
    how: str
    author: str
    is_news: bool

    def complaint(self, folder: str) -> str:
        keeping = ", who can keep it by running `inwards accept`" * (_UNUSABLE not in self.how)
        return (
            f"{shown_path(self.path, folder)} changed in your tool call, and the change is not in "
            f"force: {self.how}. Undo your change, or stop and ask the user{keeping}."
        )

    def remark(self, folder: str) -> str:
        """What is said of a change that is not the agent's."""
        fact = f"{shown_path(self.path, folder)} is not in force as it is now: {self.how}."
        keeping = " If the user wants it so, their next prompt or `inwards accept` applies it."
        return fact + keeping * (_UNUSABLE not in self.how)


class Trust:
    """Judges one checkout's terms, and puts those that apply into its record."""

    def __init__(self, origin: Origin) -> None:
        self.origin, self.session = origin, origin.session
        self.tips = origin.tips
        self.refused: list[Loosening] = []
        # Each file that somebody else changed and that now applies, with how it loosens.
        self.accepted: dict[str, list[str]] = {}
        self.notices: list[str] = []

    def inspect(self, config: str) -> str | None:
        """Return the author of new terms, under which unchanged code may be found wrong."""
        changed_by, parts = None, self.origin.parts
        for path in files_of(config):
            part = parts.get(config) or Part(config)
            held, text = part.terms.get(path), text_at(path)
            if text == held or (path != config and config not in parts):
                self._note(path, {})
                continue
            granted = [*part.granted.get(path, [held]), *self._brought_by_git(path)]
            author, how = self._author_of(path), self._how_loosened(part, path, granted, text)
            if how is not None and self._applies(path, how, author):
                is_own = is_agent(author) and not (how or self.tips)
                are_new_terms = path != config or table_in(text) != table_in(held)
                if are_new_terms or not is_own:
                    changed_by = author if is_own else USER
                if are_new_terms and not (is_own or self.tips):
                    self.accepted[path] = how
                held, granted = text, granted if is_own else [text]
            terms, grants = {**part.terms, path: held}, {**part.granted, path: granted}
            parts[config] = part._replace(terms=terms, granted=grants)
            if table_in(terms[config]) is None:
                del parts[config]
        return changed_by

    def inspect_settings(self) -> None:
        event, start = self.session.event, self.origin.record
        stamps = {
            path: stamp_at(path) for path in settings_of(start.host, event.project, event.env)
        }
        changed = [path for path in stamps if stamps[path] != start.settings.get(path)]
        if not changed:
            return
        lost = settings.lost(event, start.wiring or ())
        author = max(map(self._author_of, changed), key=lambda one: (is_agent(one), one != USER))
        how = [f"it drops or alters {lost} of Inwards"] * bool(lost)
        if self._applies(changed[0], how, author):
            self.origin.record = start._replace(wiring=settings.wiring(event), settings=stamps)
            self.accepted |= {changed[0]: how} if how else {}

    def _author_of(self, path: str) -> str:
        is_approved = self.session.was_approved(path)
        return USER if is_approved else author_at(self.session, path, changed_at(path))

    def _applies(self, path: str, how: list[str], author: str) -> bool:
        """Each loosening stays with its first author, whoever saves the file next."""
        earlier = self.session.journal.loosened.get(path, {})
        authors = {one: earlier.get(one, author) for one in how}
        is_granted = self.session.accepts_all or all(
            who == USER or (self.session.opens_turn and not is_agent(who))
            for who in authors.values()
        )
        applies = is_granted and not any(one.startswith(_UNUSABLE) for one in how)
        self._note(path, {} if applies else authors)
        if not applies:
            self.refused += [Loosening(path, one, authors[one], one not in earlier) for one in how]
        return applies

    def _note(self, path: str, authors: dict[str, str]) -> None:
        if authors != self.session.journal.loosened.get(path, {}):
            self.session.note(loosened={path: authors})

    def _how_loosened(
        self, part: Part, path: str, granted: list[str | None], text: str | None
    ) -> list[str] | None:
        """Return None for a change that neither applies nor is held against anyone."""
        allowed = [part.terms.get(path), *granted]
        shown = shown_path(path, self.session.event.project)
        if conflict_sides(text or ""):
            self.notices.append(f"{shown} has a merge conflict, so its last version still applies.")
            return None
        if part.text is None and not self._takes_over(path):
            is_wanted = self.tips or not is_agent(self._author_of(path))
            is_adopted = is_wanted and not ignored_among(self.origin.checkout.folder, [path])
            return [] if is_adopted else None
        try:
            if path != part.config:
                how = self._of_baseline(part, path, allowed, readable(text))
            elif part.fault:
                how = []
                Part(path, {path: text}).project()
            else:
                how = loosenings(path, allowed, readable(text), lambda: self._moved_names(part))
        except InwardsError as error:
            return None if part.fault else [f"{_UNUSABLE}: {error}".removesuffix(".")]
        if how and self._is_stashed(path, allowed[0]):
            self.notices.append(f"{shown} is in git's stash, and still applies as it was.")
            return None
        return how

    def _of_baseline(
        self, part: Part, path: str, allowed: list[str | None], text: str | None
    ) -> list[str]:
        from inwards_engine.compare.baseline.entries import read_entries
        from inwards_engine.since.loosening import of_baseline

        if text is None:
            return []
        read_entries(text, path)
        report = part._replace(terms={**part.terms, path: None}).check()[0]
        olds = [old or "" for old in allowed]
        return of_baseline(path, olds, text, report, self._moved_names(part))

    def _moved_names(self, part: Part) -> dict[str, str]:
        from inwards_hooks.session.moves import moved

        try:
            model = self.origin.model(part)
        except InwardsError:
            return {}
        return moved(self.origin, model, part.gone_from(model), is_suspect=True, by_hand=True).names

    def _takes_over(self, config: str) -> bool:
        """Would a new config govern code that another does now? A copy of the project would not."""
        origin, folder = self.origin, os.path.dirname(config)
        for above in nearest_first(origin, config)[:1]:
            model = origin.model(origin.parts[above])
            package = model.index.package_of(folder) or ""
            if top_of(package) in model.config.top_packages:
                return True
        return any(is_inside(path, folder) for part in origin.parts.values() for path in part.marks)

    def _brought_by_git(self, path: str) -> list[str | None]:
        """Return each version of a file that the commits of others have changed it to."""
        if not self.tips:
            return []
        from inwards_hooks.session.commits import texts_at

        def at(commit: str) -> str | None:
            return texts_at(self.origin.checkout, commit, [path]).get(path) if commit else None

        last = self.origin.last_commit
        return [text for commit, own in self.tips if (text := at(commit)) != at(own or last)]

    def _is_stashed(self, path: str, held: str | None) -> bool:
        from inwards_hooks.session.commits import texts_at

        checkout = self.origin.checkout
        if not (checkout.top and held):
            return False

        def words_at(commit: str) -> list[str]:
            return texts_at(checkout, commit, [path]).get(path, "").split()

        is_put_back = (text_at(path) or "").split() == words_at("HEAD")
        # A stash keeps untracked files in its third parent.
        return is_put_back and held.split() in map(words_at, ("refs/stash", "refs/stash^3"))
