"""From the log to notes."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kodex_analysis.extraction.registry import language_for
from kodex_analysis.git.blobs import read_blobs
from kodex_analysis.git.diffs import FileDiff
from kodex_analysis.git.partial import fetch_blobs
from kodex_analysis.git.runner import GitError, run_git
from kodex_analysis.history import messages
from kodex_analysis.history.commits import Change, Commit
from kodex_analysis.index import Index
from kodex_analysis.system.prose import shorten
from kodex_analysis.system.symbols import Node
from kodex_knowledge.notes import Note
from kodex_knowledge.sources.history.log import is_shallow, read_commits, read_patches, window
from kodex_knowledge.sources.history.note_types import Meaning, classify
from kodex_knowledge.sources.history.past import parse_version
from kodex_knowledge.sources.history.touched import Touched, touched_code
from kodex_knowledge.sources.source_notes import SourceNotes

CONFIDENCE = 0.5
#: A commit that passes one of these is a sweep: it says little about any one place.
MOST_FILES = 40
MOST_SYMBOLS = 12

_BATCH = 50  # commits to one transaction, which other writers wait for
_LONGEST_BODY = 2_000
_IDENTIFIER = re.compile(r"\w+(?:_|[A-Z])\w+")
_REVERT_SUBJECT = re.compile(r'revert(?:s|ed)?\b:?\s*(?:"(.*)".*|(.*))', re.IGNORECASE)


class _Candidate(NamedTuple):
    commit: Commit
    meaning: Meaning
    changes: list[Change]  # to the product's files
    paths_today: list[str]


def harvest_commits(
    source_notes: SourceNotes, index: Index, head: str, max_commits: int, known_head: str | None
) -> None:
    """The last commits by people up to `head`, less those that `known_head` holds."""
    since = ("--ignore-missing", f"^{known_head}") if known_head else ()
    count = window(index.root, max_commits, *since, head)
    commits = read_commits(index.root, f"--max-count={count}", *since, head)
    tried = _reverted(index.root, commits)
    reverted = {original.sha for originals in tried.values() for original in originals}
    source_notes.retire(
        filter(None, (source_notes.notes.from_source("commit", sha) for sha in reverted))
    )
    fresh = []
    for candidate in _candidates(commits, is_shallow(index.root)):
        known = source_notes.notes.from_source("commit", candidate.commit.sha)
        if known and not source_notes.has_retired(known):
            source_notes.tally.unchanged += 1
        elif candidate.commit.sha not in reverted:
            fresh.append(candidate)
    fresh.reverse()
    listed = {commit.sha for commit in commits}
    for start in range(0, len(fresh), _BATCH):
        prepared = [
            (candidate.commit, note, source_notes.prepare(note, code))
            for candidate, code in _locate(index, fresh[start : start + _BATCH])
            for note in [_note_of(candidate, tried.get(candidate.commit.sha, []))]
        ]
        with source_notes.notes.db.transaction():
            for commit, note, keep in prepared:
                if _take_over_twin(source_notes, commit, note, listed):
                    keep()


def retire_abandoned(source_notes: SourceNotes, root: Path) -> None:
    """Commits that were reworded, squashed or reset away, and that no branch holds.

    All are asked for, as a squashed branch is deleted long after it was left. One that this
    clone lacks may be another clone's, and stays.
    """
    live = source_notes.notes.where("source = 'commit' AND status != 'obsolete'")
    if notes := {note.source_key: note for note in live if note.source_key}:
        options = ("--ignore-missing", "--stdin", "--not", "--all", "--")
        listing = run_git(root, "rev-list", *options, stdin="\n".join([*notes, ""]).encode())
        source_notes.retire(notes[sha] for sha in listing.decode().split() if sha in notes)


def _reverted(root: Path, commits: Sequence[Commit]) -> dict[str, list[Commit]]:
    """For each revert, the commits that it took back, as far as this clone has them."""
    named = {c.sha: shas for c in commits if (shas := tuple(messages.reverted_commits(c.body)))}
    wanted = [sha for shas in named.values() for sha in shas]
    found = read_commits(root, "--no-walk", "--ignore-missing", *wanted) if wanted else []
    return {sha: [c for c in found if c.sha.startswith(shas)] for sha, shas in named.items()}


def _candidates(commits: Sequence[Commit], shallow: bool) -> Iterator[_Candidate]:
    moved: dict[str, str] = {}  # by the commits after this one
    for commit in commits:
        meaning = classify(commit.subject, commit.body)
        changes = commit.product_changes
        # The first commit of a shallow clone seems to add every file.
        unreadable = messages.is_bot(commit.author) or (shallow and not commit.parents)
        is_sweep = len(commit.changes) > MOST_FILES or len(changes) > messages.MOST_PRODUCT_FILES
        if meaning and not unreadable and not is_sweep and (changes or not commit.changes):
            changes = [change for change in changes if change.status != "D"]
            paths = [moved.get(change.new_path, change.new_path) for change in changes]
            yield _Candidate(commit, meaning, changes, paths)
        for change in commit.changes:
            if change.status == "R":
                moved[change.old_path] = moved.get(change.new_path, change.new_path)


def _locate(index: Index, batch: Sequence[_Candidate]) -> Iterator[tuple[_Candidate, list[Node]]]:
    """Each commit that still has a place in the code, with that place."""
    code = [change for found in batch for change in found.changes if language_for(change.new_path)]
    try:
        fetch_blobs(index.root, (blob for it in code for blob in (it.old_blob, it.new_blob)))
    except GitError:  # a partial clone then has no old versions to tell the symbols by
        yield from ((found, files) for found in batch if (files := _files(index, found)))
        return
    paths = {path for change in code for path in (change.old_path, change.new_path)}
    patches = read_patches(index.root, [found.commit.sha for found in batch], paths)
    blobs = read_blobs(index.root, (change.new_blob for change in code))
    for candidate in batch:
        nodes = _changed_code(index, candidate, patches.get(candidate.commit.sha, []), blobs)
        if 0 < len(nodes) <= MOST_SYMBOLS or not candidate.commit.changes:
            yield candidate, nodes
        elif messages.is_revert(candidate.commit.subject, candidate.commit.body):
            yield candidate, _files(index, candidate)  # that its code has gone is its point


def _files(index: Index, candidate: _Candidate) -> list[Node]:
    return list(filter(None, map(index.place, candidate.paths_today)))


def _changed_code(
    index: Index, candidate: _Candidate, patch: list[FileDiff], blobs: dict[str, bytes]
) -> list[Node]:
    diffs = {diff.path: diff for diff in patch if diff.hunks}
    touched: list[Touched] = []
    for change, path_today in zip(candidate.changes, candidate.paths_today, strict=True):
        if language_for(change.new_path):
            diff = diffs.get(change.new_path)
            if diff and (then := parse_version(change.new_path, blobs.get(change.new_blob))):
                touched += touched_code(index, diff, then, path_today)
        elif candidate.meaning.declared:
            touched.append(Touched(path_today, index.place(path_today)))
    nodes = [node for _, node in touched if node and not node.is_test]
    gone = {name for name, node in touched if node is None}
    # Once what a commit was about has gone, the rest that it touched would only mislead.
    if len(gone) > len(nodes) or not gone.isdisjoint(_IDENTIFIER.findall(candidate.commit.subject)):
        return []
    symbols = [node for node in nodes if node.kind != "file"]
    return list({node.address: node for node in symbols or nodes}.values())


def _note_of(candidate: _Candidate, tried: Sequence[Commit]) -> Note:
    commit = candidate.commit
    title, text = _wording(commit, tried)
    return Note(
        title=title,
        description=shorten(text, _LONGEST_BODY) or title,
        type=candidate.meaning.type,
        confidence=CONFIDENCE,
        tags=("git-commit", _tag_of(commit)),
        evidence=f"commit:{commit.sha}",
        source="commit",
        source_key=commit.sha,
        created_at=commit.time,
    )


def _tag_of(commit: Commit) -> str:
    return f"commit:{commit.sha[:7]}"


def _take_over_twin(
    source_notes: SourceNotes, commit: Commit, note: Note, listed: set[str]
) -> bool:
    """False if the same change has a note under another commit that is still there.

    A rebase or a cherry-pick gives a commit a new id, but keeps its subject and its time.
    """
    titles = (" ".join(each.split()).casefold() for each in (note.title, commit.subject))
    same = (
        "source = 'commit' AND folded_title IN (?, ?) AND (created_at = ? OR instr(tags, ?))",
        (*titles, commit.time, _tag_of(commit)),
    )
    twins = source_notes.notes.where(*same) + source_notes.notes.forgotten(*same)
    if twins and all(twin.source_key != commit.sha for twin in twins):
        if twins[0].source_key in listed:
            return False
        source_notes.rekey(twins[0], commit.sha)
    return True


def _wording(commit: Commit, tried: Sequence[Commit]) -> tuple[str, str]:
    """A title and a text. A revert's own subject would read as praise of what it dropped."""
    reason = messages.explanation(commit)
    revert = _REVERT_SUBJECT.fullmatch(commit.subject)
    if not revert or not (what := revert[1] or revert[2]):
        return commit.subject, reason
    if again := _REVERT_SUBJECT.fullmatch(what):
        return f"Dropped, then brought back: {again[1] or again[2]}", reason
    # Only git's own wording is known to name the old change, and not the way back from it.
    title = f"Tried and dropped: {what}" if revert[1] else commit.subject
    parts = [f"Why it was dropped: {reason}" if reason else "The revert gives no reason."]
    parts += [
        f"What was tried, in {old.sha[:8]}: {old.subject}\n{messages.explanation(old)}".strip()
        for old in tried
    ]
    return title, "\n\n".join(parts)
