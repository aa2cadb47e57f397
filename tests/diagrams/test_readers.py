import pytest
from hypothesis import given, settings, strategies as st

from inwards_engine.rules.diagrams.reading import read_document
from tests.diagrams.sketches import summary

HEAD = "%% inwards: layers\nflowchart TB\n"
START = "@startuml\n' inwards: layers\n"
ARROWS = ["-->", "--->", "==>", "===>", "-- a - b -->", "== t ==>", "-->|x --> y|", '-->|"a|b"|']
ARROWS += [" e1@-->", '-- "a --> b" -->', "-->\n", "--t-->"]
LINKS = ["-.->", "-..->", "---", "~~~", "<-->", "--o ", "--x ", "===", "-. t .->", "-- t ---"]
LINKS += ["<==>", " o--o ", " x--x ", "<-- t -->", "-.-"]
SHAPES = ["[]", "()", "([])", "[[]]", "[()]", "(())", "((()))", "{}", "{{}}", "[//]", "[\\/]", ">]"]
MERMAID = {
    "chain": ("a & b --> c --> d", "a b c d a>c b>c c>d"),
    "semicolons": ("a-->b;c-->d;", "a b c d a>b c>d"),
    "ids": (
        "my-layer-->ядро-->नाम-->ending",
        "my-layer ядро नाम ending my-layer>ядро ядро>नाम नाम>ending",
    ),
    "captions": ('a[x.y] & b["x y"] & c["`x`"] & d["x<br>y"]', "a b c d"),
    "arrow in a caption": ('a["x --> y; %% ]"] --> b', "a b a>b"),
    "caption of two lines": ('a["`x\ny --> z`"] --> b', "a b a>b"),
    "data": ('a@{ shape: cyl,\n label: "x.y" } --> b', "a=x.y b a>b"),
    "edge data": ("a e1@--> b\ne1@{ animate: true }\nclass e1 fast", "a b a>b"),
    "tags": (
        'a["m"]:::public --> b\nclass b,c external\nc',
        "a=m:public b:external c:external a>b",
    ),
    "named before its group": (
        'a --> b\nsubgraph g["m"]\nsubgraph h [T]\nb\nend\nend\nc',
        "a g/h/b g=m g/h c a>b",
    ),
    "group with a title alone": ("subgraph Stock keeping\na\nend", "Stock keeping Stock keeping/a"),
    "group in itself": ("subgraph g\nsubgraph g\ng --> a\nend\nend", "g g/a g>a"),
    "skipped": (
        "classDef x fill:#f00;\nstyle a fill:#fff\nlinkStyle 0 stroke:red\ndirection LR\n"
        'click a "u;v"\naccTitle: p --> q\naccDescr {\nr --> s\n}\n%% t --> u\na',
        "a",
    ),
    "broken line": ("a[oops --> b\nc --> d", "a c d c>d"),
    "dangling link": ("subgraph g\na -->\nend\nb", "g g/a b"),
    "prose": ("this is not Mermaid\na", "a"),
}
PLANTUML = {
    "declarations": (
        '[a]\ncomponent b\ndatabase "m" as c\nqueue d as "n"\n[x y] as e',
        "a b c=m d=n e",
    ),
    "a name that is no id": ('[my-app] as "m"\n[my-app] --> b', "my-app=m b my-app>b"),
    "declare nothing": ('actor a\ninterface b\n() c\nactor "x" as d', ""),
    "no alias, no label": ("[shop.domain] <<public>>", "shop.domain:public"),
    "arrow to a label": ("[m.n] as a\nb --> [m.n]", "a=m.n b b>a"),
    "groups": (
        'a --> b\npackage "m" as g {\nframe h {\n[b]\na --> c\n}\n}\n[d]',
        "a g/h/b g=m g/h g/h/c d a>b a>c",
    ),
    "other braces": ("package g {\ntogether {\n[a]\n}\n[b]\n}", "g g/a g/b"),
    "tag on an end": ("a --> [b] <<external>>", "a b:external a>b"),
    "description": ("component a [\nx --> y\n]\n[b]", "a b"),
    "notes": (
        'note left of a\nx --> y\nend note\nnote "t" as n\nn .. a\nnote top of a : p --> q\n[a]',
        "a",
    ),
    "skipped": (
        "/' x --> y\n[z] '/\nskinparam component {\n[k]\n}\n<style>\nq {\n}\n</style>\n"
        "title p --> q\nlegend\nr --> s\nendlegend\n!include x\nleft to right direction\n[a]",
        "a",
    ),
}
UML_ARROWS = [
    "->",
    "-->",
    "-up->",
    "-d->",
    "-[#red]->",
    "-[#red,bold]left->",
    '"1" --> "0..*"',
    "-[bold]>",
]
UML_LINKS = ["..>", "--", "<-->", "--|>", "--*", "-[dashed]->", "-[dotted]->", "-[hidden]->"]
UML_LINKS += [".up.>", "o--", "<|--", "--o", "-(0-", "<..", "~~>"]


@pytest.mark.parametrize(("body", "expected"), MERMAID.values(), ids=list(MERMAID))
def test_mermaid(body, expected):
    assert summary("a.mmd", HEAD + body) == expected


