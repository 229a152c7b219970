"""What C's fields and parameters become: types, members, records and callbacks."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from . import exceptions
from .model import ByTarget, Callback, Json, Member, Param, Record, Role, Table, Type

UNITS = {"m3_s": "m^3/s", "m_s": "m/s", "m3": "m^3", "m2": "m^2", "m": "m", "deg": "degrees"}
UNITS |= {"m_s2": "m/s^2", "bytes_s": "bytes/s", "s": "s", "hz": "Hz"}
INTEGERS = {"int", "size_t", *(f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64))}

# The C comments on these do not hold above the raw layer.
AMBIENT_DOCS = {
    "karst_context": "Default: the one that all worlds share.",
    "karst_progress.report": "Gets a task's name and how much of it is done, from 0 to 1. False cancels.",
    "karst_log.note": "Gets each note, on any thread.",
}


class Unbindable(Exception):
    """Something that the conventions give no meaning above the raw layer."""


def without_unit(name: str) -> tuple[str, str]:
    """radius_m is radius, in m."""
    for suffix, unit in UNITS.items():
        if name.endswith("_" + suffix):
            return name[: -len(suffix) - 1], unit
    return name, ""


def sentence(text: str) -> str:
    return " ".join(text.split()).replace("HUGE_VAL", "infinity")


class Values:
    """Describes types on demand, and keeps the records and callbacks that they need."""

    def __init__(self, api: Json, rows: dict[str, dict[str, Json]]) -> None:
        self.api = api
        self.rows = rows  # From the parameter tables: by struct, by field.
        self.records: dict[str, Record] = {}
        self.callbacks: dict[str, Callback] = {}
        self.tables = dict(self.find_tables())

    def find_tables(self) -> Iterator[tuple[str, Table]]:
        """karst_snapshot_find_X and karst_snapshot_X make the Xs go by name."""
        functions = self.api["functions"]
        for find, function in functions.items():
            noun = find.removeprefix("karst_snapshot_find_")
            get = f"karst_snapshot_{noun}"
            if noun != find and get in functions and "missing" in function["result"]:
                record = functions[get]["params"][-1]["type"]
                yield noun, Table(noun.replace("_", " "), find, get, record, function["result"]["missing"])

    def choices(self, enum: str) -> dict[str, int]:
        """The enum's names, without the words that they all start with."""
        values = self.api["enums"][enum]["values"]
        start = len(os.path.commonprefix([value["name"].split("_")[:-1] for value in values]))
        return {"_".join(value["name"].split("_")[start:]).lower(): value["value"] for value in values}

    def scalar(self, c: str, name: str) -> Type:
        if c in ("bool", "karst_bool"):
            return Type("bool", "bool" if c == "bool" else "int32_t")
        c = self.api["aliases"].get(c, {"type": c})["type"]
        word = name.split("_")[-1]
        if c in self.api["enums"]:
            return Type("choice", "int32_t", c, choices=self.choices(c))
        if c in ("double", "float"):
            return Type("number", c)
        if c == "uint64_t" and word in ("hash", "key", "stamp"):
            return Type("hash", c)
        for noun in self.tables:
            if c == "int32_t" and (name == noun or word in exceptions.NAMED.get(noun, [])):
                return Type("name", c, noun)
        if c in INTEGERS:
            return Type("integer", c)
        if c in self.api["structs"]:
            return Type("tuple" if self.is_tuple(c) else "record", c, self.record(c).name)
        raise Unbindable(f"it takes a {c}")

    def is_tuple(self, struct: str) -> bool:
        """A struct whose fields are all alike and have no unit, such as a point or a box."""
        described = self.api["structs"][struct]
        fields = described["fields"]
        odd = any("pointer" in each or "array" in each or without_unit(each["name"])[1] for each in fields)
        return not odd and "grows" not in described and len({each["type"] for each in fields}) == 1

    def shape(self, length: str) -> tuple[int | str, ...]:
        """3 * rect.width * rect.height is (rect.height, rect.width, 3)."""
        constants = self.api["constants"]
        factors = [factor.strip() for factor in length.split("*")]
        if not all(re.fullmatch(r"[\w.]+", factor) for factor in factors):
            raise Unbindable(f"an array's length is {length}")
        factors = [str(constants[each]["value"]) if each in constants else each for each in factors]
        named = {factor.split(".")[-1]: factor for factor in factors if not factor.isdigit()}
        axes = [named[word] for word in exceptions.AXES.get(tuple(named), tuple(named)[::-1])]
        return (*axes, *(int(factor) for factor in factors if factor.isdigit()))

    def type(self, item: Json, name: str = "") -> Type:
        """The type of a field, parameter or result. An out parameter comes with one star less."""
        c, stars, name = item["type"], item.get("pointer", 0), name or item["name"]
        nullable = bool(item.get("nullable"))
        if item.get("opaque"):
            raise Unbindable("it takes memory of no known type")
        if c in self.api["callbacks"]:
            return Type("callback", of=self.callback(c).name)
        if c == "char" and stars + ("array" in item) == 1:
            is_path = re.search(r"path|folder|texture|model", name)
            return Type("path" if is_path else "text", count=item.get("array", 0), nullable=nullable)
        if "array" in item:
            return Type("list", item=self.type({"type": c, "pointer": stars}, name), count=item["array"])
        if not stars:
            return self.scalar(c, name)
        if c in self.api["handles"] and stars == 1:
            return Type("handle", of=c, nullable=nullable)
        if "length" in item:
            return replace(self.several(item, name), nullable=nullable)
        if c in self.api["structs"] and stars == 1:
            return replace(self.scalar(c, name), pointer=True, nullable=nullable)
        raise Unbindable(f"{name} points at an unknown number of values")

    def several(self, item: Json, name: str) -> Type:
        c, shape = item["type"], self.shape(item["length"])
        if item["pointer"] == 2:
            inner = {"type": c, "pointer": 1} | ({"length": item["each"]} if "each" in item else {})
            return Type("list", item=self.type(inner, name), shape=shape)
        if c == "void":
            widths = [axis for axis in shape if isinstance(axis, str) and axis.endswith("_bytes")]
            if len(shape) == 1:
                return Type("bytes", shape=shape)
            if not widths:
                raise Unbindable(f"{name} holds values of no known type")
            rest = tuple(axis for axis in shape if axis != widths[0])
            return Type("array", item=Type("integer", "uint32_t"), shape=rest, item_bytes=widths[0])
        one = self.scalar(c, name)
        numbers = one.kind in ("number", "integer") and c not in self.api["aliases"]
        if len(shape) > 1 or c in exceptions.BULK or (numbers and isinstance(shape[0], str)):
            return Type("array", item=one, shape=shape)
        return Type("list", item=one, shape=shape)

    # Records.

    def maker(self, struct: str) -> Json:
        """The inline function that gives a struct's defaults from some of its fields, or None."""
        fields = {each["name"] for each in self.api["structs"][struct]["fields"]}
        if struct == "karst_shape" or self.is_tuple(struct):
            return None
        makers = {
            name: function
            for name, function in self.api["functions"].items()
            if function.get("inline") and function["result"] == {"type": struct}
            if {param["name"] for param in function.get("params", [])} <= fields
        }
        return makers.get(f"{struct}_default") or next(iter(makers.values()), None)

    def default(self, value: Json, held: Type) -> Json:
        """A default of api/karst.json as a user would write it."""
        if held.kind == "choice" and isinstance(value, str):
            values = self.api["enums"][held.of]["values"]
            value = next(each["value"] for each in values if each["name"] == value)
        if held.kind == "choice":
            return next((word for word, number in held.choices.items() if number == value), None)
        if held.kind == "tuple" and isinstance(value, dict):
            return [self.default(value[each.key], each.type) for each in self.records[held.of].members]
        return None if held.kind in ("name", "hash") or isinstance(value, dict) or value == "nan" else value

    def field(self, struct: str, item: Json, after: Json, defaults: Json) -> list[Member]:
        """The members that a field becomes. A pair also takes the field `after` it."""
        key, row = item["name"], self.rows.get(struct, {}).get(item["name"], {})
        name, unit = without_unit(key)
        hooks = self.api["structs"].get(item["type"], {"fields": []})["fields"]
        changes = exceptions.FIELDS.get(f"{struct}.{key}", {})
        if item["type"] == "karst_shape" and "pointer" not in item and not changes:
            return [inside(each, item) for each in self.record("karst_shape").members]
        if item["type"] in ("karst_progress", "karst_log"):
            held = self.type(hooks[0])
        elif any(each["type"] in self.api["callbacks"] for each in hooks):
            raise Unbindable("only C can stand in for the system")
        else:
            held = self.type(item)
        if after and (pair := pair_name(key, after["name"])):
            name, held = pair, Type("list", item=held, count=2, square=pair == "spacing")
        doc = AMBIENT_DOCS.get(held.of) or sentence(item.get("doc", ""))
        member = Member(name, held, doc, unit, key=key, offset=item["offset"])
        members = []
        for change in changes if isinstance(changes, list) else [changes]:
            made = replace(as_row(member, row), **change)
            if key in defaults and "default" not in change:
                paired = is_pair(made, item)
                value = [defaults[key], defaults[after["name"]]] if paired else defaults[key]
                made = replace(made, default=self.default(value, made.type))
            members.append(made)
        return members

    def record(self, struct: str) -> Record:
        if struct in self.records:
            return self.records[struct]
        described, maker = self.api["structs"][struct], self.maker(struct)
        fields, sized = described["fields"], described.get("grows") == "size"
        members: list[Member] = []
        taken = sized
        for item, after in zip(fields, [*fields[1:], None]):
            if taken or item["name"].startswith("reserved"):
                taken = False
                continue
            try:
                made = self.field(struct, item, after, maker.get("defaults", {}) if maker else {})
            except Unbindable:
                continue  # It keeps its default.
            taken = any(is_pair(member, item) for member in made)
            members += made

        # What the defaults are made from must be given, and so must all of a struct that has none.
        wanted = [param["name"] for param in maker.get("params", [])] if maker else []
        bare = not maker and not sized and struct != "karst_shape"
        axes = {axis for member in members for axis in member.type.shape}
        if not maker:  # A mesh that karst gives shows its counts.
            axes -= {"vertex_count", "index_count"}
        for i, member in enumerate(members):
            if member.key in axes:
                members[i] = replace(member, counts=True)
            elif member.key.endswith(".at") and member.key.partition(".")[0] not in wanted:
                members[i] = replace(member, required=False)  # A shape that is one of several ways.
            elif (bare or member.key in wanted) and not member.supply and not member.follows:
                members[i] = replace(member, required=True)
        by_name = {each["name"]: each for each in fields}
        known = {"size", *wanted, *(maker.get("defaults", {}) if maker else {})}
        init_args = [Member(k, self.type(by_name[k]), key=k, offset=by_name[k]["offset"]) for k in wanted]
        self.records[struct] = Record(
            struct,
            tuple(distinct(members)),
            sentence(described.get("doc", "")),
            described["size"],
            sized,
            maker["twin"] if maker else "",
            tuple(init_args),
            derives=bool(maker and ("cases" in maker or set(by_name) - known)),
            shaped=struct == "karst_shape" or any(by_name[key]["type"] == "karst_shape" for key in wanted),
            present="found" if "found" in by_name else "",
        )
        return self.records[struct]

    def invent(self, name: str, members: list[Member], doc: str = "") -> Type:
        """A record that no struct stands behind."""
        name += "_result" * (name in self.api["structs"] or name in self.api["handles"])
        self.records[name] = Record(name, tuple(members), doc)
        return Type("record", of=name)

    # Callbacks.

    def callback(self, name: str) -> Callback:
        if name in self.callbacks:
            return self.callbacks[name]
        described = self.api["callbacks"][name]
        axes = {item["length"] for item in described["params"] if "length" in item}
        params, members = [], []
        for item in described["params"]:
            role: Role = "count" if item["name"] in axes else "value"
            if item["name"] == "user" or item["type"] == "karst_error":
                params.append(Param(item["name"], "null" if item["name"] == "user" else "error", NONE))
                continue
            if item.get("out") or item.get("inout"):
                raise Unbindable("its callback must write to memory")
            params.append(Param(item["name"], role, self.type(item)))
            if role == "value":
                members.append(Member(without_unit(item["name"])[0], params[-1].type, param=item["name"]))
        answer = described["result"]["type"]
        if answer not in ("void", "bool", "karst_result") or "pointer" in described["result"]:
            raise Unbindable(f"its callback must return a {answer}")
        one = members[0].type if len(members) == 1 else self.invent(name.removesuffix("_fn"), members)
        self.callbacks[name] = Callback(
            name,
            tuple(params),
            tuple(members),
            one.item if one.kind == "list" and one.item else one,
            "nothing" if answer == "void" else "go_on" if answer == "bool" else "status",
            sentence(described.get("doc", "")),
            spread=one.kind == "list",
        )
        return self.callbacks[name]


