"""Changes to what the code is held to. Any that lets no more through simply applies."""

import os
from typing import NamedTuple

from inwards_engine.base.errors import InwardsError, shown_path
from inwards_engine.base.files import is_inside
from inwards_engine.base.git import conflict_sides, ignored_among
from inwards_hooks.guards import settings
from inwards_hooks.guards.config import loosenings, table_in
from inwards_hooks.session.authors import USER, author_at, changed_at, is_agent
from inwards_hooks.session.configs import nearest_first
from inwards_hooks.session.moves import moved_files, new_names
from inwards_hooks.session.origins import Origin, blank_part
from inwards_hooks.session.record import stamp_at
from inwards_hooks.session.terms import check, check_readable, files_of, project_of, text_at
from inwards_hooks.settings_files import settings_of

CONFIG, BASELINE = 0, 1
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
        changed_by = None
        for kind, path in enumerate(files_of(config)):
            part = self.origin.parts.get(config) or (blank_part(None) if kind == CONFIG else None)
            if part is None:
                break
            held, text = part["terms"][kind], text_at(path)
            if text == held:
                self._note(path, {})
                continue
            granted = [*part["granted"][kind], *self._brought_by_git(path)]
            terms, grants = list(part["terms"]), list(part["granted"])
            author = self._author_of(path)
            how = self._how_loosened(config, kind, [held, *granted], text)
            if how is not None and self._applies(path, how, author):
                is_own = is_agent(author) and not (how or self.tips)
                terms[kind], granted = text, granted if is_own else [text]
                is_new_table = kind == CONFIG and table_in(text) != table_in(held)
                if is_new_table or kind == BASELINE or not is_own:
                    changed_by = author if is_own else USER
                if not (is_own or self.tips) and (is_new_table or kind == BASELINE):
                    self.accepted[path] = how
            grants[kind] = granted
            if table_in(terms[CONFIG]) is None:
                self.origin.parts.pop(config, None)
            else:
                self.origin.parts[config] = {**part, "terms": terms, "granted": grants}
        return changed_by

    def inspect_settings(self) -> None:
        event, head = self.session.event, self.origin.head
        stamps = {
            path: stamp_at(path) for path in settings_of(head["host"], event.project, event.env)
        }
        changed = [path for path in stamps if stamps[path] != head["settings"].get(path)]
        if not changed:
            return
        lost = settings.lost(event, head["wiring"])
        author = max(map(self._author_of, changed), key=lambda one: (is_agent(one), one != USER))
        how = [f"it drops or alters {lost} of Inwards"] * bool(lost)
        if self._applies(changed[0], how, author):
            head["wiring"], head["settings"] = settings.wiring(event), stamps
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
        self, config: str, kind: int, allowed: list[str | None], text: str | None
    ) -> list[str] | None:
        """Return None for a change that neither applies nor is held against anyone."""
        path, part = files_of(config)[kind], self.origin.parts.get(config)
        shown = shown_path(path, self.session.event.project)
        if conflict_sides(text or ""):
            self.notices.append(f"{shown} has a merge conflict, so its last version still applies.")
            return None
        if part is None and not self._takes_over(config):
            is_asked_for = self.tips or not is_agent(self._author_of(path))
            return (
                []
                if is_asked_for and not ignored_among(self.origin.checkout.folder, [path])
                else None
            )
        try:
            check_readable(text)
            if kind == BASELINE:
                how = self._of_baseline(config, allowed, text)
            elif part and part["fault"]:
                how = []
                project_of(config, text or "")
            else:
                how = loosenings(config, allowed, text, lambda: self._moved_names(config))
        except InwardsError as error:
            return None if part and part["fault"] else [f"{_UNUSABLE}: {error}".removesuffix(".")]
        if how and self._is_stashed(path, allowed[0]):
            self.notices.append(f"{shown} is in git's stash, and still applies as it was.")
            return None
        return how

    def _of_baseline(self, config: str, allowed: list[str | None], text: str | None) -> list[str]:
        from inwards_engine.compare.baseline.entries import read_entries
        from inwards_engine.since.loosening import of_baseline

        if text is None:
            return []
        path = files_of(config)[BASELINE]
        read_entries(text, path)
        report = check(config, (self.origin.parts[config]["terms"][CONFIG], None))[0]
        return of_baseline(
            path, [old or "" for old in allowed], text, report, self._moved_names(config)
        )

    def _moved_names(self, config: str) -> dict[str, str]:
        try:
            model = self.origin.model(config)
        except (KeyError, InwardsError):
            return {}
        moves = moved_files(self.origin, model, asks_git=True)
        return new_names(self.origin, model, moves, asks_git=True)

    def _takes_over(self, config: str) -> bool:
        """Would a new config govern code that another does now? A copy of the project would not."""
        folder = os.path.dirname(config)
        for above in nearest_first(config, self.origin.parts)[:1]:
            model = self.origin.model(above)
            package = model.index.package_of(folder) or ""
            if package.partition(".")[0] in model.config.top_packages:
                return True
        marked = (path for other in self.origin.parts for path in self.origin.marks(other))
        return any(is_inside(path, folder) for path in marked)

    def _brought_by_git(self, path: str) -> list[str | None]:
        """Return each version of a file that the commits of others have changed it to."""
        if not self.tips:
            return []
        from inwards_hooks.session.commits import texts_at

        def at(commit: str) -> str | None:
            return texts_at(self.origin.checkout, commit, [path]).get(path) if commit else None

        last = self.origin.last_commit
        return [at(commit) for commit, own in self.tips if at(commit) != at(own or last)]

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
