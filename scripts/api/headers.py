"""Reads the declarations of public headers from clang's syntax tree, and their comments from the text."""

import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
KINDS = ("constants", "enums", "aliases", "handles", "structs", "callbacks", "functions")

Json = dict[str, Any]


@dataclass
class Headers:
    """Some headers with the library of each, and the guards of any that they must not include."""

    libraries: dict[Path, str]
    skipped_guards: tuple[str, ...] = ()

    def clang(self, code: str, *options: str) -> str:
        """Gives clang a file that includes them all and then has `code`, and returns what it prints."""
        folders = dict.fromkeys(f"-I{path.parent.parent}" for path in self.libraries)
        source = "".join(f"#define {guard}\n" for guard in self.skipped_guards)
        source += "".join(f"#include <karst/{path.name}>\n" for path in self.libraries) + code
        command = ["clang", "-std=c17", "-w", *folders, *options, "-xc", "-"]
        done = subprocess.run(command, input=source, encoding="utf-8", stdout=subprocess.PIPE)
        if done.returncode != 0:
            raise SystemExit("clang could not compile the public headers")
        return done.stdout


def public_headers() -> dict[Path, str]:
    """include/ belongs to the library karst, and NAME/include/ to karst-NAME."""
    found = {path: "karst" for path in sorted(ROOT.glob("include/karst/*.h"))}
    for path in sorted(ROOT.glob("*/include/karst/*.h")):
        found[path] = f"karst-{path.parents[2].name}"
    return found


def without_blanks(entry: Json) -> Json:
    return {key: value for key, value in entry.items() if value not in ("", None) and value is not False}


def read_type(spelling: str) -> Json:
    """Takes a type such as `const uint8_t *const *` or `double[4]` apart."""
    found = re.fullmatch(r"(const )?(?:struct |enum )?(\w+) ?((?:\*|const| )*)(?:\[(\d+)\])?", spelling)
    if not found:
        raise SystemExit(f"the type {spelling} is not one that other languages can be given")
    const, name, stars, array = found.groups()
    return without_blanks({
        "type": "bool" if name == "_Bool" else name,
        "pointer": stars.count("*") or None,
        "const": bool(const),
        "const_pointers": bool(re.search(r"const ?\*", stars)),
        "array": array and int(array),
    })


def makes_struct(api: Json, function: Json) -> bool:
    return function["result"]["type"] in api["structs"] and not function["result"].get("pointer")


def spell(api: Json, variable: Json) -> str:
    """A parameter as C declares it, or with a function's name in it, the start of its prototype."""
    name, stars = variable["name"], variable.get("pointer", 0)
    if "." in variable["type"]:
        return prototype(api, f"(*{name})", api["callbacks"][variable["type"]])
    start = f"{'const ' if variable.get('const') else ''}{variable['type']} "
    if stars == 1 and re.fullmatch(r"\d+|KARST_\w+", variable.get("length", "")):
        return f"{start}{name}[{variable['length']}]"
    return f"{start}{'*const *' if variable.get('const_pointers') else '*' * stars}{name}"


def prototype(api: Json, name: str, function: Json) -> str:
    params = [spell(api, each) for each in function["params"]] + ["..."] * function.get("variadic", 0)
    return f"{spell(api, {**function['result'], 'name': name})}({', '.join(params) or 'void'})"


def split_parameters(inside: str) -> list[str]:
    """Splits at the commas that are in no brackets."""
    parts = re.findall(r"(?:[^,(]|\([^)]*\))+", inside)
    return [] if inside == "void" else [part.strip() for part in parts]


class Text:
    """One header's lines, for what the syntax tree leaves out: comments, macros and some names."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.bytes = path.read_bytes()
        self.lines = self.bytes.decode().split("\n")

    def line_at(self, offset: int) -> int:
        return self.bytes.count(b"\n", 0, offset)

    def code(self, node: Json) -> str:
        """A node's source on one line, without comments."""
        first, last = span(node)
        return " ".join(re.sub("//.*", "", self.bytes[first:last].decode()).split())

    def comment(self, first_line: int, last_line: int) -> str:
        """The /// lines above a declaration, and the ///< behind it."""
        above = first_line
        while above > 0 and re.match(r" *///(?!<)", self.lines[above - 1]):
            above -= 1
        lines = [line.strip()[4:] for line in self.lines[above:first_line]]
        remark = self.lines[last_line].partition("///<")[2].strip()
        return "\n".join(lines + ([remark] if remark else []))

    def doc(self, node: Json) -> str:
        first, last = span(node)
        if self.bytes[self.bytes.rfind(b"\n", 0, first) + 1:first].strip():
            return ""  # The comment belongs to what starts the line.
        return self.comment(self.line_at(first), self.line_at(last))

    def opening(self) -> str:
        end = next(i for i, line in enumerate(self.lines) if not line.startswith("///"))
        if end == 0:
            raise SystemExit(f"{self.path}: a public header opens with a /// comment that says what it is")
        return "\n".join(line[4:] for line in self.lines[:end])


