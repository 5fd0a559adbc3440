"""From a project's documents to notes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from kodex_analysis.files.paths import folder_of
from kodex_analysis.index import Index, UnknownSymbolError
from kodex_analysis.system.errors import KodexError
from kodex_analysis.system.prose import shorten
from kodex_analysis.system.symbols import Node
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.formats.digests import digest_of
from kodex_knowledge.formats.front_matter import FrontMatter, read_front_matter
from kodex_knowledge.formats.markdown import plain_text, read_text
from kodex_knowledge.notes import Note
from kodex_knowledge.notes.links import Links
from kodex_knowledge.notes.note import SCOPED_TAG
from kodex_knowledge.sources.documents.blocks import as_markdown
from kodex_knowledge.sources.documents.decisions import read_decision, successors_among
from kodex_knowledge.sources.documents.kinds import Document, Kind, kind_of
from kodex_knowledge.sources.documents.readme import overview_of
from kodex_knowledge.sources.documents.rules import MOST_RULES, Rule, rules_in
from kodex_knowledge.sources.documents.scopes import scope_of
from kodex_knowledge.sources.mentions import named_code
from kodex_knowledge.sources.source_notes import SourceNotes, fitted

CONFIDENCE = 0.7
OVERVIEW_CONFIDENCE = 0.6
PROPOSAL_CONFIDENCE = 0.5

_SAME_NOTE_LIKENESS = 75
_LONGEST_FULL_TITLE = 200

Texts = Mapping[Document, FrontMatter]


def harvest_documents(
    source_notes: SourceNotes, checkout: Checkout, documents: Sequence[Document]
) -> None:
    """A key is the document's path; for a rule, then `#` and a digest of its words."""
    index = checkout.index
    texts = _read_all(source_notes, index, documents)
    unread = {document.path for document in documents if document not in texts}
    decisions = [
        read_decision(document.path, matter)
        for document, matter in _of_kind(texts, "decision").items()
        if matter.fields or matter.body.strip()
    ]
    successors = successors_among(decisions)
    found = list(_overview(checkout.name, _of_kind(texts, "readme")))
    rules = _rules(_of_kind(texts, "rules"))
    found += [note for note, _ in rules]
    for decision in decisions:
        ended = decision.ended or decision.path in successors
        note = _note(decision.path, decision.title, decision.text, "decision", "adr")
        confidence = PROPOSAL_CONFIDENCE if decision.proposed else CONFIDENCE
        found.append(replace(note, status="obsolete" if ended else "active", confidence=confidence))
    code = {note.source_key: named_code(index, note.description, _path(note)) for note in found}
    places = {scope: list(_places(checkout, scope)) for scope in {scope for _, scope in rules}}
    for note, scope in rules:
        code[note.source_key] = list(dict.fromkeys([*places[scope], *code[note.source_key]]))
    prepared = [(n.source_key, source_notes.prepare(n, code[n.source_key])) for n in found]
    with source_notes.notes.db.transaction():
        known = [
            n for n in source_notes.under("document", "") if _is_ours(n) and _path(n) not in unread
        ]
        source_notes.retire(_carry_over(source_notes, known, found))
        kept = {key: keep() for key, keep in prepared}
        for path, successor in successors.items():
            _link(source_notes, kept[path], kept[successor])


def _read_all(source_notes: SourceNotes, index: Index, documents: Sequence[Document]) -> Texts:
    texts = {}
    for document in documents:
        path = document.path
        try:
            texts[document] = read_front_matter(read_text(index.root / path), path, lenient=True)
        except KodexError as error:
            source_notes.tally.problems.append(str(error))
    return texts


def _of_kind(texts: Texts, kind: Kind) -> Texts:
    return {document: text for document, text in texts.items() if document.kind == kind}


def _overview(project_name: str, readmes: Texts) -> Iterator[Note]:
    for (path, *_), text in islice(readmes.items(), 1):
        if overview := overview_of(as_markdown(path, text.body)):
            title = f"{project_name} project overview"
            note = _note(path, title, overview, "architecture", "readme")
            yield replace(note, confidence=OVERVIEW_CONFIDENCE)


