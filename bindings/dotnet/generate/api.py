"""The core's part of api/karst.json, with the C# name and the sort of each thing in it."""

import html
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Entry = dict[str, Any]  # A declaration, field, parameter or result, as the description has it.

SCALARS = {
    "void": "void", "char": "byte", "bool": "byte", "int": "int", "unsigned": "uint", "size_t": "nuint",
    "float": "float", "double": "double", "int8_t": "sbyte", "uint8_t": "byte", "int16_t": "short",
    "uint16_t": "ushort", "int32_t": "int", "uint32_t": "uint", "int64_t": "long", "uint64_t": "ulong",
}

LIBRARIES = ("karst", "karst-nav")  # Those that the package holds.

# Types whose plain names would be ambiguous beside those of .NET, Unity or Godot, or of a method.
RENAMED = {
    "karst_curve": "FalloffCurve", "karst_error": "ErrorInfo", "karst_event": "ViewEvent",
    "karst_file_info": "SaveInfo", "karst_input": "InputFile", "karst_output": "OutputFile",
    "karst_material": "GroundMaterial", "karst_mesh": "GroundMesh", "karst_node": "MeshNode",
    "karst_ray": "QueryRay", "karst_rect": "GridRect", "karst_save": "BackgroundSave",
    "karst_task": "WorkerTask", "karst_timer": "ViewTimer",
}

# What only C needs, for its own hooks and memory. Karst.Native.Api has them.
RAW_ONLY = ("karst_def_read", "karst_error_set", "karst_nav_path_free")

# A stranger's packet is no exception, and must not end a game's loop. These return their Result.
NEVER_THROW = ("karst_replica_receive", "karst_server_receive")

KEYWORDS = set("""
    abstract as base bool break byte case catch char checked class const continue decimal default delegate do
    double else enum event explicit extern false finally fixed float for foreach goto if implicit in int
    interface internal is lock long namespace new null object operator out override params private protected
    public readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw
    true try typeof uint ulong unchecked unsafe ushort using virtual void volatile while""".split())


def pascal(name: str) -> str:
    words = re.split(r"[_.]", re.sub("^karst_", "", name.lower()))
    joined = "".join(word.capitalize() for word in words)
    return "N" + joined if joined[0].isdigit() else joined


def escaped(name: str) -> str:
    if name in ("call", "closure", "failure", "returned"):  # The generated code's own variables.
        return name + "_"
    return "@" + name if name in KEYWORDS else name


def camel(name: str) -> str:
    joined = pascal(name)
    return escaped(joined[0].lower() + joined[1:])


def type_name(name: str) -> str:
    return RENAMED.get(name, pascal(name))


def stars(item: Entry) -> int:
    return int(item.get("pointer", 0))


def is_user(item: Entry) -> bool:
    """Whether it is the pointer that karst hands back to a callback."""
    return item.get("name") == "user" and item["type"] == "void" and stars(item) == 1


def is_error(item: Entry) -> bool:
    return item["type"] == "karst_error" and stars(item) == 1 and bool(item.get("out"))


def is_text(item: Entry) -> bool:
    return item["type"] == "char" and stars(item) == 1 and bool(item.get("const")) and "length" not in item


def is_quaternion(item: Entry) -> bool:
    four = "4" in (str(item.get("array")), item.get("length"))
    return four and item["type"] == "double" and item.get("name") in ("rotation", "axes")


def indented(lines: list[str]) -> list[str]:
    return ["    " + line if line else "" for line in lines]


def block(head: str, lines: list[str]) -> list[str]:
    return [head, "{", *indented(lines), "}"]


@dataclass
class Scope:
    """The values that a length's expression may name: how each is spelt, and what it is."""

    spellings: dict[str, str]
    items: list[Entry]


