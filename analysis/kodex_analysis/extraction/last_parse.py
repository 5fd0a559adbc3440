"""The file that was indexed last is mostly the one whose notes are judged next."""

from kodex_analysis.extraction.parsed_file import ParsedFile, parse_if_code

_kept: list[ParsedFile] = []


def keep(parsed: ParsedFile) -> None:
    """Without its outline, which extraction has written to."""
    bare = ParsedFile(
        parsed.path, parsed.source, parsed.language, parsed.tree, is_repaired=parsed.is_repaired
    )
    bare.symbols = parsed.symbols
    _kept[:] = [bare]


def parse_unless_kept(path: str, source: bytes) -> ParsedFile | None:
    same = (each for each in _kept.copy() if (each.path, each.source) == (path, source))
    return next(same, None) or parse_if_code(path, source)
