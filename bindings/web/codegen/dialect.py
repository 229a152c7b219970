"""The shared model in JavaScript's manner: camelCase, bytes for files, and bigints for 64-bit ids."""

from __future__ import annotations

import re
from dataclasses import replace

from generate.model import Call, Json, Member, Model, Type

LIBRARIES = ("karst", "karst-nav")  # Those that the module holds.
BYTES = Type("bytes")
ROWS = Type("list", item=Type("list", item=Type("number")))
IMAGE = Type("either", items=(ROWS, Type("record", of="karst_stencil")))


def camel(name: str) -> str:
    return re.sub(r"_(\w)", lambda found: found[1].upper(), name)


def results_of(api: Json) -> list[str]:
    """KARST_ERR_MEMORY is memory."""
    values = api["enums"]["karst_result"]["values"]
    return [re.sub("^KARST_(ERR_)?", "", each["name"]).lower() for each in values]


def as_ids(held: Type) -> Type:
    """Ids and seeds need all of their 64 bits. Counts are plain numbers."""
    if held.item:
        return replace(held, item=as_ids(held.item))
    return replace(held, of="id") if held.kind == "integer" and held.c == "uint64_t" else held


def as_list(held: Type) -> Type:
    """JavaScript has no typed array of structs."""
    is_structs = held.kind == "array" and held.item is not None and held.item.kind in ("record", "tuple")
    return replace(held, kind="list") if is_structs else held


def member(old: Member) -> Member:
    held = old.type
    if re.search(r"(^|_)(ids?|seed)$|^(shown|hidden|plant)$", old.name):
        held = as_ids(held)
    if old.name == "image" and held.kind == "either":
        held = IMAGE
    return replace(
        old,
        name="file" if held.kind == "path" and old.name == "path" else camel(old.name),
        type=held,
        follows=camel(old.follows),
        only_if=camel(old.only_if),
        selects={camel(name): value for name, value in old.selects.items()},
    )


def members(old: tuple[Member, ...]) -> tuple[Member, ...]:
    return tuple(map(member, old))


def call(old: Call, ids: set[tuple[str, str]]) -> Call:
    return replace(
        old,
        name="create" if old.name == "new" else camel(old.name),
        args=members(old.args),
        options=members(old.options),
        result=as_list(as_ids(old.result) if (old.owner, old.name) in ids else old.result),
        results=tuple(replace(each, type=as_list(each.type)) for each in members(old.results)),
        pick=camel(old.pick),
        renames={camel(name): camel(other) for name, other in old.renames.items()},
        negates=tuple(map(camel, old.negates)),
    )


def saving_to_bytes(calls: list[Call]) -> list[Call]:
    """`save` and `save_changes` take no path here."""
    to_memory = next(each for each in calls if each.function == "karst_snapshot_save_memory")
    options = tuple(each for each in to_memory.options if each.name != "base")
    base = Member("base", Type("handle", of="karst_snapshot"), required=True)
    saves = [
        Call("karst_snapshot", "save", "A world file's bytes.", (), options, BYTES),
        Call("karst_snapshot", "save_changes", "Only what differs from `base`.", (base,), options, BYTES),
    ]
    return [each for each in calls if each.name not in ("save", "save_changes")] + saves


def in_javascript(model: Model) -> Model:
    core = saving_to_bytes([each for each in model.calls if each.library in LIBRARIES])
    gives = {(it.owner, it.name): [result.name for result in it.results] for it in core if it.results}
    ids = {place for place, names in gives.items() if names in (["id"], ["new_id"])}
    return replace(
        model,
        handles={name: handle for name, handle in model.handles.items() if handle.library in LIBRARIES},
        records={
            name: replace(record, members=members(record.members), present=camel(record.present))
            for name, record in model.records.items()
        },
        callbacks={name: replace(old, members=members(old.members)) for name, old in model.callbacks.items()},
        calls=tuple(call(each, ids) for each in core),
        option_sets={name: list(map(camel, names)) for name, names in model.option_sets.items()},
    )
