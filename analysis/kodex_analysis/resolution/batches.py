"""Resolves stored files, keeping a bounded part of the project in memory between calls."""

import gc
from collections.abc import Collection, Iterable, Mapping
from weakref import WeakKeyDictionary

from kodex_analysis.extraction.facts import Packed
from kodex_analysis.resolution.edges import Resolved, resolve_file
from kodex_analysis.resolution.project import FactCache, Project, facts_version
from kodex_analysis.resolution.resolver import Resolver
from kodex_analysis.resolution.tables import pending_files, store_edges, store_facts
from kodex_analysis.system.database import Database

_resolvers: WeakKeyDictionary[Database, tuple[bytes, FactCache, Resolver]] = WeakKeyDictionary()


def resolve_files(db: Database, file_ids: Iterable[int]) -> list[Resolved]:
    """Only reads, so worker processes can share the work once the facts are committed."""
    resolved = []
    with db.connection:  # One transaction spares each of many small reads its locking.
        version = facts_version(db)
        for file_id in file_ids:
            packed = db.value("SELECT packed FROM facts WHERE file_id = ?", (file_id,))
            resolver = _resolver(db, version)
            resolved.append(resolve_file(resolver, file_id, Packed.read(packed).sites()))
    return resolved


def _resolver(db: Database, version: bytes) -> Resolver:
    if db in _resolvers:
        known_version, cache, resolver = _resolvers.pop(db)
        if known_version == version and not cache.is_full_with(len(resolver.memory)):
            _resolvers[db] = version, cache, resolver
            return resolver
        del cache, resolver
        gc.collect()  # Loaded files are full of cycles, and bulk work turns the collector off.
    cache = FactCache()
    resolver = Resolver(Project(db, cache))
    _resolvers[db] = version, cache, resolver
    return resolver


def update_edges(db: Database, changed: Mapping[int, bytes], removed: Collection[int]) -> None:
    """Every step in this process, within the caller's transaction."""
    store_facts(db, changed, removed)
    try:
        store_edges(db, resolve_files(db, pending_files(db)))
    finally:
        _resolvers.pop(db, None)
