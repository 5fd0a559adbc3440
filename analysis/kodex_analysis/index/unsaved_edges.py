"""The edges of a text that the index does not hold: an editor's, or a commit's."""

from collections import defaultdict
from weakref import WeakKeyDictionary

from kodex_analysis.extraction import ParsedFile, extract
from kodex_analysis.files.paths import name_of
from kodex_analysis.index.reader import IndexReader
from kodex_analysis.resolution.edges import Resolved, resolve_file
from kodex_analysis.resolution.project import FactCache, File, Project, facts_version
from kodex_analysis.resolution.resolver import Resolver
from kodex_analysis.system.caching import Locks
from kodex_analysis.system.symbols import Node

_NO_FILE = 0

_locks = Locks()
_caches: WeakKeyDictionary[IndexReader, tuple[bytes, FactCache]] = WeakKeyDictionary()


def resolve_text(index: IndexReader, parsed: ParsedFile) -> tuple[list[Node], Resolved]:
    """Its nodes, the file's last, and its edges. A node that the index lacks has a negative id."""
    extracted = extract(parsed)
    with _locks.of(index), index.db.snapshot():
        nodes, version, known = _nodes(index, parsed), facts_version(index.db), _caches.get(index)
        if known is None or known[0] != version or known[1].is_full:
            known = _caches[index] = version, FactCache()
        file = File(parsed.path, extracted.facts, [node.id for node in nodes], nodes[-1].is_test)
        known[1].files[_NO_FILE] = file
        resolver = Resolver(Project(index.db, known[1], file))
        return nodes, resolve_file(resolver, _NO_FILE, extracted.sites)


def _nodes(index: IndexReader, parsed: ParsedFile) -> list[Node]:
    path, last = parsed.path, -len(parsed.symbols) - 1
    file = index.place(path) or Node(
        last, "", name_of(path), path, "file", path, 1, 1, 1, None, "", is_test=False
    )
    stored = defaultdict(list)
    for node in reversed(index.nodes_in(path)):
        stored[node.qualified_name].append(node)
    nodes = []
    for position, symbol in enumerate(parsed.symbols):
        namesakes = stored[symbol.qualified_name]
        node = namesakes.pop() if namesakes else file._replace(id=-position - 1, uuid="")
        same = ("qualified_name", "kind", "line", "start_line", "end_line", "signature")
        nodes.append(node._replace(label=symbol.name, **{k: getattr(symbol, k) for k in same}))
    return [*nodes, file]
