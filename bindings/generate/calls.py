"""What C's functions become: methods and functions, with arguments, options and results."""

from __future__ import annotations

from dataclasses import replace

from . import exceptions
from .exceptions import Row
from .model import Call, Json, Member, Param, Returns, Role, Type
from .values import AMBIENT_DOCS, NONE, Unbindable, Values, sentence, without_unit

# What may free an array that a call gives. The first also takes the context.
FREES = ("karst_context_free", "karst_nav_path_free")


class Binder:
    """Makes one call of one function."""

    def __init__(self, values: Values, name: str, row: Row) -> None:
        self.values, self.api, self.name, self.row = values, values.api, name, row
        self.function = self.api["functions"][name]
        self.items: list[Json] = self.function.get("params", [])
        self.subject = self.find_subject()
        self.params: list[Param] = []
        self.args: list[Member] = []
        self.options: list[Member] = []
        self.results: list[Member] = []
        self.by_name = row.options  # What follows a definition goes by name too.

    def find_subject(self) -> Json:
        """The first parameter, if it is an object. A context is one only for its own functions."""
        if self.row.subject:
            return next(item for item in self.items if item["name"] == self.row.subject)
        first = self.items[0] if self.items else {"type": ""}
        if self.row.module or first["type"] not in self.api["handles"] or first["pointer"] != 1:
            return None
        return first if first["type"] != "karst_context" or self.name.startswith("karst_context_") else None

    def call_name(self) -> str:
        """karst_world_dig is dig, karst_view_get_stats is stats, and karst_recipe_create is recipe."""
        name = self.name.removeprefix(self.subject["type"] + "_" if self.subject else "karst_")
        return self.row.name or name.removeprefix("karst_").removeprefix("get_").removesuffix("_create")

    def axis_of(self, item: Json) -> list[Json]:
        """The arrays whose length this parameter has a part in."""
        arrays = [each for each in [*self.items, self.function["result"]] if "length" in each]
        lengths = [(each, f"{each['length']} {each.get('each', '')}") for each in arrays]
        return [each for each, text in lengths if item["name"] in text.replace(".", " ").split()]

    def member(self, item: Json, held: Type) -> Member:
        name, unit = without_unit(item["name"])
        name = held.of if held.kind == "name" and name == "id" else name
        return Member(self.row.names.get(item["name"], name), held, unit=unit, param=item["name"])

    def value_type(self, item: Json) -> Type:
        # The `id` of karst_world_set_material() is a material's.
        nouns = [noun for noun in self.values.tables if self.name.endswith("_" + noun)]
        held = self.values.type(item, nouns[0] if nouns and item["name"] == "id" else "")
        if held.of == "karst_rect" and self.axis_of(item) and item["name"] not in self.row.required:
            return replace(held, nullable=True, whole="quads" if item["name"] == "quads" else "vertices")
        return replace(held, rest=(1, 1)) if item["name"] == "components" and held.kind == "tuple" else held

    def add_value(self, item: Json) -> None:
        is_progress = item["type"] == "karst_progress"
        held = self.values.type(self.api["structs"]["karst_progress"]["fields"][0]) if is_progress else None
        held = replace(held, pointer=True, nullable=True) if held else self.value_type(item)
        if self.api["structs"].get(held.of, {}).get("grows") == "owner":
            raise Unbindable(f"only karst can make a {held.of}")
        ambient = is_progress or held.of == "karst_context"
        member = replace(self.member(item, held), required=not held.nullable and not ambient)
        member = replace(member, doc=AMBIENT_DOCS.get(held.of, ""))
        if self.by_name and held.kind == "bool":
            member = replace(member, required=False, default=False, supply=True)
        self.params.append(Param(item["name"], "value", held))
        (self.options if self.by_name or ambient else self.args).append(member)

    def current(self, item: Json) -> str:
        """karst_world_set_X starts from what karst_snapshot_X gives."""
        name = self.name.replace("karst_world_set_", "karst_snapshot_")
        if self.row.whole or name == self.name or name not in self.api["functions"]:
            return ""
        wanted = [each["type"] for each in self.items[1:self.items.index(item) + 1]]
        return name if [each["type"] for each in self.api["functions"][name]["params"][1:]] == wanted else ""

    def add_options(self, item: Json) -> None:
        held = self.values.type(item)
        current = self.current(item)
        self.params.append(Param(item["name"], "inout" if item.get("inout") else "options", held, current))
        for member in self.values.records[held.of].members:
            member = replace(member, param=item["name"])
            if current:
                member = replace(member, required=False, default=None, supply=False, follows="")
            if any(member.name == other.name for other in self.args + self.options):
                member = replace(member, name=f"{item['name']}_{member.name}")
            self.options.append(member)
        if item.get("inout"):
            self.results.append(self.member(item, replace(held, pointer=False, nullable=False)))
        self.by_name = True

    def add_out(self, item: Json) -> None:
        if item.get("inout"):
            raise Unbindable(f"it reads and writes {item['name']}")
        in_place = "length" in item and item["pointer"] == 1
        inner = {"pointer": item["pointer"] - (not in_place), "nullable": self.row.or_nothing}
        held = self.values.type(item | inner)
        if "length" in item and not in_place and item.get("free", "") not in ("", *FREES):
            raise Unbindable(f"{item['name']} must be freed with {item['free']}")
        free = item.get("free", "borrowed") if "length" in item and not in_place else ""
        if free == "borrowed" or (held.kind == "handle" and not item.get("owned")):
            raise Unbindable(f"it lends {item['name']}")
        self.params.append(Param(item["name"], "out", held, free=free))
        self.results.append(self.member(item, held))

    def add(self, item: Json) -> None:
        name, c, arrays = item["name"], item["type"], self.axis_of(item)
        role: Role | None = None
        if item is self.subject:
            self.params.append(Param(name, "self", Type("handle", of=c)))
        elif c == "karst_error" or name in ("user", *self.row.null):
            self.params.append(Param(name, "error" if c == "karst_error" else "null", NONE))
        elif item.get("consumed") or item.get("kept"):
            raise Unbindable(f"it keeps or frees {name}")
        elif c in self.api["callbacks"]:
            held = self.values.type(item)
            self.params.append(Param(name, "collect", held))
            self.results.append(self.member(item, Type("list", item=self.values.callbacks[c].item)))
        elif arrays and c not in self.api["structs"] and (role := self.length_role(item, arrays)):
            self.params.append(Param(name, role, self.values.scalar(c, name)))
        elif self.is_definition(item):
            self.add_options(item)
        elif item.get("out") or item.get("inout"):
            self.add_out(item)
        else:
            self.add_value(item)

    def length_role(self, item: Json, arrays: list[Json]) -> Role | None:
        """None for a length that the user chooses."""
        if item.get("out"):
            return "length"
        if any(array in self.items and not array.get("out") for array in arrays):
            return "count"
        # Only a call that changes nothing can be made again with more room.
        reads = self.subject is None or self.subject.get("const")
        return "capacity" if "capacity" in item["name"] and reads else None

    def is_definition(self, item: Json) -> bool:
        c = item["type"]
        if c not in self.api["structs"] or c == "karst_progress" or "length" in item or item.get("out"):
            return False
        made_by_karst = self.api["structs"][c].get("grows") == "owner"
        by_pointer = item.get("pointer") == 1 and not self.values.is_tuple(c) and not made_by_karst
        return bool(by_pointer or c == "karst_shape")

    def add_result(self) -> Returns:
        item = self.function["result"]
        c, stars = item["type"], item.get("pointer", 0)
        if (c, stars) in (("void", 0), ("karst_result", 0)):
            return "nothing" if c == "void" else "status"
        if c == "bool" and self.results and not self.row.value:
            return "found"
        has_length = any(param.role == "length" for param in self.params)
        if c == "size_t" and not has_length and any(each.type.shape for each in self.results):
            return "length"
        if c == "karst_params":
            raise Unbindable(exceptions.RAW_ONLY["params.h"])
        if item.get("owned") or (c in self.api["handles"] and "retain" not in self.api["handles"][c]):
            raise Unbindable("the binding looks after lifetimes")
        # karst_snapshot_active_layer() gives a layer's name, but karst_snapshot_find_layer() its id.
        gives_id = "_find_" in self.name or "_next_" in self.name
        name = self.name.removesuffix("_at") if "" in self.row.names else self.name
        nouns = [noun for noun in self.values.tables if name.endswith("_" + noun) and not gives_id]
        held = self.values.type(item, nouns[0] if nouns else "id" if gives_id else self.name)
        held = replace(held, nullable=held.nullable or "missing" in item)
        self.results.insert(0, Member(self.row.names.get("", "value"), held))
        return "value"

    def result_type(self, returns: Returns) -> Type:
        if not self.results:
            return NONE
        records = self.values.records
        held = self.results[0].type
        if len(self.results) > 1:
            held = self.values.invent(f"karst_{self.call_name()}_result", self.results)
        nullable = held.nullable or returns == "found"
        nullable = nullable or (held.kind == "record" and bool(records[held.of].present))
        if self.row.pick:
            held = next(each.type for each in records[held.of].members if each.name == self.row.pick)
        if self.row.renames:
            names, members = self.row.renames, records[held.of].members
            members = tuple(replace(each, name=names.get(each.name, each.name)) for each in members)
            held = self.values.invent(f"karst_{self.call_name()}", list(members), records[held.of].doc)
        return replace(held, nullable=nullable)

    def adjusted(self, member: Member) -> Member:
        row, name = self.row, member.name
        if name in row.defaults or name in row.fixed:
            value = (row.defaults | row.fixed)[name]
            member = replace(member, required=False, default=value, supply=True)
        if name in row.follows:
            member = replace(member, required=False, follows=row.follows[name])
        hidden = member.hidden or member.counts or name in row.drop or name in row.fixed
        return replace(member, hidden=hidden, required=member.required or name in row.required)

    def bind(self) -> Call:
        if self.function.get("variadic"):
            raise Unbindable("it takes a format and its arguments")
        for item in self.items:
            self.add(item)
        returns = self.add_result()
        row = self.row
        known = {member.name for member in self.args + self.options}
        if lost := {*row.required, *row.defaults, *row.fixed, *row.follows, *row.drop} - known:
            raise ValueError(f"exceptions.py: {self.name} has no {', '.join(sorted(lost))}")
        args = [self.adjusted(member) for member in self.args]
        for i in reversed(range(len(args) - 1)):  # Only the last arguments can be left out.
            args[i] = replace(args[i], required=args[i].required or args[i + 1].required)
        consumed = self.subject.get("consumed", "") if self.subject else ""
        return Call(
            self.subject["type"] if self.subject else "",
            self.call_name(),
            doc_of(self.api, self.name),
            tuple(args),
            tuple(map(self.adjusted, self.options)),
            self.result_type(returns),
            self.name,
            self.api["headers"][self.function["header"]]["library"],
            tuple(self.params),
            returns,
            tuple(self.results),
            self.function["result"].get("missing"),
            row.pick,
            row.renames,
            row.negates,
            changes=bool(self.subject) and not self.subject.get("const"),
            consumes="always" if consumed is True else consumed,
            hidden=row.hidden,
        )


def doc_of(api: Json, name: str) -> str:
    """A function with no comment shares that of the one before it in its group."""
    sections = api["headers"][api["functions"][name]["header"]]["sections"]
    group = next((group for section in sections for group in section["groups"] if name in group), [name])
    docs = [api["functions"].get(each, {}).get("doc") for each in group[: group.index(name) + 1]]
    return sentence(next((doc for doc in reversed(docs) if doc), ""))


def calls_of(values: Values, name: str) -> list[Call]:
    """The calls that an exported function becomes. Raises Unbindable if only the raw layer has it."""
    function = values.api["functions"][name]
    if reason := exceptions.RAW_ONLY.get(name) or exceptions.RAW_ONLY.get(function["header"]):
        raise Unbindable(reason)
    if "twin_of" in function:
        raise Unbindable("it is the twin of an inline function")
    frees = {handle.get("free") for handle in values.api["handles"].values()}
    if name in frees and not name.endswith("_cancel"):
        raise Unbindable("the binding looks after lifetimes")
    rows = exceptions.CALLS.get(name, Row())
    return [Binder(values, name, row).bind() for row in (rows if isinstance(rows, list) else [rows])]
