#!/usr/bin/env python3
"""Prints docs/c-api.md as it should be: its own opening, then an index of the public headers.

`./dev record reference` writes that back, and the test docs.reference compares with it.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/c-api.md"
MARK = "<!-- ./dev record reference writes the rest from the headers. -->\n"
LIBRARIES = {
    "karst": "include",
    "karst-formats": "formats/include",
    "karst-render": "render/include",
}
WIDTH = 100


@dataclass
class Declaration:
    """A statement of a header, on one line, with the comments before and after it."""

    code: str
    comment: list[str]
    remark: str = ""
    apart: bool = False  # A blank line comes before it.


@dataclass
class Section:
    title: str
    functions: list[Declaration] = field(default_factory=list)


@dataclass
class Header:
    path: Path
    library: str
    opening: list[str]
    sections: list[Section] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    constants: list[str] = field(default_factory=list)


def statements(lines: list[str]) -> Iterator[Declaration | Section]:
    """Each declaration and macro, and a section for each plain comment between them."""
    comment: list[str] = []
    title: list[str] = []
    code = ""
    apart = False
    for line in lines:
        if not code and line.startswith("// ") and "clang-format" not in line:
            title.append(line[3:])
            continue
        if title:
            yield Section(" ".join(title))
            title = []
        if not code and line.startswith("///"):
            comment.append(line[4:])
        elif not code and (not line or line.startswith("//")):
            apart = True
        else:
            code += " " + line.partition("//")[0].strip()
            whole = code.count("{") == code.count("}") and code.rstrip().endswith((";", "}"))
            if whole or (code.startswith(" #") and not code.endswith("\\")):
                remark = line.partition("///<")[2].strip()
                yield Declaration(" ".join(code.split()), comment, remark, apart)
                code, comment, apart = "", [], False


def signature(code: str) -> str | None:
    """The prototype of a function or the type of a callback. None for any other statement."""
    if code.startswith("KARST_API "):
        return re.sub(r"^KARST_API | KARST_PRINTF\(.*?\)", "", code).replace("* ", "*")
    if code.startswith("static inline "):
        return code.removeprefix("static inline ").partition(" {")[0] + ";"
    return code if re.match(r"typedef [^{]*\(", code) else None


def read_header(path: Path, library: str) -> Header:
    lines = path.read_text(encoding="utf-8").splitlines()
    start = next(i for i, line in enumerate(lines) if not line.startswith("///"))
    if start == 0:
        raise SystemExit(f"{path}: a public header opens with a /// comment that says what it is")
    header = Header(path, library, [line[4:] for line in lines[:start]], [Section("")])
    for found in statements(lines[start:]):
        if isinstance(found, Section):
            header.sections.append(found)
        elif prototype := signature(found.code):
            found.code = prototype.replace("( ", "(")
            header.sections[-1].functions.append(found)
        elif name := re.match(r"(?:typedef .* (\w+);|struct (\w+) {.*)$", found.code):
            if found.comment and "{" not in found.code:  # Its functions rely on what this says.
                header.sections[-1].functions.append(found)
            header.types.append(name[1] or name[2])
        elif found.code.startswith("enum {"):
            header.constants += re.findall(r"[{,] (KARST_\w+)", found.code)
        elif name := re.match(r'#define (KARST_\w+) [-\d("]', found.code):
            header.constants.append(name[1])
    return header


def wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def prose(text: str) -> str:
    """Sets a comment's names as code, and the pages that it names as links."""
    text = re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", text)
    return re.sub(
        r"`[^`]*`|\b((?:karst|KARST)_\w+(?:\(\))?)", lambda m: f"`{m[1]}`" if m[1] else m[0], text
    )


def opening(header: Header) -> Iterator[str]:
    """The paragraphs of a header's first comment, without its examples."""
    for paragraph in "\n".join(header.opening).split("\n\n"):
        if not paragraph.startswith("    "):
            text = " ".join(paragraph.split())
            yield prose(re.sub(r" [^.]*:$", "", text) if ". " in text else text)


def listing(functions: list[Declaration]) -> str:
    lines: list[str] = []
    for function in functions:
        comment = function.comment + ([function.remark] if function.remark else [])
        if lines and (function.apart or comment):
            lines.append("")
        lines += [f"// {line}".rstrip() for line in comment]
        # Lines break only between parameters, and not between those of a callback.
        joined = re.sub(r"(?<!,) |(?<=\)\()[^)]*", lambda m: m[0].replace(" ", "\0"), function.code)
        lines.append(wrap(joined, "    ").replace("\0", " "))
    return "\n".join(["```c", *lines, "```"])


def chapter(header: Header) -> Iterator[str]:
    yield f"## {header.path.name}"
    paragraphs = list(opening(header))
    if header.path.name == "base.h":  # The rest of it is the page's conventions.
        del paragraphs[1:]
    yield from map(wrap, paragraphs)
    link = f"[`<karst/{header.path.name}>`](../{header.path.relative_to(ROOT).as_posix()})"
    if names := dict.fromkeys(header.types + header.constants):
        yield wrap(f"{link} defines {', '.join(f'`{name}`' for name in names)}.")
    else:
        yield link
    for section in header.sections:
        if section.functions:
            if section.title:
                title, _, rest = section.title.partition(". ")
                yield wrap(prose(f"**{title.rstrip('.')}.** {rest}"))
            yield listing(section.functions)


def index(headers: list[Header]) -> str:
    rows = ["| Header | Library | About |", "|---|---|---|"]
    for header in headers:
        name = header.path.name
        about = next(opening(header)).partition(". ")[0].rstrip(".")
        rows.append(f"| [{name}](#{name.replace('.', '')}) | {header.library} | {about} |")
    return "\n".join(rows)


def main() -> None:
    kept, mark, _ = PAGE.read_text(encoding="utf-8").partition(MARK)
    if not mark:
        raise SystemExit(f"{PAGE} lacks the line {MARK}")
    headers = [
        read_header(path, library)
        for library, folder in LIBRARIES.items()
        for path in sorted((ROOT / folder).glob("karst/*.h"))
    ]
    chapters = [part for header in headers for part in chapter(header)]
    print("\n\n".join([kept + mark.rstrip(), "## Headers", index(headers), *chapters]))


if __name__ == "__main__":
    main()
