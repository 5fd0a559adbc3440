"""The result of `kodex check` for a terminal, a workflow's log, a pull request and a scanner."""

from collections.abc import Iterator
from urllib.parse import quote

import click

from kodex import __version__
from kodex.cli.notes_view import print_diff
from kodex.cli.output import counted, plain, print_json, say, styled
from kodex.lsp import markdown
from kodex.operations.tools.shared_notes import Checked, FindingJson

_REMEDIES = {
    "changed": "If it still holds: kodex validate {0}. If not: kodex edit {0}",
    "missing": "kodex edit {0} --reanchor PLACE, or kodex edit {0} --obsolete",
    "conflict": "Settle it with kodex review",
}


def print_text(result: Checked) -> None:
    for finding in result["items"]:
        code = styled(_label(finding), fg="yellow")
        click.echo(f"{styled(_place(finding), bold=True)}{code}: {plain(finding['message'])}")
        print_diff(finding.get("diff", ""))
        if remedy := _remedy(finding):
            click.echo(styled(f"  {remedy}", dim=True))
    say(_total(result))


def print_github(result: Checked) -> None:
    for finding in result["items"]:
        properties = {"title": f"kodex: {finding['code']}"}
        if finding["source_file"]:
            properties = {"file": finding["source_file"], "line": str(finding["line"])} | properties
        listed = ",".join(
            f"{name}={_escape(value).replace(':', '%3A').replace(',', '%2C')}"
            for name, value in properties.items()
        )
        # GitHub shows ten annotations; for the rest, the log's text is all there is.
        message = _place(finding) + _explained(finding)
        say(f"::{_level(finding).replace('note', 'notice')} {listed}::{_escape(message)}")
    say(_total(result))


def print_markdown(result: Checked) -> None:
    say("\n\n".join(_markdown_blocks(result)))


def print_sarif(result: Checked) -> None:
    codes = sorted({finding["code"] for finding in result["items"]})
    driver = {"name": "kodex", "version": __version__, "rules": [{"id": code} for code in codes]}
    run = {"tool": {"driver": driver}, "results": list(map(_sarif_result, result["items"]))}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    print_json({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _sarif_result(finding: FindingJson) -> dict[str, object]:
    # Code scanning refuses a result with no place.
    location = {
        "artifactLocation": {"uri": quote(finding["source_file"] or ".")},
        "region": {"startLine": max(1, finding["line"])},
    }
    # In SARIF's plain text, brackets make links.
    text = _explained(finding).replace("[", "\\[").replace("]", "\\]")
    return {
        "ruleId": finding["code"],
        "level": _level(finding),
        "message": {"text": text},
        "locations": [{"physicalLocation": location}],
    }


def _markdown_blocks(result: Checked) -> Iterator[str]:
    yield f"## kodex\n\n{_total(result)}"
    for finding in sorted(result["items"], key=_is_mild):
        yield f"**{_label(finding)}** {markdown.inline(_place(finding) + finding['message'])}"
        if text := finding.get("description"):
            yield "> " + markdown.blocks(text).replace("\n", "\n> ")
        if diff := finding.get("diff"):
            yield markdown.fenced(diff, "diff")
        if remedy := _remedy(finding):
            yield markdown.inline(remedy)
    if fresh := result.get("fresh_notes"):
        yield "### Other notes on the changed code"
    for note in fresh or ():
        yield f"**{markdown.inline(note['title'])}** on {markdown.inline(', '.join(note['at']))}"
        if note["description"]:
            yield "> " + markdown.blocks(note["description"]).replace("\n", "\n> ")


def _is_mild(finding: FindingJson) -> bool:
    return finding.get("relevance") == "unlikely"


def _label(finding: FindingJson) -> str:
    return finding["code"] + " (unlikely to matter)" * _is_mild(finding)


def _level(finding: FindingJson) -> str:
    if not finding.get("advisory"):
        return "error"
    return "note" if _is_mild(finding) else "warning"


def _place(finding: FindingJson) -> str:
    return f"{finding['source_file']}:{finding['line']}: " if finding["source_file"] else ""


def _explained(finding: FindingJson) -> str:
    return "\n".join(filter(None, [finding["message"], finding.get("diff"), _remedy(finding)]))


def _remedy(finding: FindingJson) -> str:
    return _REMEDIES.get(finding["code"], "").format(finding.get("uuid", "")[:8])


def _total(result: Checked) -> str:
    found = counted(result["total"], "finding") if result["total"] else "nothing to mend"
    return f"Checked {counted(result['notes_checked'], 'note')}: {found}."


def _escape(text: str) -> str:
    """A line break would let a note's text issue workflow commands of its own."""
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
