"""Keeping the search tables in step with the files. The index calls these."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kodex_analysis.embeddings.keys import content_key
from kodex_analysis.index.chunks import Chunk, chunk_code, chunk_document
from kodex_analysis.index.comments import reasons_in
from kodex_analysis.index.file_kinds import (
    DOCUMENT_SUFFIXES,
    MARKDOWN_SUFFIXES,
    is_searchable,
    suffix_of,
)
from kodex_analysis.index.terms import name_terms, text_terms
from kodex_analysis.system.compression import decompress
from kodex_analysis.system.database import ANY_OF, Database, json_list
from kodex_analysis.system.symbols import FIELD, Symbol

#: A chunk's id is its file's id shifted by this, plus its number in the file.
CHUNK_BITS = 13
_MAX_CHUNKS = 1 << CHUNK_BITS


class Prepared(NamedTuple):
    """One file's rows, as plain tuples that cross to another process cheaply."""

    chunks: list[tuple[int, int, int | None, str, int]]
    chunk_terms: list[tuple[str, str]]
    path_terms: str
    name_terms: str
    comments: list[tuple[int, int, str, str]]  # the last is its terms


def prepare(
    path: str, source: bytes, symbols: Sequence[Symbol], language: str | None
) -> Prepared | None:
    """The slow part, for a worker. None for a file that is not worth searching."""
    if language is None and not is_searchable(path, len(source)):
        return None
    lines = source.split(b"\n")
    chunks, chunk_terms = [], []
    for chunk in _chunks(path, lines, symbols):
        text = b"\n".join(lines[chunk.start_line - 1 : chunk.end_line])
        if body := text_terms(text):
            heading = f"{path}\n{chunk.name}\n".encode(errors="replace")
            chunks.append((*chunk, content_key(heading + text)))
            chunk_terms.append((name_terms(chunk.name), body))
    if not chunks:
        return None
    names = {s.name for s in symbols if s.kind != FIELD} or {name for *_, name, _ in chunks}
    path_terms = name_terms(path.removesuffix(suffix_of(path)))
    comments = [
        (*comment, text_terms(comment.text.encode()) + name_terms(_name_at(symbols, comment.line)))
        for comment in reasons_in(path, source)
    ]
    return Prepared(chunks, chunk_terms, path_terms, name_terms(" ".join(sorted(names))), comments)


def prepare_stored(db: Database, file_ids: Iterable[int]) -> list[tuple[int, Prepared | None]]:
    """The same for files whose text and symbols the index holds."""
    files = db.rows(
        "SELECT id, path, language, compressed FROM files JOIN sources ON file_id = id "
        f"WHERE id IN {ANY_OF}",
        (json_list(file_ids),),
    )
    return [
        (file_id, prepare(path, decompress(compressed), _symbols_in(db, file_id), language))
        for file_id, path, language, compressed in files
    ]


def _symbols_in(db: Database, file_id: int) -> list[Symbol]:
    """Without their offsets and texts, which chunks do not need."""
    rows = db.rows(
        "SELECT label, qualified_name, kind, line, start_line, end_line, 0, 0, 0, "
        "(SELECT position FROM nodes AS holder WHERE holder.id = nodes.parent_id), '', '' "
        "FROM nodes WHERE file_id = ? AND position IS NOT NULL ORDER BY position",
        (file_id,),
    )
    return list(map(Symbol._make, rows))


def store(db: Database, batch: Iterable[tuple[int, Prepared | None]]) -> None:
    """Write prepared files, in place of what their ids held."""
    by_id = dict(batch)
    remove(db, by_id)
    # FTS5 starts a new segment whenever a rowid goes down.
    files = [(file_id, rows) for file_id in sorted(by_id) if (rows := by_id[file_id])]
    db.run_many(
        "INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?)",
        (
            (chunk_id, *chunk)
            for file_id, rows in files
            for chunk_id, chunk in enumerate(rows.chunks, file_id << CHUNK_BITS)
        ),
    )
    db.run_many(
        "INSERT INTO chunk_search (rowid, name, body) VALUES (?, ?, ?)",
        (
            (chunk_id, *terms)
            for file_id, rows in files
            for chunk_id, terms in enumerate(rows.chunk_terms, file_id << CHUNK_BITS)
        ),
    )
    db.run_many(
        "INSERT INTO file_search (rowid, path, names, body) VALUES (?, ?, ?, ?)",
        (
            (
                file_id,
                rows.path_terms,
                rows.name_terms,
                "".join(body for _, body in rows.chunk_terms),
            )
            for file_id, rows in files
        ),
    )
    comments = [
        (comment_id, *comment)
        for file_id, rows in files
        for comment_id, comment in enumerate(rows.comments, file_id << CHUNK_BITS)
    ]
    db.run_many("INSERT INTO comments VALUES (?, ?, ?, ?)", (row[:4] for row in comments))
    db.run_many(
        "INSERT INTO comment_search (rowid, body) VALUES (?, ?)", (r[::4] for r in comments)
    )


def remove(db: Database, file_ids: Iterable[int]) -> None:
    for file_id in sorted(file_ids):
        span = chunk_span(file_id)
        if chunk_ids := db.rows("SELECT id FROM chunks WHERE id BETWEEN ? AND ?", span):
            db.run("DELETE FROM chunks WHERE id BETWEEN ? AND ?", span)
            db.run_many("DELETE FROM chunk_search WHERE rowid = ?", chunk_ids)
            db.run("DELETE FROM file_search WHERE rowid = ?", (file_id,))
            gone = db.rows("DELETE FROM comments WHERE id BETWEEN ? AND ? RETURNING id", span)
            db.run_many("DELETE FROM comment_search WHERE rowid = ?", gone)


def chunk_span(file_id: int) -> tuple[int, int]:
    """The first and last id that a chunk of this file can have."""
    return file_id << CHUNK_BITS, (file_id + 1 << CHUNK_BITS) - 1


def _name_at(symbols: Sequence[Symbol], line: int) -> str:
    """A comment seldom names the function that it is in, and a question often does."""
    around = (s.name for s in reversed(symbols) if s.start_line <= line <= s.end_line)
    return next(around, "")


def _chunks(path: str, lines: list[bytes], symbols: Sequence[Symbol]) -> list[Chunk]:
    suffix = suffix_of(path)
    if suffix in DOCUMENT_SUFFIXES:
        chunks = chunk_document(lines, markdown=suffix in MARKDOWN_SUFFIXES)
    else:
        chunks = chunk_code(lines, symbols)
    if len(chunks) > _MAX_CHUNKS:
        rest = Chunk(chunks[_MAX_CHUNKS - 1].start_line, len(lines), None, "")
        chunks[_MAX_CHUNKS - 1 :] = [rest]
    return chunks
