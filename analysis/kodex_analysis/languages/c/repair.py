"""Blanks out the uses of the preprocessor that the grammars of C and C++ misread."""

import re

_MACRO = rb"_*[A-Z][A-Z\d]*(?:_[A-Z\d]+)*"
_ARGUMENTS = rb"\((?:[^()\n]|\([^()\n]*\)){0,200}\)"
_SUFFIXES = (
    rb"API|EXPORT|EXPORTED|IMPORT|EXTERN|INLINE|NOINLINE|FORCEINLINE|INTERNAL|PUBLIC|PRIVATE|CALL"
    rb"|CDECL|RESTRICT|UNUSED|NODISCARD|NORETURN|NOEXCEPT|CONSTEXPR|DEPRECATED|OVERRIDE|NULLABLE"
    rb"|THREAD_LOCAL"
)
_WHOLE_NAMES = rb"WINAPI|WSAAPI|NTAPI|CALLBACK|INLINE|__cdecl|__stdcall"
_ATTRIBUTE = rb"(?:[A-Z\d]+_){1,8}(?:%s)|%s" % (_SUFFIXES, _WHOLE_NAMES)
_LOCKING_WORDS = (
    rb"GUARDED_BY|(?:UN)?LOCKS?_(?:REQUIRED|EXCLUDED|FUNCTION)|SAFETY_ANALYSIS|ATTRIBUTE\w*"
)
# In each pattern, the one group that takes part is blanked. They are slow to search for, so each
# comes after hints that most files lack. A hint is quick because it begins with a literal.
_ATTRIBUTES = [
    (list(map(re.compile, hints)), re.compile(pattern))
    for hints, pattern in (
        (
            (rb"class +_*[A-Z]", rb"struct +_*[A-Z]"),
            # class EXPORT Oven {
            rb"\b(?:class|struct) +(%s(?:%s)?) +(?!final\b)\w+(?: final)?\s*(?:\{|:(?!:))"
            % (_MACRO, _ARGUMENTS),
        ),
        (
            (rb"_(?=[A-Z])(?:%s)\b" % _SUFFIXES, *_WHOLE_NAMES.split(b"|")),
            # OVEN_API int heat(
            rb"(?<![#\w])(?<!define )(?<!def )(?<!defined )(?<!\#if )"
            rb"(%s)(?=\s+[A-Za-z_~]|\* ?\w+\))"
            # void heat() const OVEN_NOEXCEPT;
            rb"|(?:\) |\bconst )(%s)(?=\s*[;{])" % (_ATTRIBUTE, _ATTRIBUTE),
        ),
        (
            (rb"_(?:BY|REQUIRED|EXCLUDED|FUNCTION|ANALYSIS)\b", rb"ATTRIBUTE"),
            # int heat GUARDED_BY(lock);
            rb"(?<=[\w)\]])(?<!define)(?<!def)\s+((?:[A-Z]+_)*(?:%s)\b(?:%s)?)(?=\s*[;{=])"
            % (_LOCKING_WORDS, _ARGUMENTS),
        ),
    )
]
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|el|endif)(?:[^\n\\]|\\.)*", re.MULTILINE | re.DOTALL)
_DEFINE = re.compile(rb"^[ \t]*#[ \t]*define(?:[^\n\\]|\\.)*", re.MULTILINE | re.DOTALL)
_COMMENT = re.compile(rb"/\*.{0,999}?\*/", re.DOTALL)
_NOT_CODE = re.compile(
    rb"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'"""
    rb"|^[ \t]*#(?:[^\n\\]|\\.)*",
    re.MULTILINE | re.DOTALL,
)
# EXPORT(void heat(int degrees)) {
_WRAPPED_HEAD = re.compile(
    rb"^(%s\()\w[\w *]{0,99}[ *]\w+\([^()]{0,999}\)(\))(?=\s*[{;])" % _MACRO, re.MULTILINE
)
_LONE_MACRO = re.compile(
    rb"\n(?<![^;{}\n]\n)[ \t]*(%s(?:%s)?)[ \t]*(?=\n(?!\s*[{,)}]))" % (_MACRO, _ARGUMENTS)
)
_SPACES = bytes(byte if chr(byte) == "\n" else ord(" ") for byte in range(256))


def repaired(source: bytes, *, has_errors: bool) -> bytes:
    if has_errors:
        source = _DEFINE.sub(_without_comments, source)
    result = bytearray(source)
    spans = [
        found.span(found.lastindex or 0)
        for hints, pattern in _ATTRIBUTES
        if any(hint.search(source) for hint in hints)
        for found in pattern.finditer(source)
    ]
    if has_errors:
        spans += [found.span(1) for found in _LONE_MACRO.finditer(source)]
        spans += [found.span(n) for found in _WRAPPED_HEAD.finditer(source) for n in (1, 2)]
        spans += _awkward_conditionals(source)
    for start, end in spans:
        result[start:end] = _blank(source[start:end])
    return bytes(result)


def _without_comments(define: re.Match[bytes]) -> bytes:
    """The grammar ends a macro at its first comment."""
    return _COMMENT.sub(lambda comment: re.sub(rb"[^\n\\]", b" ", comment[0]), define[0])


def code_of(source: bytes) -> bytes:
    """With comments, strings and directives blanked."""
    return _NOT_CODE.sub(lambda found: _blank(found[0]), source)


def _blank(text: bytes) -> bytes:
    return text.translate(_SPACES)


def _awkward_conditionals(source: bytes) -> list[tuple[int, int]]:
    """An `#if` that cuts through a statement loses its lines, and all branches but the first."""
    if b"endif" not in source:
        return []
    code = code_of(source)
    spans: list[tuple[int, int]] = []
    open_groups: list[list[re.Match[bytes]]] = []
    for line in _DIRECTIVE.finditer(source):
        if line[1] == b"if":
            open_groups.append([line])
        elif open_groups:
            open_groups[-1].append(line)
            if line[1] == b"endif":
                first, second, *_ = open_groups.pop()
                if not _is_whole(code[first.end() : second.start()].strip()):
                    spans += [first.span(), (second.start(), line.end())]
    return spans


def _is_whole(code: bytes) -> bool:
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    ends_well = not code or code.endswith((b";", b"}"))
    return is_balanced and ends_well and not code.startswith((b"else", b"}"))