def span(node: Json) -> tuple[int, int]:
    begin, end = (node["range"][side] for side in ("begin", "end"))
    begin, end = begin.get("expansionLoc", begin), end.get("expansionLoc", end)
    return begin["offset"], end["offset"] + end["tokLen"]


def children(node: Json, kind: str) -> list[Json]:
    return [child for child in node.get("inner", []) if child.get("kind") == kind]


def functions_named_in(node: Json) -> Iterator[str]:
    if node.get("referencedDecl", {}).get("kind") == "FunctionDecl":
        yield node["referencedDecl"]["name"]
    for child in node.get("inner", []):
        yield from functions_named_in(child)


def syntax_trees(headers: Headers) -> dict[Path, list[Json]]:
    """The declarations of each file."""
    current = ""

    def note_file(node: Json) -> Json:  # clang names the file of a place only where it changes.
        nonlocal current
        if "offset" in node:
            current = node.setdefault("file", current)
        return node

    dump = headers.clang("", "-fsyntax-only", "-Xclang", "-ast-dump=json")
    by_name: dict[str, list[Json]] = {}
    for node in json.loads(dump, object_hook=note_file)["inner"]:
        place = node["loc"].get("expansionLoc", node["loc"])
        if "file" in place and not node.get("isImplicit"):
            by_name.setdefault(place["file"], []).append(node)
    trees: dict[Path, list[Json]] = {}
    for name, nodes in by_name.items():
        trees.setdefault(Path(name).resolve(), []).extend(nodes)
    return trees


