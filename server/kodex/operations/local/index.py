"""Setting a project up, and building its index again."""

from kodex.operations.context import Context
from kodex.operations.tools.index import IndexTotals, index_project, summary_json
from kodex_knowledge.checkout import Checkout

_HARVESTED_COMMITS = 50


class SetUp(IndexTotals):
    path: str
    harvested: int
    notes: int
    stale: int


def set_up(context: Context, *, embed: bool) -> SetUp:
    """Let hooks act in the project, index it, and harvest its history and documents."""
    from kodex.operations.local.embeddings import keep_embedded
    from kodex_editors.git_hooks.everywhere import add_hooks_if_on

    # Set here, so that the later steps do not look at the disk again.
    checkout = context.checkout = context.session.checkout(context.folder, asked=True)
    context.session.projects.opt_in(context.session.projects.register(checkout.root))
    for outcome in add_hooks_if_on(checkout.root):
        if outcome.reason:
            context.warn(f"{outcome.path} was left alone: {outcome.reason}.")
    if checkout.index.is_complete and not checkout.index.is_sound():
        context.warn("The index was damaged. Building it again.")
        checkout.index.rebuild(context.progress)
    totals = index_project(context)
    harvested = harvest_new(context)
    if embed:
        keep_embedded(context)
    return {
        "path": str(checkout.root),
        **totals,
        "harvested": harvested,
        "notes": checkout.notes.count_live(),
        "stale": count_stale(checkout),
    }


def count_stale(checkout: Checkout) -> int:
    return len({anchor.note_id for anchor in checkout.anchors.unsettled()})


def harvest_new(context: Context) -> int:
    from kodex_knowledge.sources.harvest import harvest

    tally = harvest(context.checkout, _HARVESTED_COMMITS)
    for problem in tally.problems:
        context.warn(problem)
    return tally.created


def reindex(context: Context) -> IndexTotals:
    from kodex.operations.local.embeddings import keep_embedded

    index = context.session.checkout(context.folder).index
    totals = summary_json(index, index.rebuild(context.progress))
    context.notes.rebuild_search()
    keep_embedded(context)
    return totals
