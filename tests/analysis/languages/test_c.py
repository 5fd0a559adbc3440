import pytest

from kodex_analysis.extraction import parse
from kodex_analysis.index.unsaved_edges import resolve_text
from kodex_analysis.resolution.project import Project
from support.edges import check_edges, edges, indexed, outline

EITHER_GRAMMAR = pytest.mark.parametrize("path", ["a.c", "a.h"])


def test_edges(project):
    check_edges(project, "c.txt")


@EITHER_GRAMMAR
def test_symbols(path):
    source = """
#define GUARD
#define LIMIT 3
#define TWICE(x) x x
static const char *const names[] = {"a"};
int counter = 0;
typedef struct { int a; } tray;
typedef struct oven { int a; } oven;
typedef struct door_s { int a; } door_t;
typedef void (*callback)(int);
enum dial { LOW };
int prototype(void);
static OVEN_INLINE char **heat(void) { const int local = 1; }
void (*pick(int which))(int) {}
EXPORT(void wrapped(int a)) {}
TEST_IMPL(heats) {}
"""
    assert outline(path, source) == [
        "constant LIMIT",
        "function TWICE",
        "constant names",
        "struct tray",
        "struct oven",
        "struct door_s",
        "type door_t",
        "type callback",
        "enum dial",
        "function heat",
        "function pick",
        "function wrapped",
        "function heats",
    ]


@EITHER_GRAMMAR
def test_signature_doc_and_names(path):
    source = b"""/* Warms it. */
int heat(oven *o, void (*done)(int code), char name[]) {
  int a = 1, *b, c[2];
  for (int i = 0;;) {}
}"""
    parsed = parse(path, source)
    (heat,) = parsed.symbols
    assert heat.signature == "int heat(oven *o, void (*done)(int code), char name[])"
    assert heat.doc == "Warms it."
    assert parsed.parameter_names(heat) == {"o", "done", "name"}
    assert parsed.local_names(heat) == {"a", "b", "c", "i", "code"}


def test_a_macro_is_lost_with_the_include_that_brought_it(project):
    files = {
        "limits_of.h": "#define CAP(x) x\n",
        "all.h": '#include "limits_of.h"\n',
        "a.c": '#include "all.h"\nint f(void) { return CAP(1); } // -> CAP\n',
    }
    index = check_edges(project, files)
    project.write_all({"all.h": "\n"})
    index.update()
    assert [edge[2] for edge in edges(index)] == ["imports"]


def test_headers_that_include_each_other_are_seen_whole_from_either(project):
    check_edges(
        project,
        {
            "a.c": '#include "one.h"\nint a(void) { return ONE(1) + TWO(2); } // -> ONE, TWO\n',
            "b.c": '#include "two.h"\nint b(void) { return ONE(1) + TWO(2); } // -> ONE, TWO\n',
            "c.c": '#include "three.h"\nint c(void) { return ONE(1); } // -> nothing\n',
            "one.h": '#include "two.h"\n#define ONE(x) THREE(x) // -> THREE\n',
            "two.h": '#include "one.h"\n#include "three.h"\n#define TWO(x) x\n',
            "three.h": "#define THREE(x) x\n",
        },
    )


def test_a_header_that_appears_far_down_is_seen(project):
    files = {
        "a.c": '#include "all.h"\nint f(void) { return CAP(1); } // -> nothing\n',
        "all.h": "#include <lib/middle.h>\n",
        "other/cap.h": "#define CAP(x) x\n",
    }
    index = check_edges(project, files)
    project.write_all({"include/lib/middle.h": "#include <other/cap.h>\n"})
    index.update()
    assert [edge[5] for edge in edges(index) if edge[2] == "calls"] == ["CAP"]


def test_linking_loads_no_header_that_only_leads_on_nor_a_namesake_out_of_sight(
    project, monkeypatch
):
    files = {
        "a.c": '#include "first.h"\nint f(void) { return CAP(1); } // -> third.h::CAP\n',
        "first.h": '#include "second.h"\n',
        "second.h": '#include "third.h"\n',
        "third.h": "#define CAP(x) x\n",
        "unseen.h": "#define CAP(x) 0\n",
    }
    index = check_edges(project, files)
    load, loaded = Project.load, set()

    def recording(self, file_id):
        loaded.add((file := load(self, file_id)).path)
        return file

    monkeypatch.setattr(Project, "load", recording)
    project.replace("a.c", "CAP(1)", "CAP(2)")
    index.update()
    assert loaded == {"a.c", "first.h", "third.h"}


@pytest.mark.parametrize("path", ["saved.c", "new.c"])
def test_unsaved_text_sees_what_it_includes(project, path):
    files = {"saved.c": "int x;\n", "all.h": '#include "cap.h"\n', "cap.h": "#define CAP(x) x\n"}
    index = indexed(project, files)
    text = b'#include "all.h"\nint f(void) { return CAP(1); }\n'
    _, resolved = resolve_text(index, parse(path, text))
    assert [edge[2] for edge in resolved.edges if edge[3] == "calls"] == [index.lookup("CAP").id]
