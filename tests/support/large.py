"""A project that is too large to wait for, and first builds that stop where a test wants."""

from contextlib import suppress

from kodex_analysis.index import Index
from kodex_analysis.index.plan import QUICK_BYTES
from kodex_analysis.index.stages import WORK, Stage

SHOP = {
    "shop/__init__.py": "",
    "shop/limits.py": "MAX_ATTEMPTS = 3\n",
    "shop/bank.py": """
        import json

        def send(card, amount):
            return json.dumps({"card": card, "amount": amount, "timeout": 30})
    """,
    "shop/billing.py": """
        from shop.bank import send
        from shop.limits import MAX_ATTEMPTS

        def charge(card, amount):
            cents = round(amount * 100)
            for _ in range(MAX_ATTEMPTS):
                if receipt := send(card, cents):
                    return receipt
    """,
    "shop/cart.py": """
        from shop.billing import charge

        def check_out(cart):
            return charge(cart.card, cart.total)
    """,
    "tests/test_billing.py": """
        from shop.billing import charge

        def test_gives_up():
            assert charge("1", 2)
    """,
    "deploy.yaml": "bank:\n  timeout: 30\n",
}
CHARGE = "shop/billing.py::charge"


def enlarge(project):
    """Blank lines count as code, and take no time to read."""
    project.write_all(SHOP)
    for number in range(4):
        project.write(f"padding/part{number}.py", (b" " * 99 + b"\n") * (QUICK_BYTES // 350))
    return project


def build_until(project, stage):
    """As if its process had been killed there."""

    def progress(work, done, total):
        if work == WORK.get(stage + 1):
            raise InterruptedError

    index = Index(project.root)
    with suppress(InterruptedError):
        index.update(progress=progress) if stage > Stage.NAMED else index.read_first([])
    assert index.stage == stage
    return index


def frozen(project):
    """While this is held, nobody else gets on with the first build."""
    return Index(project.root).db.lock("builder")