@pytest.mark.parametrize("link", ARROWS + LINKS)
def test_mermaid_links(link):
    for gap in ("", " "):
        assert summary("a.mmd", f"{HEAD}a{gap}{link}{gap}b") == "a b" + " a>b" * (link in ARROWS)


@pytest.mark.parametrize("shape", SHAPES)
def test_mermaid_shapes(shape):
    left, right = shape[: len(shape) // 2], shape[len(shape) // 2 :]
    assert summary("a.mmd", f'{HEAD}a{left}"m"{right}-->b{left}n{right}') == "a=m b a>b"


@pytest.mark.parametrize(("body", "expected"), PLANTUML.values(), ids=list(PLANTUML))
def test_plantuml(body, expected):
    assert summary("a.puml", f"{START}{body}\n@enduml") == expected


@pytest.mark.parametrize("link", UML_ARROWS + UML_LINKS)
def test_plantuml_links(link):
    expected = "a b" + " a>b" * (link in UML_ARROWS)
    assert summary("a.puml", f"{START}[a] {link} b : uses --> c\n@enduml") == expected


def test_plantuml_reversed_arrow():
    assert summary("a.puml", f"{START}a<-left-[b]\n@enduml") == "a b b>a"


def fenced(indent="", mark="```", tag="mermaid"):
    return "".join(f"{indent}{line}\n" for line in [mark + tag, *HEAD.splitlines(), "a", mark])


FENCES = {
    "tildes": (fenced(mark="~~~~"), 1),
    "two": (fenced() + "text\n" + fenced("   "), 2),
    "attributes": (fenced(tag='Mermaid title="x"'), 1),
    "unclosed": (fenced()[:-4], 1),
    "admonition": ('!!! note "T"\n\n    ??? tip\n\n' + fenced(" " * 8), 1),
    "list item": ("1. One\n   - Two\n\n" + fenced(" " * 5), 1),
    "plantuml without @startuml": ("```puml\n' inwards: layers\n[a]\n```", 1),
    "two in one plantuml fence": ("```plantuml\n" + f"{START}[a]\n@enduml\n" * 2 + "```", 2),
    "longer fence": (f"````markdown\n{fenced()}````\n", 0),
    "blockquote": (fenced("> "), 0),
    "indented code": ("text\n\n" + fenced("    "), 0),
    "indented after an admonition": ("!!! note\n\n    x\n\ntext\n\n" + fenced("    "), 0),
    "other language": (fenced(tag="text"), 0),
}


@pytest.mark.parametrize(("text", "count"), FENCES.values(), ids=list(FENCES))
def test_fences(text, count):
    document = read_document("a.md", text)
    assert (len(document.diagrams), document.faults) == (count, [])


MARKERS = {
    "after other comments": (
        "a.mmd",
        "---\nt: x\n---\n%%{init: {\n}}%%\n%% c\n%%inwards:layers\ngraph",
        "read",
    ),
    "after the header": ("a.mmd", "graph LR;\n%% c\n%% inwards: contexts\na", "read"),
    "after a statement": ("a.mmd", "graph\na\n%% inwards: layers", "misplaced"),
    "no header": ("a.mmd", "%% inwards: layers\na --> b", "misplaced"),
    "capitals": ("a.mmd", "%% Inwards: Layers\ngraph", "misspelt"),
    "singular": ("a.mmd", "%% inwards: layer\ngraph", "misspelt"),
    "typo": ("a.mmd", "%% inward: contexts\ngraph", "misspelt"),
    "no colon": ("a.mmd", "%% inwards layers\ngraph", "misspelt"),
    "unknown kind": ("a.mmd", "%% inwards: modules\ngraph", "misspelt"),
    "before the fence": ("a.md", "<!-- inwards: layers -->\n```mermaid\ngraph\n```", "misplaced"),
    "prose": ("a.mmd", "%% inwards checks this elsewhere\n%% inwards: not for this one\ngraph", ""),
    "a node": ("a.mmd", "graph\ninwards --> layers\ninwards:::layers", ""),
    "other type": ("a.mmd", "%% inwards: layers\nsequenceDiagram\na-->>b: x", ""),
    "plantuml": ("a.pu", "@startuml name\n' c\n/' c '/\n'inwards: layers\n@enduml", "read"),
    "late in plantuml": ("a.pu", "@startuml\ntitle x\n' inwards: layers\n@enduml", "misplaced"),
    "before @startuml": ("a.pu", "' inwards: layers\n@startuml\n@enduml", "misplaced"),
    "wrong comment": ("a.pu", "@startuml\n%% inwards: layers\n@enduml", "misplaced"),
}


@pytest.mark.parametrize(("name", "text", "outcome"), MARKERS.values(), ids=list(MARKERS))
def test_markers(name, text, outcome):
    document = read_document(name, text)
    said = [fault.problem.split()[-1].rstrip(".") for fault in document.faults]
    assert " ".join(["read"] * len(document.diagrams) + said) == outcome


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ("".join(f"subgraph g{n}\n" for n in range(60)), "nest"),
        (" --> ".join([" & ".join(f"n{n}" for n in range(400))] * 2), "arrows"),
    ],
    ids=["nesting", "arrows"],
)
def test_a_diagram_past_a_limit_is_refused(body, limit):
    document = read_document("a.mmd", HEAD + body)
    assert not document.diagrams
    assert limit in document.faults[0].problem


