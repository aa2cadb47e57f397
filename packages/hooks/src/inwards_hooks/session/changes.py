"""The files of one config that have changed, and the author of each new finding."""

import os
from collections import Counter
from collections.abc import Sequence

from inwards_engine.base.errors import InwardsError
from inwards_engine.compare.snapshot import is_linked
from inwards_engine.graph.model import Model
from inwards_engine.rules.finding import Finding
from inwards_engine.tree.listings import SOURCE_SUFFIXES
from inwards_hooks.session.authors import (
    AGENT,
    OTHER_SESSION,
    USER,
    author_at,
    changed_at,
    is_agent,
    is_newer,
)
from inwards_hooks.session.blame import Verdict, keyed, paths_named, step_of
from inwards_hooks.session.configs import config_of
from inwards_hooks.session.journal import Seen
from inwards_hooks.session.origins import Origin, diagrams_of, entries
from inwards_hooks.session.parts import Part
from inwards_hooks.session.record import stamp_at

# A change in the imported module makes these as often as one in the importer.
_ABOUT_THE_TARGET = ("INW010", "INW102")
_ABOUT_DEPENDENCIES = ("INW103", "INW104")


class Changes:
    """`fresh` has the files that no hook has judged as they are. An empty stamp is a file gone."""

    def __init__(self, origin: Origin, config: str) -> None:
        self.origin, self.config, self.session = origin, config, origin.session
        self.fresh: dict[str, Seen] = {}
        # Who has just changed the terms.
        self.terms_author: str | None = None
        self._owed = self.session.journal.owers

    @property
    def part(self) -> Part:
        return self.origin.parts[self.config]

    @property
    def edited(self) -> dict[str, Seen]:
        return {path: seen for path, seen in self.fresh.items() if is_agent(seen.author)}

    def scan(self, named: Sequence[str] | None = None) -> None:
        """Find the changed files, or take those that the event's call names."""
        if named is not None:
            author = AGENT + self.session.event.agent_id
            self.fresh |= {path: Seen(stamp_at(path), author) for path in named}
            return
        stamps = self._changed()
        last_scan = self.session.last_scan(self.origin.checkout.folder)
        for path in self._from_submodules(stamps.keys() - self.fresh.keys()):
            self.fresh[path] = Seen(stamps[path], USER)
        for path in stamps.keys() - self.fresh.keys():
            has_come = not (self.terms_author or self.part.stamp_of(path))
            moment = changed_at(path, last_scan if has_come else 0)
            self.fresh[path] = Seen(stamps[path], author_at(self.session, path, moment))

    def author_of(self, path: str) -> str | None:
        """Return who has changed a file since it was recorded, if anybody has."""
        stamp = stamp_at(path)
        if stamp == self.part.stamp_of(path):
            return None
        seen = self.fresh.get(path) or self.session.journal.seen.get(path)
        if seen and seen.stamp == stamp and not self.session.accepts_all:
            return seen.author
        return author_at(self.session, path, changed_at(path))

    def is_others(self, path: str) -> bool:
        return not is_agent(self.author_of(path) or AGENT)

    def hold_to(self, verdict: Verdict) -> None:
        """Keep the agent's errors in a verdict its own, whatever changes next."""
        authors = self.authors(verdict)
        keys = keyed(verdict.new).items()
        self._owed |= {key: authors[finding] for finding, key in keys if is_agent(authors[finding])}

    def authors(self, verdict: Verdict) -> dict[Finding, str]:
        """Return the author of each new finding, and of each new suppression."""
        model, keys, unfixed = verdict.model, keyed(verdict.new), self.session.journal.unfixed
        if self.session.accepts_all:
            return dict.fromkeys([*keys, *verdict.rejected], USER)
        # A file's time tells only who wrote it last, and another session may have been before.
        last_scan = self.session.last_scan(self.origin.checkout.folder)
        others = (one for one in self.session.others if one.last_event > last_scan) if keys else ()
        owed = {key: OTHER_SESSION for other in others for key in other.owers} | self._owed
        authors = {
            f: owed.get(key) or owed.get(step_of(f)) or self._cause(f, model)
            for f, key in keys.items()
        }
        for finding in verdict.rejected:
            earlier = unfixed.get(keys.get(finding, ""))
            if earlier and earlier.is_rejected:
                continue
            if self.session.was_approved(finding.path):
                authors[finding] = USER
            elif finding.path in self.fresh:
                authors[finding] = self.fresh[finding.path].author
            else:
                authors[finding] = authors.get(finding) or self._cause(finding, model)
        return authors

    def _cause(self, finding: Finding, model: Model) -> str:
        own = self.fresh.get(finding.path)
        if own and finding.code not in _ABOUT_THE_TARGET:
            return own.author
        if self.terms_author and not own:
            # An agent that tightens the table answers for the files that it has changed.
            return (is_agent(self.terms_author) and self.author_of(finding.path)) or USER
        paths = dict.fromkeys([finding.path, *paths_named([finding], self.part)])
        if finding.path in self.origin.parts:
            del paths[finding.path]
        suspects = [*([own.author] if own else ()), *filter(None, map(self.author_of, paths))]
        if not own and finding.code in _ABOUT_DEPENDENCIES:
            manifests = (p for p in model.outside.files() if is_newer(p, self.origin.record.at))
            suspects += filter(None, (self.author_of(p) for p in manifests if p != self.config))
        suspects = suspects or [seen.author for seen in self.fresh.values() if not self.origin.tips]
        if suspects:
            return min(suspects, key=is_agent)
        session = self.session
        may_have_written = session.call or session.fault or session.journal.turns[-1].reach
        return AGENT + session.event.agent_id if may_have_written and not self.origin.tips else USER

    def take_in(self, verdict: Verdict) -> None:
        """Record the checkout as it is, but for the agent's findings and the files it changed."""
        origin, session, part = self.origin, self.session, self.part
        authors = {path: self.author_of(path) for path in (*session.journal.seen, *self.fresh)}
        own = {path for path, author in authors.items() if is_agent(author)}
        closing = {finding.path for finding in verdict.new if finding.graph}
        # A file that cannot be read has lost its findings only until somebody repairs it.
        unread = {finding.path for finding in verdict.old if finding.code == "INW000"}

        def is_kept(path: str) -> bool:
            is_theirs = authors.get(path) and path not in own and path not in unread
            is_replaced = path in verdict.moves or is_theirs or session.accepts_all
            # What the agent has taken out, it may put back.
            return not is_replaced and (origin.keeps_gone or path in own)

        present = entries(verdict.old, verdict.suppressed, verdict.baselined)
        # What is still there counts once, with the standing that it has now.
        copies = Counter(entry[:4] for entry in present)
        for entry in part.known:
            if is_kept(entry[3]) or (closing and is_linked(entry[:3])):
                copies[entry[:4]] -= 1
                present += [entry] * (copies[entry[:4]] < 0)
        links = {link.path for link in verdict.model.tree.links if not self.is_others(link.path)}
        # Only a file's old mark tells that the agent added the import which closes a cycle.
        origin.learn(part, verdict.model, present, but=own | closing | links)

    def as_seen(self, model: Model, is_whole: bool) -> dict[str, Seen | None]:
        """Return what the journal is to keep of the fresh files: nothing, of those as recorded."""
        for path, seen in self.fresh.items() if self.session.is_logged else ():
            from inwards_hooks.session.marks import line_hashes

            if seen.stamp and (file := model.index.file_at(path)):
                self.fresh[path] = seen._replace(lines=line_hashes(file, model))
        kept: dict[str, Seen | None] = dict(self.fresh)
        for path, seen in self.fresh.items() if is_whole else ():
            if seen.stamp == self.part.stamp_of(path):
                kept[path] = None
        return {
            path: seen for path, seen in kept.items() if seen or path in self.session.journal.seen
        }

    def _from_submodules(self, paths: set[str]) -> set[str]:
        checkout = self.origin.checkout
        if not (paths and checkout.top and os.path.exists(f"{checkout.top}/.gitmodules")):
            return set()
        from inwards_hooks.session.commits import brought_by_submodules

        return brought_by_submodules(paths, checkout)

    def _changed(self) -> dict[str, str]:
        origin, part, seen = self.origin, self.part, self.session.journal.seen
        try:
            model = origin.model(part)
        except InwardsError:
            return {}
        documents, stamps = part.documents.keys() | diagrams_of(model), {}
        for path in {file.path for file in model.files}.union(part.marks, documents, seen):
            stamp = stamp_at(path)
            if stamp != (seen[path].stamp if path in seen else part.stamp_of(path)):
                is_here = origin.session.checkout_of(path) is origin.checkout
                is_own = path.endswith(SOURCE_SUFFIXES) and config_of(origin, path) == self.config
                if is_here and (is_own or path in documents):
                    stamps[path] = stamp
        return stamps
