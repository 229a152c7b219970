"""Constants, enums, and the raw layer: every exported function, callback and struct as C has it."""

import json

from api import Api, Entry, block, escaped, is_quaternion, pascal, stars, type_name

NOT_FINITE = {"inf": "double.PositiveInfinity", "-inf": "double.NegativeInfinity", "nan": "double.NaN"}


def constants(api: Api) -> list[str]:
    lines = []
    for name, entry in api.constants.items():
        value = entry["value"]
        literal = NOT_FINITE.get(value) or json.dumps(value)
        if isinstance(value, str) and value not in NOT_FINITE:
            kind = "string"
        elif not isinstance(value, int):
            kind = "double"
        else:
            kind = "int" if abs(value) < 2**31 else "long" if value < 2**63 else "ulong"
        lines += [*api.summary(entry), f"public const {kind} {pascal(name)} = {literal};"]
    return ["/// <summary>Limits, and the ids of a new world's materials and plants.</summary>",
            *block("public static class Constants", lines)]


def enums(api: Api) -> list[str]:
    lines = []
    for name, entry in api.enums.items():
        members, body = api.members(name), []
        for value in entry["values"]:
            body += [*api.summary(value), f"{members[value['name']]} = unchecked((int){value['value']}),"]
        flags = len(members) > 2 and all(value["value"].bit_count() == 1 for value in entry["values"])
        lines += [*api.summary(entry), *["[Flags]"] * flags, *block(f"public enum {type_name(name)}", body)]
    return lines


def stored_type(api: Api, field: Entry) -> str:
    if "array" not in field:
        return api.raw_type(field)
    if is_quaternion(field):
        return "QuaternionD"
    if field["type"] == "char" and not stars(field):
        return f"Text{field['array']}"
    element = stored_element(api, field)
    return f"{element[0].upper()}{element[1:]}Array{field['array']}"


def stored_element(api: Api, field: Entry) -> str:
    return "IntPtr" if stars(field) else api.raw_type(field)


def fixed_array(api: Api, field: Entry) -> list[str]:
    """A struct that holds a fixed array. A span over it could outlive it, so none is given out."""
    name, element, count = stored_type(api, field), stored_element(api, field), field["array"]
    if element in ("byte", "sbyte", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"):
        body, first = [f"private fixed {element} items[{count}];"], "items[0]"
    else:
        body, first = [f"private {element} {', '.join(f'item{i}' for i in range(count))};"], "item0"
    body += [f"private Span<{element}> Items => MemoryMarshal.CreateSpan(ref {first}, {count});"]
    head = f"public unsafe struct {name}"
    if name.startswith("Text"):
        body += ["public override string ToString() => Utf8.Read(Items);",
                 "public void Set(string text, string name) => Utf8.Write(text, Items, name);"]
    else:
        head += f" : IReadOnlyList<{element}>"
        body += [
            f"public int Length => {count};",
            f"int IReadOnlyCollection<{element}>.Count => {count};",
            f"public IEnumerator<{element}> GetEnumerator() => "
            f"((IEnumerable<{element}>)ToArray()).GetEnumerator();",
            "IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();",
            f"public {element} this[int index] {{ get => Items[index]; set => Items[index] = value; }}",
            f"public {element}[] ToArray() => Items.ToArray();",
            "/// <summary>Takes the first values from an array. The rest are zero.</summary>",
            *block(f"public static implicit operator {name}({element}[] values)",
                   [f"{name} made = default;", "values.CopyTo(made.Items);", "return made;"])]
    return [f"/// <summary>Holds {count} of <c>{element}</c> in place.</summary>", *block(head, body)]


def fixed_arrays(api: Api) -> list[str]:
    fields = [field for struct in api.structs.values() for field in struct["fields"] if "array" in field]
    distinct = {stored_type(api, field): field for field in fields if not is_quaternion(field)}
    return [line for field in distinct.values() for line in fixed_array(api, field)]


def parameters(api: Api, entry: Entry) -> str:
    return ", ".join(f"{api.raw_type(param)} {escaped(param['name'])}" for param in entry["params"])


def callback_type(name: str) -> str:
    return name.replace(".", "_")


def native(api: Api) -> list[str]:
    lines = []
    for name, entry in api.structs.items():
        if api.sort(name) != "plain":
            fields = [f"public {stored_type(api, each)} {escaped(each['name'])};" for each in entry["fields"]]
            lines += [f'[Wraps("{name}")]', *block(f"public unsafe struct {name}", fields)]
    for name, entry in api.callbacks.items():
        result = api.raw_type(entry["result"])
        lines += [*api.summary(entry), "[UnmanagedFunctionPointer(CallingConvention.Cdecl)]",
                  f"public unsafe delegate {result} {callback_type(name)}({parameters(api, entry)});"]
    functions = []
    for name, entry in api.functions.items():
        if not entry.get("inline"):
            result = api.raw_type(entry["result"])
            functions += [
                *api.summary(entry),
                f'[DllImport("{api.libraries[entry["header"]]}", '
                "CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]",
                f"public static extern {result} {name}({parameters(api, entry)});"]
    return [*lines, "/// <summary>The C functions as they are, with no checks.</summary>",
            *block("public static unsafe class Api", functions)]
