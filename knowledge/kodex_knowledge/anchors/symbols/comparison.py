"""Whether a symbol that was found is as it was confirmed."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kodex_analysis.equivalence.companions import Companion, companions, texts
from kodex_analysis.equivalence.declared_types import comparable_types
from kodex_analysis.equivalence.shapes import hints_only_refined, shape_of, value_of
from kodex_analysis.renames.excerpts import Excerpt
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.copies import replace
from kodex_analysis.system.symbols import FIELD
from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.code import Code, Definition
from kodex_knowledge.anchors.symbols.constants import (
    Read,
    bindings_checksum,
    constants_read,
    read_by,
)
from kodex_knowledge.anchors.symbols.renames import Renames
from kodex_knowledge.anchors.symbols.take_overs import wrapper_of
from kodex_knowledge.anchors.verdict import ConstantChange, Difference, Verdict
from kodex_knowledge.anchors.versions import SYMBOL_FORMAT, Constant, Version


class Comparison:
    def __init__(self, code: Code, definition: Definition, anchor: Anchor) -> None:
        self._code, self._definition, self._anchor = code, definition, anchor
        self._now = definition.excerpt
        self.renames = Renames(code, anchor, definition, self._name_in)

    def nearest(self) -> Difference:
        """Empty if any version matches; else the difference from the one that is most alike."""
        differences = []
        newest_first = self._anchor.versions[::-1]
        for version in sorted(newest_first, key=lambda v: v.text != self._now.text):
            differences.append(self._difference(version))
            if not differences[-1]:
                return differences[-1]
        lines = set(self._now.text.splitlines())
        return min(
            differences, key=lambda d: (d.text, len(lines ^ set(d.confirmed.text.splitlines())))
        )

    def recorded_in(self, verdict: Verdict, difference: Difference) -> Verdict:
        """The verdict, with what was compared and all the files that took part."""
        code = replace(verdict.code, companions=texts(self.companions), format=SYMBOL_FORMAT)
        if difference.confirmed.constants and not difference.text:
            code = replace(code, constants=tuple(read.constant for read in self.constants))
            verdict = replace(verdict, bindings=bindings_checksum(self._definition.file))
        # An edit to a constant may bring back any version that has this text.
        versions = self._anchor.versions if difference else ()
        paths = self.renames.paths.union(each.path for v in versions for each in v.constants)
        followed = tuple(sorted(self.renames.followed))
        return replace(verdict, code=code, renames=followed, rests_on=tuple(paths))

    @staticmethod
    def _name_in(version: Version) -> str:
        return version.qualified_name

    @cached_property
    def companions(self) -> list[Companion]:
        found, with_overloads = self._definition, self._anchor.versions[-1].has_all_overloads
        return companions(found.file, found.position, overloads=with_overloads)

    @cached_property
    def constants(self) -> list[Read]:
        """Those that the code reads now."""
        last, found = self._anchor.verdict, self._definition
        # Resolving names again after each keystroke would cost more than all the rest.
        is_settled = last and last.state == "fresh" and last.code.constants and self._code.unsaved
        if last and is_settled and last.bindings == bindings_checksum(found.file):
            known = [self._at_its_address(each) for each in last.code.constants]
            if all(known) and self.renames.followed <= set(last.renames):
                return list(filter(None, known))
        return constants_read(self._code, found, self.companions)

    def _difference(self, version: Version) -> Difference:
        is_same = self._same_code(version, version, self._now)
        added, removed = self._member_changes(version)
        others_differ = version.is_complete and not self._same_companions(
            version, version.companions, texts(self.companions), self._own
        )
        return Difference(
            version,
            text=not is_same,
            only_names=is_same is not None,
            members_added=tuple(added),
            members_removed=tuple(removed),
            constants=tuple(self._constant_changes(version)) if is_same else (),
            companions=others_differ,
            wrapper=wrapper_of(self._code, version, self._definition),
        )

    @cached_property
    def _own(self) -> Read:
        return Read(self._definition, self.companions)

    def _same_code(
        self, version: Version, old: Excerpt, new: Excerpt, read: Read | None = None
    ) -> bool | None:
        """None if more than names differ."""
        if old.text == new.text:
            return True
        read = read or self._own
        before, after = (shape_of(e.path, e.text).tokens for e in (old, new))
        is_same = self._explain(version, before, after, read)
        if not is_same and hints_only_refined(old, new):
            before, after = (shape_of(e.path, e.text, hints=False).tokens for e in (old, new))
            return self._explain(version, before, after, read)
        return is_same

    def _explain(
        self, version: Version, before: Sequence[str], after: Sequence[str], read: Read
    ) -> bool | None:
        return self.renames.explain(version, before, after, read.definition, read.companions)

    def _same_companions(
        self, version: Version, old: Sequence[str], new: Sequence[str], read: Read
    ) -> bool:
        def as_code(text: str) -> Excerpt:
            return Excerpt(path=read.definition.path, qualified_name="", kind="", text=text)

        return len(old) == len(new) and all(
            self._same_code(version, as_code(before), as_code(after), read)
            for before, after in zip(old, new, strict=True)
        )

    def _member_changes(self, version: Version) -> tuple[list[str], list[str]]:
        before, after = Counter(version.members), Counter(self._now.members)
        added, removed = list((after - before).elements()), list((before - after).elements())
        for old in list(removed):
            if new := next((n for n in added if self.renames.of_member(version, old, n)), None):
                added.remove(new)
                removed.remove(old)
        return added, removed

    def _constant_changes(self, version: Version) -> Iterator[ConstantChange]:
        # Nearest first, so a rename in one's text is known by the time that it is looked for.
        for old in version.constants:
            read = self._successor(version, old)
            if read is None or not self._same_value(version, old, read):
                yield ConstantChange(old, read.constant if read else None)

    def _successor(self, version: Version, old: Constant) -> Read | None:
        def distance(read: Read) -> tuple[bool, bool]:
            found = read.definition
            return found.symbol.qualified_name != old.qualified_name, found.path != old.path

        names = [old.name, *(new for was, new in sorted(self.renames.followed) if was == old.name)]
        for name in names:
            if namesakes := [r for r in self.constants if r.definition.symbol.name == name]:
                # Several files may have a `default`, which the code reads side by side.
                return min(namesakes, key=distance)
        left = self._at_its_address(old)
        if version.is_complete and (left is None or self._would_be_found(left)):
            # Its name now means something else, unless that is the same under another name.
            known = {each[:2] for each in version.constants}
            new = (read for read in self.constants if read.constant[:2] not in known)
            return next(new, None)
        return left

    def _would_be_found(self, read: Read) -> bool:
        """A resolver that has lost sight of a constant is no reason for an alarm."""
        parsed = self._definition.file.parsed
        is_legible = not (self._code.unsaved or parsed.has_errors)
        return (
            is_legible
            and read.definition.symbol.kind != FIELD
            and bool(parsed.language.rules.forms)
        )

    def _at_its_address(self, constant: Constant) -> Read | None:
        found = self._code.named(constant.path, constant.qualified_name, FIELD)
        is_numbered = bool(constant.companions)
        return read_by(self._definition, found[0], numbered=is_numbered) if found else None

    def _same_value(self, version: Version, old: Constant, read: Read) -> bool:
        new = read.constant
        if version.is_complete and not self._same_companions(
            version, old.companions, new.companions, read
        ):
            return False
        if old.text == new.text:
            return True
        values = [value_of(each.path, each.text) for each in (old, new)]
        types = comparable_types(new.path, old.text, new.text)
        return all(self._explain(version, was, now, read) for was, now in (values, types))