class Api:
    def __init__(self, path: Path):
        whole = json.loads(path.read_text(encoding="utf-8"))
        headers = {name: entry for name, entry in whole["headers"].items() if entry["library"] in LIBRARIES}
        self.libraries = {name: entry["library"] for name, entry in headers.items()}

        def core(kind: str) -> dict[str, Entry]:
            return {name: entry for name, entry in whole[kind].items() if entry["header"] in headers}

        self.constants, self.enums, self.aliases = core("constants"), core("enums"), core("aliases")
        self.handles, self.structs = core("handles"), core("structs")
        self.callbacks, self.functions = core("callbacks"), core("functions")

        # A function with no comment shares that of the one before it in its group.
        for header in headers.values():
            for group in (group for section in header["sections"] for group in section["groups"]):
                functions = [self.functions[name] for name in group if name in self.functions]
                for before, function in zip(functions, functions[1:]):
                    function.setdefault("doc", before.get("doc", ""))

        # How the comments' C names read in C#. The functions' are added once they have places.
        self.spoken = {name: type_name(name) for name in [*self.enums, *self.handles, *self.structs]}
        self.spoken |= {name: f"Constants.{pascal(name)}" for name in self.constants}
        for enum in self.enums:
            self.spoken |= {c: f"{type_name(enum)}.{short}" for c, short in self.members(enum).items()}

    def members(self, enum: str) -> dict[str, str]:
        """The names of an enum's values, without the words that all of them start with."""
        names = [value["name"] for value in self.enums[enum]["values"]]
        words = [name.split("_") for name in names]
        shared = 0
        while all(len(each) > shared + 1 and each[shared] == words[0][shared] for each in words):
            shared += 1
        return {name: pascal("_".join(each[shared:])) for name, each in zip(names, words)}

    def summary(self, entry: Entry, otherwise: str = "") -> list[str]:
        """A C comment as help for the editor, without what this package does for its user."""
        text = entry.get("doc", "").replace("\n", " ")
        text = re.sub(r", whose `size` you have set|Set `size` before the call\.|Accepts NULL\.", "", text)
        text = re.sub(r"Start from `\{\.size[^`]*`\.|Free them with karst_context_free[^.]*\.", "", text)
        text = re.sub(r"\b(?:karst|KARST)_\w+", lambda found: self.spoken.get(found[0], found[0]), text)
        text = html.escape(text.replace("NULL", "null").replace("HUGE_VAL", "infinity"), quote=False)
        text = re.sub("`([^`]*)`", r"<c>\1</c>", text).strip() or otherwise
        return [f"/// <summary>{text}</summary>"] if text else []

    def sort(self, struct: str) -> str:
        """How a struct shows in C#.

        plain: it has the layout of C, and is passed as it is.
        hook: a callback with its `user`, which shows as a delegate.
        lent: karst owns it and the arrays that it points to, so it is read in place for as long as it lasts.
        rich: it has texts, arrays, handles or callbacks, which are converted for each call.
        """
        fields = self.structs[struct]["fields"]
        points_on = any(stars(field) and not is_text(field) for field in fields)
        if self.structs[struct].get("grows") == "owner" and points_on:
            return "lent"
        if len(fields) == 2 and self.has_delegates(fields):
            return "hook"
        converted = self.has_delegates(fields) or any(self.is_converted(field) for field in fields)
        return "rich" if converted else "plain"

    def sort_of(self, item: Entry) -> str:
        return self.sort(item["type"]) if item["type"] in self.structs else ""

    def is_converted(self, field: Entry) -> bool:
        if "array" in field or field["type"] in self.callbacks:
            return False
        if stars(field):
            return field["type"] != "void" or "length" in field
        return self.sort_of(field) in ("rich", "hook")

    def has_delegates(self, items: list[Entry]) -> bool:
        """Whether these have callbacks that can all be delegates. Others are function pointers."""
        callbacks = [item["type"] for item in items if item["type"] in self.callbacks]
        return bool(callbacks) and any(map(is_user, items)) and all(map(self.is_delegate, callbacks))

    def is_delegate(self, callback: str) -> bool:
        """Whether a callback only reads values and fills arrays, and gives no pointer back."""
        entry = self.callbacks[callback]
        given = [param for param in entry["params"] if not is_user(param) and not is_error(param)]
        return any(map(is_user, entry["params"])) and not stars(entry["result"]) and not any(
            param["type"] in self.callbacks or param.get("opaque")
            or (param.get("out") and "length" not in param)
            for param in given)

    def delegate_name(self, callback: str) -> str:
        owner = callback.split(".")[0]
        if owner in self.structs and self.sort(owner) == "hook":
            return type_name(owner) + "Callback"
        return pascal(re.sub("_fn$", "", callback)) + "Callback"

    def raw_type(self, item: Entry) -> str:
        """The blittable type with the layout of C's. Pointers to what C# cannot see are IntPtr."""
        name, count = item["type"], stars(item)
        while name in self.aliases:
            name = self.aliases[name]["type"]
        if name in self.callbacks:
            return "IntPtr" + "*" * max(count - 1, 0)
        if count and (name == "void" or name in self.handles):
            return "IntPtr" + "*" * (count - 1)
        if name in self.structs and self.sort(name) != "plain":
            return str(name + "*" * count)
        return (SCALARS.get(name) or type_name(name)) + "*" * count

    def element(self, item: Entry) -> str:
        """The raw type of an array's elements. Untyped memory is bytes."""
        return "byte" if item["type"] == "void" else self.raw_type({"type": item["type"]})

    def is_hidden(self, struct: str, field: Entry) -> bool:
        own_size = field["name"] == "size" and self.structs[struct].get("grows") == "size"
        return own_size or bool(field["name"].startswith("reserved"))

    def is_shown_as_stored(self, struct: str, field: Entry) -> bool:
        if self.is_hidden(struct, field):
            return False
        if "array" in field:
            return field["type"] != "char" or bool(stars(field))
        return bool(stars(field)) or field["type"] not in ("bool", "karst_bool", "size_t")

    def member(self, struct: str, field: Entry) -> str:
        """A field's public name. C# forbids that of its own type."""
        name = pascal(field["name"])
        return name + "Value" if name == type_name(struct) else name

    def storage(self, struct: str, field: Entry) -> str:
        """A field's name in the blittable struct."""
        if self.sort(struct) == "plain" and self.is_shown_as_stored(struct, field):
            return self.member(struct, field)
        return escaped(field["name"])

    def length(self, expression: str, scope: Scope) -> str:
        """A length from the description as a C# expression of type long."""
        def spell(found: re.Match[str]) -> str:
            first, *path = re.split(r"\.|->", found[0])
            if first in self.constants:
                return f"{self.constants[first]['value']}L"
            text, item = scope.spellings[first], next(item for item in scope.items if item["name"] == first)
            for name in path:
                field = next(each for each in self.structs[item["type"]]["fields"] if each["name"] == name)
                text += ("->" if stars(item) else ".") + self.storage(item["type"], field)
                item = field
            return f"(long)({'*' * stars(item)}{text})"

        return "checked(" + re.sub(r"[A-Za-z_]\w*(?:(?:\.|->)\w+)*", spell, expression) + ")"
