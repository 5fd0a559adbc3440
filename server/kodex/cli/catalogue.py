"""Every command, so that `kodex --help` can list them without importing any.

Each entry is `name: (module under commands/, summary)`. The module holds a click command
called `<name>_command`. A command with no summary is for programs, and is not listed.
"""

SECTIONS: dict[str, dict[str, tuple[str, str]]] = {
    "Notes": {
        "learn": ("notes", "Write a note, tied to code."),
        "recall": ("notes", "List all notes, or find some by their words."),
        "show": ("notes", "Show a note, or the notes on a symbol or file."),
        "edit": ("notes", "Change a note."),
        "validate": ("notes", "Confirm that a note holds for the code as it is now."),
        "review": ("review", "Walk through the notes that need a look."),
        "forget": ("notes", "Remove notes, or bring them back."),
        "context": ("context", "Print the briefing that an agent starts with."),
        "check": ("shared_notes", "Fail if a note no longer matches its code; for CI."),
        "share": ("shared_notes", "Move notes into the repository, for the team."),
        "backup": ("backups", "Write all notes and tables to a text file."),
        "restore": ("backups", "Bring back a backup."),
    },
    "Code": {
        "why": ("why", "Show the commits, notes and comments behind some code."),
        "search": ("search", "Search the code."),
        "query": ("graph", "Show the part of the code graph that a question is about."),
        "explain": ("graph", "Describe a symbol: callers, callees and notes."),
        "path": ("graph", "Show how one symbol reaches another."),
        "graph": ("graph", "Print the code graph."),
        "report": ("report", "Write the project map to kodex-out/."),
        "benchmark": ("benchmark", "Compare the size of answers with the files behind them."),
    },
    "Index": {
        "run": ("index", "Set a project up: index it, read its history, draw its map."),
        "update": ("index", "Bring the index up to date with the disk."),
        "auto-update": ("index", "Update a project that opted in; for git hooks."),
        "watch": ("watch", "Keep the index current until interrupted."),
        "embed": ("embed", "Turn on search by meaning."),
        "reindex": ("index", "Rebuild the index and search data from scratch."),
        "list": ("projects", "List the registered projects."),
        "unregister": ("projects", "Drop a project's index and hooks; its notes stay."),
        "project": ("projects", "Correct which project's notes a folder has."),
    },
    "Sources": {
        "ingest": ("sources", "Harvest notes from git history and documents."),
        "import": ("sources", "Read Claude Code's memory, or the Rust kodex's database."),
        "export": ("sources", "Write notes to Claude Code's memory or an Obsidian vault."),
        "add": ("sources", "Make notes of a web page, a PDF or another file."),
        "tables": ("tables", "Query Markdown tables with SQL."),
    },
    "Serve": {
        "lsp": ("service", "Speak LSP on stdio, for an editor."),
        "serve": ("service", "Speak MCP on stdio, for an agent."),
        "call": ("call", "Run any tool and print its JSON."),
        "status": ("status", "Show the service and this project's index."),
        "stop": ("service", "Stop the service."),
    },
    "Set-up": {
        "install": ("setup", "Connect kodex to an agent or editor."),
        "uninstall": ("setup", "Undo an install."),
        "hook": ("setup", "Keep the index current through git hooks."),
        "config": ("config", "Read or change a setting."),
        "doctor": ("doctor", "Check the installation and say how to mend it."),
        "agent-hook": ("agent_hook", ""),
    },
}

COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}

#: What people who know other tools type, and the command that does it here.
GUESSES = {
    **dict.fromkeys(["init", "index", "setup"], "run"),
    **dict.fromkeys(["new", "note", "remember"], "learn"),
    **dict.fromkeys(["notes", "ls", "find"], "recall"),
    **dict.fromkeys(["rm", "remove", "delete"], "forget"),
    **dict.fromkeys(["retire", "obsolete"], "edit --obsolete"),
    "confirm": "validate",
    "mcp": "serve",
    "help": "--help",
    "version": "--version",
}
