import json
import os
import shutil
import subprocess

import pytest

from kodex.lsp.settings import DEFAULTS
from support.editors import REPOSITORY, needs
from support.project import KODEX
from support.shop import DEPLOY, stock

EXTENSION = REPOSITORY / "vscode-extension"

pytestmark = [
    needs("code-server", "chromium", "node", "npm"),
    pytest.mark.skipif(
        not (EXTENSION / "node_modules").is_dir(), reason="needs `npm install` in vscode-extension/"
    ),
]


def offline():
    """A network of its own, where the system allows: the editor has no business outside."""
    prefix = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    works = shutil.which("unshare") and not subprocess.run([*prefix, "true"]).returncode
    return prefix if works else []


@pytest.mark.timeout(600)
def test_the_packed_extension_in_a_real_editor(project, home, tmp_path, monkeypatch):
    project.write("deploy.yaml", DEPLOY)
    note = stock(project)
    project.call("update_knowledge", uuid=note, description="The bank bills every debit.")
    project.learn("Two survive a restart", "deploy.yaml::replicas")
    # Where uv puts it. The editor takes its PATH from a login shell, not from this process.
    (home / ".local/bin").mkdir(parents=True)
    (home / ".local/bin/kodex").symlink_to(KODEX)
    monkeypatch.setenv("NPM_CONFIG_UPDATE_NOTIFIER", "false")
    package = tmp_path / "kodex.vsix"
    for script in (["build"], ["pack", "--", "--out", package]):  # the wheel needs an index
        subprocess.run(["npm", "run", *script], cwd=EXTENSION, check=True)
    pictures = os.environ.get("KODEX_SCREENSHOTS", tmp_path)
    walk = ["node", EXTENSION / "test/walkthrough.mjs", package, project.root, pictures]
    subprocess.run([*offline(), *walk], check=True)

    notes = {each["title"]: each["uuid"] for each in project.call("recall")["items"]}
    on_lines, on_key = (project.note(notes[t]) for t in ("Record each debit", "The pool holds 5"))
    assert "credit" in project.read("billing.py")
    assert project.anchor(note)["state"] == "changed"
    assert on_lines["description"] == "Auditors ask."
    assert "A credit is recorded too" in on_lines["evidence"]
    assert [(a["label"], a["state"]) for a in on_lines["anchors"]] == [
        ("lines 6-7 of charge", "fresh")
    ]
    assert on_key["description"] == "<img src=x> is only text\nThe plan allows no more."
    assert (on_key["status"], on_key["shared"]) == ("active", True)
    assert [(a["label"], a["state"]) for a in on_key["anchors"]] == [("replicas", "fresh")]


def test_the_extension_offers_every_setting_with_its_default():
    manifest = json.loads((EXTENSION / "package.json").read_bytes())
    offered = manifest["contributes"]["configuration"]["properties"]
    assert {name: offered[f"kodex.{name}"]["default"] for name in DEFAULTS} == DEFAULTS
