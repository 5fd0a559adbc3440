"""The disposable database of one checkout's files, symbols and edges."""

from kodex_analysis.index.index import Index
from kodex_analysis.index.lookup import UnknownSymbolError
from kodex_analysis.index.results import Former, Progress, SkippedFile, UpdateSummary
from kodex_analysis.index.stages import Stage

__all__ = [
    "Former",
    "Index",
    "Progress",
    "SkippedFile",
    "Stage",
    "UnknownSymbolError",
    "UpdateSummary",
]