NONE = Type("none")


def pair_name(first: str, second: str) -> str:
    """spacing_x_m and spacing_z_m are the pair `spacing`, and low_m and high_m are `range`."""
    if (first, second) == ("low_m", "high_m"):
        return "range"
    stem = first.removesuffix("_x_m")
    return stem if stem != first and second == f"{stem}_z_m" else ""


def is_pair(member: Member, item: Json) -> bool:
    return member.type.kind == "list" and member.type.count == 2 and "array" not in item


def inside(member: Member, outer: Json) -> Member:
    offset: ByTarget = {target: at + outer["offset"][target] for target, at in member.offset.items()}
    return replace(member, key=f"{outer['name']}.{member.key}", offset=offset)


def distinct(members: list[Member]) -> Iterator[Member]:
    """Of two members with one name, the later keeps its C name."""
    seen = set()
    for member in members:
        yield replace(member, name=member.key.replace(".", "_")) if member.name in seen else member
        seen.add(member.name)


def as_row(member: Member, row: Json) -> Member:
    """A member as its row in a parameter table has it."""
    held, form = member.type, row.get("type")
    if not row or (held.kind == "list" and form in ("material", "number", "integer")):
        return member  # The row is of a list's first item only.
    if len(row["fields"]) == 2:
        one = held.item or held
        held = Type("list", item=one, count=2, square=form in ("pair", "size"))
    elif form == "choice":
        held = replace(held, kind="choice", choices={word: i for i, word in enumerate(row["choices"])})
    elif form == "material":
        held = Type("name", held.c, "material")
    elif form == "color":
        held = exceptions.COLOR
    doc, unit = row.get("help") or member.doc, row.get("unit", "")
    doc += f" Default: {row['unset']}." if "unset" in row else ""
    return replace(member, name=row["name"], type=held, doc=doc, unit=unit, selects=row["selects"])
