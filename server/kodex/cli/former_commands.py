"""What replaces each form of a command that only the Rust kodex had."""

from collections.abc import Sequence
from pathlib import Path

#: By the command, or by a word that follows it.
_REPLACEMENTS = {
    ("cluster-only", ""): "`kodex report` works out the communities.",
    ("workspace", ""): (
        "Run `kodex run` in each project. `kodex list` shows them, and the tool compare_graphs "
        "compares two."
    ),
    ("actor", ""): "`kodex serve` and `kodex lsp` start the service; see `kodex status`.",
    ("install", "aider"): "Aider has no MCP: give it the output of `kodex context`.",
    ("watch", "--debounce"): "`kodex watch` needs no delay.",
    ("watch", "--vault"): "`kodex export --vault FOLDER` writes a vault.",
    ("embed", "--source-pattern"): "`kodex embed` covers the whole project.",
    ("forget", "--ktype"): "Use `kodex forget --type`.",
    **dict.fromkeys(
        [("query", "--graph"), ("path", "--graph"), ("explain", "--graph")],
        "Run the command in the project's folder, without --graph.",
    ),
}


def replacement_for(words: Sequence[str]) -> str:
    """For a command line that was refused. Empty if it is no former one."""
    command, *rest = [word.partition("=")[0] for word in words] or [""]
    found = (_REPLACEMENTS.get((command, word)) for word in ("", *rest))
    return next(filter(None, found), "")


def hint_for_folder(word: str) -> str:
    return f" To index that folder: `kodex run {word}`." if word and Path(word).is_dir() else ""