ids = st.sampled_from(["a", "b1", "my_node", "ядро", "endless", "classy"])


@given(
    st.lists(
        st.tuples(ids, st.sampled_from(ARROWS + LINKS), ids, st.sampled_from(";\n")), max_size=8
    )
)
def test_mermaid_arrows_are_those_written(links):
    text = "".join(f"{a} {link} {b}{end}" for a, link, b, end in links)
    (diagram,) = read_document("a.mmd", HEAD + text).diagrams
    written = [(a, b) for a, link, b, _ in links if link in ARROWS]
    assert [(arrow.tail.id, arrow.head.id) for arrow in diagram.arrows] == written


@given(st.lists(st.tuples(ids, st.sampled_from(UML_ARROWS + UML_LINKS), ids), max_size=8))
def test_plantuml_arrows_are_those_written(links):
    text = "".join(f"{a} {link} [{b}]\n" for a, link, b in links)
    (diagram,) = read_document("a.puml", START + text).diagrams
    written = [(a, b) for a, link, b in links if link in UML_ARROWS]
    assert [(arrow.tail.id, arrow.head.id) for arrow in diagram.arrows] == written


PIECES = [*"ab \n\t\r;&|\"'[](){}<>@:.-=%/#`", *ARROWS, *UML_LINKS, HEAD, START, "@enduml\n"]
PIECES += ["subgraph ", "end", "class ", "package ", " as ", "note ", "\n```mermaid\n", "\n```\n"]
PIECES += ['%% a is named "', "' a also owns \"", "#99999999;", "<U+D800>", "\\ud800", "@{", ":::"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=40).map("".join))
def test_any_text_is_read_without_failing(noise):
    for name, head in (("a.mmd", HEAD), ("a.puml", START), ("a.md", "```mermaid\n" + HEAD)):
        document = read_document(name, head + noise)
        assert document.diagrams
        for node in (node for diagram in document.diagrams for node in diagram.nodes.values()):
            assert node.id in document.text[slice(*node.span)]
            assert document.place(node.span).line <= document.text.count("\n") + 1
            assert node.lineage[0].parent is None


def unread(name, body):
    document = read_document(name, (HEAD if name.endswith(".mmd") else START) + body)
    return [document.place(fault.span).line - 2 for fault in document.faults]


UNREAD = {
    "open bracket": ("a.mmd", "a --> b\na[oops --> b\nc --> d", [2]),
    "short arrow": ("a.mmd", "a -> b\nb => c", [1, 2]),
    "dangling link": ("a.mmd", "subgraph g\na -->\nend", [2]),
    "prose": ("a.mmd", "a\nthis is not Mermaid", [2]),
    "after a good statement": ("a.mmd", "a --> b; c ?? d", [1]),
    "after a title": ("a.mmd", "subgraph g [T] a --> b\nend", [1]),
    "comments and blanks": ("a.mmd", "a --> b %% c\n\nb;  \nsubgraph g [T] %% x --> y\nend ", []),
    "no head": ("a.puml", "[a] --> [b]\n[a] -->", [2]),
    "macro": ("a.puml", 'Rel(a, b, "uses")', [1]),
    "two arrows": ("a.puml", "[a] --> [b] --> [c]", [1]),
    "named like a keyword": ("a.puml", "storage --> [b", [1]),
    "misspelt keyword": ("a.puml", "componnt a", [1]),
    "other shapes": (
        "a.puml",
        "storage s [\ntext\n]\n:user: as u\n(log in)\nsprite $x {\nFF\n}\nallowmixing\n"
        "!theme plain\n<style>a</style>\npackage p\n{\n}",
        [],
    ),
}


@pytest.mark.parametrize(("name", "body", "lines"), UNREAD.values(), ids=list(UNREAD))
def test_a_line_that_is_not_understood_is_reported(name, body, lines):
    assert unread(name, body) == lines


def test_no_valid_line_is_reported():
    valid = [("a.mmd", body) for body, _ in list(MERMAID.values())[:-3]]
    valid += [("a.mmd", f"a {link} b") for link in ARROWS + LINKS]
    valid += [("a.puml", body) for body, _ in PLANTUML.values()]
    valid += [("a.puml", f"[a] {link} b") for link in UML_ARROWS + UML_LINKS]
    assert [body for name, body in valid if unread(name, body)] == []


def test_an_include_is_reported_if_it_draws(tmp_path):
    (tmp_path / "style.puml").write_text("skinparam shadowing false\n")
    (tmp_path / "more.puml").write_text("@startuml\n[a] --> [b]\n@enduml\n")
    body = "!include style.puml\n!include more.puml\n!include <C4/C4>\n!include gone.puml"
    assert unread(str(tmp_path / "a.puml"), body) == [2]