def _rules(files: Texts) -> list[tuple[Note, tuple[str, ...]]]:
    """Each with the places that it is for. Files for different agents often repeat one another."""
    found: dict[tuple[str, tuple[str, ...]], tuple[str, Rule]] = {}
    for document, text in files.items():
        scope = scope_of(document.home, text.fields)
        for rule in islice(rules_in(text.body), MOST_RULES):
            digest = digest_of(rule.words.casefold().split())
            if (digest, ()) not in found:
                found.setdefault((digest, scope), (document.path, rule))
    titles = Counter(rule.title.casefold() for _, rule in found.values())
    notes = []
    for (digest, scope), (path, rule) in found.items():
        limit = f"For {', '.join(f'`{place}`' for place in scope)}. " if scope else ""
        title = rule.title
        if titles[title.casefold()] > 1:
            title = shorten(plain_text(limit + rule.text), _LONGEST_FULL_TITLE)
        note = _note(path, title, limit + rule.text, rule.type, "rule")
        where = f"{path}, under “{shorten(rule.heading, 100)}”" if rule.heading else path
        tags = (*note.tags, *[SCOPED_TAG] * bool(scope))
        notes.append(
            (replace(note, source_key=f"{path}#{digest}", evidence=where, tags=tags), scope)
        )
    return notes


def _places(checkout: Checkout, scope: Sequence[str]) -> Iterator[Node]:
    for place in scope:
        with suppress(UnknownSymbolError):  # no file is of that kind yet; the text still names it
            yield checkout.index.place(place.rstrip("/")) or checkout.anchors.locate(place)


def _note(path: str, title: str, text: str, note_type: str, tag: str) -> Note:
    return fitted(
        Note(
            title=title,
            description=text,
            type=note_type,
            confidence=CONFIDENCE,
            tags=(tag,),
            evidence=path,
            source="document",
            source_key=path,
        )
    )


def _carry_over(
    source_notes: SourceNotes, known: Sequence[Note], found: Sequence[Note]
) -> list[Note]:
    """A reworded rule or a renamed file keeps its note. Returns the notes left with no source."""
    known_keys, found_keys = ({note.source_key for note in notes} for notes in (known, found))
    left = [note for note in known if note.source_key not in found_keys]
    new = [note for note in found if note.source_key not in known_keys]
    if not left or not new:
        return left
    pairs = [
        (_likeness(old, note), old, note)
        for old in left
        for note in new
        if old.tags[:1] == note.tags[:1]
    ]
    for likeness, old, note in sorted(pairs, key=lambda pair: -pair[0]):
        same_place = folder_of(_path(old)) == folder_of(_path(note))
        is_edit = likeness >= _SAME_NOTE_LIKENESS and same_place and old.status != "obsolete"
        if (is_edit or likeness == 100) and old in left and note in new:
            source_notes.rekey(old, note.source_key or "")
            left.remove(old)
            new.remove(note)
    return left


def _likeness(old: Note, new: Note) -> float:
    from rapidfuzz.fuzz import ratio

    # The same rule under other headings is the same note, also if it was forgotten.
    if _path(old) == _path(new) and new.description.endswith(f" {old.description}"):
        return 100
    return ratio(old.description[:2_000], new.description[:2_000])


def _link(source_notes: SourceNotes, old: Note, successor: Note) -> None:
    if old.status == "obsolete" and not old.forgotten_at and not successor.forgotten_at:
        source_notes.notes.change(old, "superseded", superseded_by=successor.uuid)
        Links(source_notes.notes).add(successor, old, "supersedes")


def _path(note: Note) -> str:
    key = note.source_key or ""
    return key if kind_of(key) else key.rpartition("#")[0]


def _is_ours(note: Note) -> bool:
    """Files given to `kodex add` are documents too; their keys are addresses."""
    return not (note.source_key or "").startswith("file:")
