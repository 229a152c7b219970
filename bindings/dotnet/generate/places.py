"""The class that each C function belongs to, and its name there."""

from dataclasses import dataclass

from api import Api, Entry, is_error, pascal, stars, type_name


@dataclass
class Place:
    owner: str  # The C type whose member it is, or "" for Library.
    name: str
    receiver: Entry | None = None  # The parameter that is `this`.


def class_name(owner: str) -> str:
    return "Library" if not owner else "WorldState" if owner == "karst_snapshot" else type_name(owner)


def method_name(entry: Entry, words: str) -> str:
    """What may find nothing starts with Try, as in .NET. C's `_with` is an overload here."""
    words = words.removeprefix("karst_").removeprefix("get_").removesuffix("_with")
    gives = any(each.get("out") and not is_error(each) for each in entry["params"])
    if entry["result"]["type"] != "bool" or not gives or words.startswith(("next", "poll")):
        return pascal(words)
    if words.endswith("_describe"):
        return "TryDescribe" + pascal(words.removesuffix("_describe"))
    return ("Try" if words.startswith("find") else "TryGet") + pascal(words)


def receiver_of(entry: Entry, handle: str) -> Entry | None:
    """Of two states that are compared, `this` is the later."""
    own = [each for each in entry["params"] if each["type"] == handle and stars(each) == 1]
    own.sort(key=lambda each: str(each["name"]) != "after")
    return next((each for each in own if each.get("consumed") or not each.get("nullable")), None)


def place(api: Api, function: str) -> Place:
    """karst_noun_verb is Noun.Verb, and a function that makes a struct belongs to that struct."""
    entry = api.functions[function]
    params, result = entry["params"], entry["result"]
    if entry.get("twin", "").endswith("_init") and api.sort_of(result) in ("plain", "rich"):
        name = pascal(function.removeprefix(result["type"] + "_"))
        if all(pascal(each["name"]) != name for each in api.structs[result["type"]]["fields"]):
            return Place(result["type"], name)
    for owner in sorted([*api.handles, *api.structs], key=len, reverse=True):
        if not function.startswith(owner + "_"):
            continue
        rest = function.removeprefix(owner + "_")
        name = method_name(entry, rest)
        if owner in api.handles:
            return Place(owner, name + "Value" * (name == class_name(owner)), receiver_of(entry, owner))
        is_field = any(each["name"] == rest for each in api.structs[owner]["fields"])
        first = params[0] if params else {"type": ""}
        filled = first.get("out") or "length" in first
        if first["type"] == owner and not is_field and not filled and api.sort(owner) != "hook":
            return Place(owner, name, first)
    return Place("", method_name(entry, function))
