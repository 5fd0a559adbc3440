"""What each release stored still opens whole. record.py wrote the `format-N` folders."""

import json
import shutil
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

import apsw
import pytest

from kodex_knowledge.backups.restore import restore
from kodex_knowledge.store import Store
from kodex_knowledge.store.settings import read_setting
from support.project import Project

# Of a shared note, these are each person's own.
PERSONAL = ("created_at", "updated_at", "validated_at", "evidence", "source", "confidence")


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name)
def release(request, monkeypatch):
    """Notes age and the trash is emptied, so the clock is put back to the recording."""
    with (request.param / "backup.jsonl").open(encoding="utf-8") as backup:
        then = datetime.fromisoformat(json.loads(next(backup))["created_at"]).timestamp()
    now, shift = time.time, time.time() - then
    monkeypatch.setattr(time, "time", lambda: now() - shift)
    return request.param


@pytest.fixture
def shop(release, tmp_path):
    """The recorded repository, with the mark that kodex left in it."""
    Project(tmp_path, git=False).git("clone", "-qb", "main", release / "shop.bundle", "shop")
    shop = Project(tmp_path / "shop")
    (tables,) = (release / "home/tables").iterdir()
    shop.write(".git/kodex-project", tables.stem)
    return shop


@pytest.fixture
def old_home(release, shop, home):
    """The recorded home, as if it had been used in `shop`."""
    shutil.copytree(release / "home", home / ".kodex")
    with closing(apsw.Connection(str(home / ".kodex/knowledge.db"))) as db:
        db.execute("UPDATE checkouts SET root = ?", (str(shop.root),))
    return home / ".kodex"


def recorded(release):
    return json.loads((release / "notes.json").read_text(encoding="utf-8"))


def as_far_as(old, new):
    """`new` less the keys that `old` lacks, as answers may grow."""
    if isinstance(old, dict):
        return {key: as_far_as(old[key], new.get(key)) for key in old}
    if isinstance(old, list) and len(old) == len(new or ()):
        return list(map(as_far_as, old, new))
    return new


def assert_answers(shop, notes, but=()):
    assert notes
    for note in notes:
        note = {key: value for key, value in note.items() if key not in but}
        for anchor in note["anchors"]:
            for derived in ("reason", "diff", "candidates", "node_uuid"):
                anchor.pop(derived, None)
        assert as_far_as(note, shop.note(note["uuid"])) == note


def assert_whole(shop, release):
    assert_answers(shop, recorded(release))
    ports = shop.call("query_tables", sql="SELECT name, port FROM ports ORDER BY name")
    assert ports["rows"] == [["admin", 8443], ["web", 80]]
    assert "charge" in json.dumps(shop.call("find_callers", label="ship"))
    assert "Launch plan" in json.dumps(shop.call("recall", query="Monday"))
    assert read_setting("notes.shared") is True


def test_a_home_opens_whole(release, shop, old_home):
    assert_whole(shop, release)
    shop.call("unforget", uuid="staging-is-down-on-fridays")
    assert shop.note("staging-is-down-on-fridays")["description"] == "It is rebuilt then."


def test_a_migration_keeps_every_row_that_people_wrote(release, old_home):
    tables = ("projects", "notes", "note_history", "links", "anchors", "added_edges")

    def rows(connection, table):
        names = [column[1] for column in connection.execute(f"PRAGMA table_info({table})")]
        found = connection.execute(f"SELECT * FROM {table}")
        return [dict(zip(names, row, strict=True)) for row in found]

    with closing(apsw.Connection(str(old_home / "knowledge.db"))) as db:
        before = {table: rows(db, table) for table in tables}
    with closing(Store().db) as db:
        assert as_far_as(before, {table: rows(db.connection, table) for table in tables}) == before


def test_a_text_backup_restores_whole(release, shop, home):
    restore(release / "backup.jsonl")
    assert "Open on Monday." in (home / ".kodex/vault/_NOTE_Launch_plan.md").read_text()
    assert_whole(shop, release)


def test_shared_notes_and_their_confirmations_need_no_home(release, shop):
    shared = [note for note in recorded(release) if note.get("shared")]
    assert {note["anchors"][0]["state"] for note in shared} == {"fresh", "changed"}
    assert_answers(shop, shared, but=PERSONAL)
    assert shop.git("status", "--porcelain") == ""