class Reader:
    """Adds the declarations of one header after another to `api`."""

    def __init__(self) -> None:
        self.api: Json = {"headers": {}, **{kind: {} for kind in KINDS}}
        self.calls: dict[str, set[str]] = {}  # What each inline function calls.
        self.text: Text
        self.placed: list[tuple[int, str]] = []  # The names of this header, each with its first line.

    def add(self, kind: str, name: str, line: int, doc: str, entry: Json) -> None:
        self.api[kind][name] = without_blanks({"header": self.text.path.name, "doc": doc, **entry})
        self.placed.append((line, name))

    def add_node(self, kind: str, name: str, node: Json, entry: Json) -> None:
        line = self.text.line_at(span(node)[0])
        last = self.text.line_at(span(node)[1])
        if kind in ("structs", "enums"):  # A remark on their last line is a member's.
            last = line
        self.add(kind, name, line, self.text.comment(line, last), entry)

    def signature(self, owner: str, result: str, params: str) -> Json:
        """Of a callback. clang keeps no names for the parameters of a mere type, so the text gives them."""
        described = [self.declarator(owner, code) for code in split_parameters(params)]
        return {"result": read_type(result.strip()), "params": described}

    def declarator(self, owner: str, code: str) -> Json:
        if found := re.fullmatch(r"([^(]*)\(\*(\w+)\) ?\((.*)\)", code):
            # A pointer to a function with no typedef: its type is named after its place.
            place = f"{owner}.{found[2]}"
            signature = self.signature(place, found[1], found[3])
            self.api["callbacks"][place] = {"header": self.text.path.name, **signature}
            return {"name": found[2], "type": place, "pointer": 1}
        if found := re.fullmatch(r"(.*[ *])(\w+)", code):
            return {"name": found[2], **read_type(found[1].strip())}
        raise SystemExit(f"{self.text.path}: in {owner}, `{code}` needs a name")

    def variable(self, owner: str, node: Json) -> Json:
        """A field or a parameter."""
        if "name" not in node or "(*)" in node["type"]["qualType"]:
            return self.declarator(owner, self.text.code(node))
        return {"name": node["name"], **read_type(node["type"]["qualType"])}

    def function(self, node: Json) -> None:
        name, params = node["name"], []
        for parameter in children(node, "ParmVarDecl"):
            params.append(self.variable(name, parameter))
            if size := re.search(r"\[(\w+)\]$", self.text.code(parameter)):  # Decayed to a pointer.
                params[-1]["length"] = size[1]
        if inline := bool(node.get("inline")):
            self.calls[name] = set(functions_named_in(node))
        result = read_type(node["type"]["qualType"].partition("(")[0].strip())
        entry = {"inline": inline, "variadic": node.get("variadic"), "result": result, "params": params}
        self.add_node("functions", name, node, entry)

    def struct(self, node: Json) -> None:
        name = node["name"]
        if not node.get("completeDefinition"):
            return
        fields = [
            without_blanks({**self.variable(name, field), "doc": self.text.doc(field)})
            for field in children(node, "FieldDecl")
        ]
        self.add_node("structs", name, node, {"fields": fields})

    def enum(self, node: Json) -> None:
        members = children(node, "EnumConstantDecl")
        if node.get("name"):
            values = [without_blanks({"name": each["name"], "doc": self.text.doc(each)}) for each in members]
            self.add_node("enums", node["name"], node, {"values": values})
            return
        # Those of an enum with no name are plain constants, which share its comment.
        line = self.text.line_at(span(node)[0])
        for each in members:
            self.add("constants", each["name"], line, self.text.doc(each) or self.text.doc(node), {})

    def typedef(self, node: Json) -> None:
        name, spelling = node["name"], node["type"]["qualType"]
        if found := re.fullmatch(rf"typedef (.*){name}\((.*)\)", self.text.code(node)):
            self.add_node("callbacks", name, node, self.signature(name, found[1], found[2]))
        elif not spelling.startswith(("struct ", "enum ")):
            self.add_node("aliases", name, node, read_type(spelling))
        elif "{" not in self.text.code(node):
            self.add_node("handles", name, node, {})

    def macros(self) -> None:
        for number, line in enumerate(self.text.lines):
            if found := re.match(r'#define (KARST_\w+) +(?:[-\d("]|KARST_(?!LINKAGE|TRAITS))', line):
                self.add("constants", found[1], number, self.text.comment(number, number), {})

    def sections(self) -> list[Json]:
        """The header's names in order. A plain comment starts a section, and a blank line a group."""
        starting: dict[int, list[str]] = {}
        for number, name in self.placed:
            starting.setdefault(number, []).append(name)
        sections: list[Json] = [{"doc": "", "groups": []}]
        apart, depth = True, 0
        for number, line in enumerate(self.text.lines):
            if line.startswith("// ") and "clang-format" not in line:
                if not self.text.lines[number - 1].startswith("// "):
                    sections.append({"doc": "", "groups": []})
                sections[-1]["doc"] = f"{sections[-1]['doc']} {line[3:]}".strip()
            if number in starting:
                if apart or not sections[-1]["groups"]:
                    sections[-1]["groups"].append([])
                sections[-1]["groups"][-1] += starting[number]
                apart = False
            code = line.partition("//")[0]
            depth += code.count("{") - code.count("}")
            apart = apart or (not line and depth == 0)
        return [without_blanks(section) for section in sections if section["groups"]]

    def header(self, path: Path, library: str, nodes: list[Json]) -> None:
        self.text, self.placed = Text(path), []
        self.macros()
        read = {"FunctionDecl": self.function, "RecordDecl": self.struct, "EnumDecl": self.enum,
                "TypedefDecl": self.typedef}
        for node in nodes:
            if node["kind"] in read:
                read[node["kind"]](node)
        entry = {"library": library, "doc": self.text.opening(), "sections": self.sections()}
        self.api["headers"][path.name] = entry


def read(headers: Headers) -> tuple[Json, dict[str, set[str]]]:
    """The declarations, as api/karst.json has them but with no numbers, and what inline functions call."""
    reader, trees = Reader(), syntax_trees(headers)
    for path, library in headers.libraries.items():
        reader.header(path, library, trees.get(path, []))
    for name in reader.api["structs"]:  # Declared in one place and defined in another.
        reader.api["handles"].pop(name, None)
    return reader.api, reader.calls
