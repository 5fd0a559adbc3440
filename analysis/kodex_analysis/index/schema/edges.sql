CREATE TABLE edges (
    file_id INTEGER NOT NULL,   -- where the edge is written
    source_id INTEGER NOT NULL,
    target_id INTEGER NOT NULL,
    relation TEXT NOT NULL,     -- calls, references, imports, inherits, overrides
    line INTEGER NOT NULL,
    evidence TEXT               -- NULL for a certain edge; else why it is probable
);
CREATE INDEX edges_by_file ON edges (file_id);
CREATE INDEX edges_by_source ON edges (source_id);
CREATE INDEX edges_by_target ON edges (target_id);

-- Uses of a name that reach no node, or may also mean one that they have no edge to.
CREATE TABLE unresolved (
    file_id INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    line INTEGER NOT NULL,
    external INTEGER NOT NULL,  -- seems to leave the project
    kind TEXT NOT NULL,         -- call or reference; doubt, for a call that has probable edges
    library_name TEXT           -- dotted, as it is imported; NULL if no import or type proves it
);
CREATE INDEX unresolved_by_file ON unresolved (file_id);
CREATE INDEX unresolved_by_name ON unresolved (name);

-- What extraction found in each parsed file.
CREATE TABLE facts (
    file_id INTEGER PRIMARY KEY,
    packed BLOB NOT NULL,       -- see extraction.facts.Packed
    node_ids BLOB NOT NULL,     -- of its symbols in order, then of the file
    is_test INTEGER NOT NULL
);

-- Which files hold a path, a global name, an extension of a type or a method of some name.
CREATE TABLE announced (
    key TEXT NOT NULL,
    file_id INTEGER NOT NULL,
    PRIMARY KEY (key, file_id)
) WITHOUT ROWID;

CREATE TABLE dependencies (
    file_id INTEGER PRIMARY KEY,
    reads BLOB,                 -- fingerprints of all that its edges rest on; NULL until resolved
    failure TEXT,               -- the fault in kodex that left it without edges
    linked_after TEXT           -- the generation before the one that last drew its edges
);
CREATE INDEX dependencies_that_failed ON dependencies (failure) WHERE failure IS NOT NULL;
CREATE INDEX dependencies_by_generation ON dependencies (linked_after);
CREATE INDEX dependencies_pending ON dependencies (file_id) WHERE reads IS NULL;

-- The configuration files that the edges were drawn with.
CREATE TABLE configs (path TEXT PRIMARY KEY, digest BLOB) WITHOUT ROWID;
