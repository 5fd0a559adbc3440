"""Checks of kodex itself: its data, its service and the packages that it needs."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from kodex.bridge.control import running_services
from kodex.doctor.diagnosis import Finding
from kodex.operations.local.opt_in import existing_store
from kodex_analysis.embeddings.files import find_model
from kodex_analysis.extraction import extract, parse
from kodex_analysis.extraction.registry import LANGUAGE_PACK, LANGUAGES, language_for
from kodex_analysis.git.runner import ask_git
from kodex_analysis.index import Index
from kodex_analysis.system.home import kodex_home
from kodex_knowledge.store.health import store_problems
from kodex_knowledge.store.projects import Projects
from kodex_knowledge.store.settings import SETTINGS, ignored_settings, read_setting

_REINSTALL = "Install kodex again, into a fresh environment."


def check_store() -> Iterator[Finding]:
    if problems := store_problems():
        yield from (Finding("problem", problem) for problem in problems)
    elif store := existing_store():
        count = store.db.value("SELECT count(*) FROM notes WHERE forgotten_at IS NULL")
        yield Finding("ok", f"{store.db.path} is sound; notes: {count:,}.")
    else:
        yield Finding("ok", f"Nothing is stored in {kodex_home()} yet.")


def check_settings(root: Path | None) -> Iterator[Finding]:
    for key in SETTINGS:
        read_setting(key, root=root)
    complaints = ignored_settings(root)
    yield from (Finding("warning", complaint, "Mend or remove it.") for complaint in complaints)
    if not complaints:
        yield Finding("ok", "They are valid.")


def check_project(folder: Path) -> Iterator[Finding]:
    store = None if store_problems() else existing_store()
    projects = Projects(store) if store else None
    registration = projects.at(projects.root_of(folder)) if projects else None
    if registration is None:
        yield Finding("ok", "This folder is not registered; `kodex run` would do that.")
        return
    index = Index(registration.root)
    if not index.is_sound():
        yield Finding("problem", "The index is damaged; notes are not.", "Run `kodex reindex`.")
    elif not index.is_complete:
        yield Finding("warning", f"{registration.root} has no index.", "Run `kodex run`.")
    elif not registration.opted_in:
        yield Finding("warning", "Hooks do nothing in this checkout.", "Run `kodex run`.")
    else:
        yield Finding("ok", f"{registration.root} is indexed; files: {index.summary().files:,}.")


def check_service() -> Iterator[Finding]:
    services = running_services()
    if not services:
        yield Finding("ok", "Not running; an editor or agent starts it when it needs it.")
    for service in services:
        name = f"Process {service['pid']}"
        if not service["answering"]:
            remedy = f"Run `kodex stop`. Its log is in {kodex_home() / 'service'}."
            yield Finding("problem", f"{name} does not answer.", remedy)
        elif not service["current"]:
            remedy = "Restart your editors and agents."
            yield Finding("warning", f"{name} runs another version of kodex.", remedy)
        else:
            yield Finding("ok", f"{name} answers.")


def check_grammars() -> Iterator[Finding]:
    """Reading an empty file loads the grammar and compiles its queries against it."""
    working = []
    for language in LANGUAGES:
        path = f"empty.{language.extensions.split()[0]}"
        if language.grammar != LANGUAGE_PACK and not find_spec(language.grammar):
            yield Finding("problem", f"The {language.name} grammar is missing.", _REINSTALL)
        if language_for(path) is None:
            continue
        try:
            extract(parse(path, b"\n"))
        except (ImportError, AttributeError, LookupError, ValueError) as error:
            yield Finding("problem", f"The {language.name} grammar fails: {error}", _REINSTALL)
        else:
            working.append(language.name)
    yield Finding("ok", f"These load: {', '.join(working)}.")


def check_model() -> Iterator[Finding]:
    if not read_setting("embeddings.enabled"):
        yield Finding("ok", "Search by meaning is off; `kodex embed` would turn it on.")
        return
    files = find_model(str(read_setting("embeddings.model")))
    from kodex_analysis.embeddings.model import load_model

    load_model(files).embed_query("Does the model run?")
    yield Finding("ok", f"{files.name} runs.")


def check_git() -> Iterator[Finding]:
    if version := ask_git(Path.cwd(), "version"):
        yield Finding("ok", f"{version}.")
    else:
        yield Finding("warning", "Without git there is no history to read.", "Install git.")
