CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    language TEXT,          -- NULL for a file that no grammar reads
    is_test INTEGER NOT NULL,
    size INTEGER NOT NULL,
    stamp INTEGER,          -- of its metadata; NULL while that cannot be trusted
    digest BLOB,            -- of its text; NULL for a skipped file
    has_errors INTEGER NOT NULL DEFAULT 0,
    skip_reason TEXT
);

CREATE TABLE sources (file_id INTEGER PRIMARY KEY, compressed BLOB NOT NULL);

CREATE TABLE nodes (
    id INTEGER PRIMARY KEY, -- never used twice
    uuid TEXT NOT NULL,
    label TEXT NOT NULL,
    qualified_name TEXT NOT NULL,
    kind TEXT NOT NULL,
    file_id INTEGER,        -- NULL for a folder
    position INTEGER,       -- in the file's list of symbols; NULL for a file or folder
    line INTEGER NOT NULL,
    start_line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    parent_id INTEGER,      -- the `contains` relation
    signature TEXT NOT NULL,
    doc TEXT NOT NULL
);
CREATE UNIQUE INDEX nodes_by_uuid ON nodes (uuid);
CREATE INDEX nodes_by_label ON nodes (label);
CREATE INDEX nodes_by_file ON nodes (file_id, position);
CREATE INDEX nodes_by_parent ON nodes (parent_id);
CREATE INDEX folders_by_path ON nodes (qualified_name) WHERE file_id IS NULL;

-- Symbols and files that were seen to vanish, until their address is in use again.
CREATE TABLE former (
    path TEXT NOT NULL,
    qualified_name TEXT NOT NULL,
    label TEXT NOT NULL,
    kind TEXT NOT NULL,
    uuid TEXT NOT NULL,     -- a node that has it now is the successor
    PRIMARY KEY (path, qualified_name)
) WITHOUT ROWID;
CREATE INDEX former_by_label ON former (label);

-- The files that an update has written. Only their nodes can have uuids that are not their first.
CREATE TABLE rewritten (file_id INTEGER PRIMARY KEY);
-- The files whose words a first build has yet to put into the search tables.
CREATE TABLE unsearched (file_id INTEGER PRIMARY KEY);
