"""Record what a release stores, for test_formats.py: `python record.py PATH/TO/kodex FOLDER`.

Run it once for each released format. What it wrote is never edited.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

BILLING = """\
LIMIT = 3


def charge(card, amount):
    if amount > LIMIT:
        raise ValueError(amount)
    return card.bill(amount, currency="EUR")


def refund(card, amount):
    receipt = card.credit(amount)
    receipt.send(card.owner)
    return receipt


def total(lines):
    return sum(line.price * line.count for line in lines)


def ship(order):
    return order.carrier.book(order.address, days=2)


def legacy_export(rows):
    return "|".join(str(row) for row in sorted(rows))


class Cart:
    def add(self, item):
        self.items.append(item)
        return len(self.items)
"""


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def call(tool, **arguments):
    return json.loads(run(KODEX, "call", tool, json.dumps(arguments)))


def learn(title, description, *at, **more):
    arguments = {"title": title, "description": description, "related_nodes": at, **more}
    uuids.append(call("learn", **arguments)["uuid"])
    return uuids[-1]


def commit(subject, old="", new=""):
    code = Path("billing.py")
    code.write_text(code.read_text().replace(old, new))
    run("git", "add", "-A")
    run("git", "commit", "-qm", subject)
    run(KODEX, "update")


def use_places_and_rules():
    learn("Large amounts are refused", "The bank would hold them.", "billing.py:5-6")
    learn("The web port is fixed", "The firewall opens only 80.", "deploy.yaml::web.port")
    learn("Docs are short", "Nobody scrolls.", "docs/*.md", shared=True)
    learn("Pickle is not allowed", "It runs code.", "library:pickle", only_from=[], shared=True)
    learn("Only the shop refunds", "It keeps the books.", "refund", only_from=["billing.py"])
    ports = ("deploy.yaml::web.port", "docs/ports.md")
    learn("The ports are listed", "Operations read it.", *ports, changes_together=True, shared=True)
    learn("An empty total is 0", "Not None.", "total", proved_by=["test_empty"], shared=True)
    Path(".kodex/notes/by-hand.md").write_text("---\nat: LIMIT\n---\n# The bank sets the limit\n")
    uuids.append(call("get_knowledge", uuid="the-bank-sets-the-limit")["uuid"])


def use():
    run("git", "init", "-qb", "main")
    Path("billing.py").write_text(BILLING)
    Path("test_billing.py").write_text("def test_empty():\n    assert total([]) == 0\n")
    Path("deploy.yaml").write_text("web:\n  port: 80\n")
    Path("docs").mkdir()
    Path("docs/ports.md").write_text("# Ports\n\n| name | port |\n|---|---|\n| web | 80 |\n")
    commit("Open the shop")
    charge = learn("Never retry a charge", "The bank bills every attempt.", "charge", tags=["bank"])
    refund = learn("Refunds mail a receipt", "Квитанция уходит владельцу.", "refund")
    total = learn("Totals leave out tax", "Tax is added at checkout.", "total", type="decision")
    learn("The export is sorted", "The importer bisects it.", "legacy_export")
    learn("Docs are in English", "Translations lag.", "docs")
    learn("Money is counted in cents", "Floats drift.", "billing.py", enforce="required")
    learn("Prefer small commits", "They are easier to revert.", **{"global": True})
    learn("Staging is down on Fridays", "It is rebuilt then.")
    call("forget", uuid=uuids.pop())
    call("mark_obsolete", uuid=learn("Orders arrive by fax", "Poll the modem."), reason="No fax")
    call("update_knowledge", uuid=total, description="Tax is added by the till.")
    call("link_knowledge", source_uuid=refund, target_uuid=charge, relation="depends_on")
    ship = learn("Shipping takes two days", "The carrier promises it.", "ship", shared=True)
    cart = learn("A cart keeps duplicates", "Each is a line of its own.", "Cart.add", shared=True)
    call("link_knowledge", source_uuid=cart, target_uuid=ship, relation="supports")
    use_places_and_rules()
    call("add_edge", source="charge", target="ship", relation="calls", description="By a queue")
    call("save_note", title="Launch plan", content="Open on Monday.")
    run(KODEX, "tables", "import", "docs/ports.md")
    call("write_table", table="ports", rows=[{"name": "admin", "port": "8443"}])
    commit("Share notes")
    commit("Rename refund", "def refund", "def pay_back")
    commit("Book express", "days=2", "days=2, express=True")
    call("validate_knowledge", uuid=ship, note="Express is two days too.")
    commit("Bill in dollars", "EUR", "USD")
    commit("Count from zero", "len(self.items)", "len(self.items) - 1")
    export = BILLING[BILLING.index("def legacy_export") : BILLING.index("class Cart")]
    commit("Drop the export", export)
    run(KODEX, "config", "set", "notes.shared", "true")


if __name__ == "__main__":
    KODEX, target, uuids = sys.argv[1], Path(sys.argv[2]).resolve(), []
    with tempfile.TemporaryDirectory() as scratch:
        home, shop = Path(scratch, ".kodex"), Path(scratch, "shop")
        os.environ.update(HOME=scratch, KODEX_HOME=str(home))
        for role in ("AUTHOR", "COMMITTER"):
            os.environ.update({f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.com"})
        shop.mkdir()
        os.chdir(shop)
        use()
        notes = [call("get_knowledge", uuid=uuid) for uuid in uuids]
        answers = json.dumps(notes, indent=1, ensure_ascii=False)
        (target / "notes.json").write_text(f"{answers}\n", encoding="utf-8")
        run(KODEX, "backup", target / "backup.jsonl")
        run("git", "bundle", "create", "-q", target / "shop.bundle", "main")
        derived = ("index", "lookalikes", "backups", "service", "locks", "*-shm", "*.lock")
        shutil.copytree(home, target / "home", ignore=shutil.ignore_patterns(*derived))
