"""What other files can see of a file, so that two versions of it can be compared."""

from collections import defaultdict

from kodex_analysis.extraction.facts import NO_SCOPE, Key, Op, fingerprint
from kodex_analysis.resolution.project import Aspect, Definition, File

Surface = dict[int, list[object]]


def changed_fingerprints(before: File | None, after: File | None) -> set[int]:
    old, new = (_surface(file) if file else {} for file in (before, after))
    return {key for key in old.keys() | new.keys() if old.get(key) != new.get(key)}


def _identity(scope: Definition) -> int:
    node = scope.node_id if scope.is_node else None
    return hash((scope.key, node, scope.marks, scope.arity, scope.owner_name, scope.file.is_test))


def _surface(file: File) -> Surface:
    """By the fingerprint that a reader of each part notes."""
    identities = [_identity(scope) for scope in file.scopes]
    meanings: list[int] = []
    for op, detail, number, *operands in file.expressions:
        scope = None if number == NO_SCOPE else file.scope(number)
        # A name is looked up from its scope whatever that scope's own signature is.
        place = scope and (scope.key if op in (Op.NAME, Op.TYPE_NAME) else identities[number])
        meanings.append(hash((op, str(detail), place, *(meanings[n] for n in operands))))

    def meant(*numbers: int) -> list[int]:
        return [meanings[number] for number in numbers]

    surface: Surface = defaultdict(list)
    for scope, identity in zip(file.scopes, identities, strict=True):
        parts: dict[str, object] = {
            name: (meant(*numbers), name in scope.hidden) for name, numbers in scope.members.items()
        }
        for name, position in scope.fields.items():
            parts[Aspect.FIELD + name] = file.node_ids[position]
        parts[Aspect.IDENTITY] = identity
        parts[Aspect.MEMBERS] = list(scope.members)
        parts[Aspect.WILDCARDS] = meant(*scope.opened), meant(*scope.passed_on)
        parts[Aspect.SIGNATURE] = (
            meant(scope.owner, scope.result, scope.context, scope.receiver),
            meant(*scope.bases),
            meant(*scope.parameters),
            scope.type_parameters,
            scope.parameter_names,
        )
        for aspect, part in parts.items():
            surface[fingerprint(aspect, scope.key)].append(part)
        if scope.owner_name:
            surface[fingerprint(Key.extension(file.family, scope.owner_name))].append(identity)
        if scope.kind == "method":
            surface[fingerprint(Key.method(file.family, scope.name))].append(identity)
    surface[fingerprint(Aspect.SPECIFIERS + file.path)].append(file.facts.specifiers())
    for name, numbers in file.facts.published.items():
        surface[fingerprint(Key.global_name(file.family, name))].append(meant(*numbers))
    return surface
