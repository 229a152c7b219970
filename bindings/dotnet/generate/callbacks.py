"""Delegates, and the static methods through which C reaches them, as IL2CPP demands."""

from api import Api, Entry, Scope, block, camel, escaped, is_error, is_user, type_name
from raw import callback_type, parameters
from values import form, is_span


def taken(api: Api, entry: Entry) -> list[tuple[str, str]]:
    """A delegate's parameters: each one's declaration, and its value from the raw ones."""
    params = entry["params"]
    scope = Scope({param["name"]: escaped(param["name"]) for param in params}, params)
    counts = {param.get("length") for param in params}
    found = []
    for param in params:
        name, raw = camel(param["name"]), escaped(param["name"])
        if is_span(api, param):
            span = f"{'Span' if param.get('out') else 'ReadOnlySpan'}<{api.element(param)}>"
            count = api.length(param["length"], scope)
            found.append((f"{span} {name}", f"new {span}((void*){raw}, checked((int){count}))"))
        elif not (is_user(param) or is_error(param) or param["name"] in counts):
            shown = form(api, param, scope)
            found.append((f"{shown.shown} {name}", shown.from_c.format(raw)))
    return found


def delegates(api: Api) -> list[str]:
    lines = []
    for name in dict.fromkeys(name for name, _ in sites(api)):
        entry = api.callbacks[name]
        result = form(api, entry["result"], Scope({}, [])).shown.replace("Result", "void")
        declared = ", ".join(declaration for declaration, _ in taken(api, entry))
        lines += [*api.summary(entry),
                  f"public unsafe delegate {result} {api.delegate_name(name)}({declared});"]
    return lines


def slots(api: Api, items: list[Entry]) -> list[Entry]:
    """The callbacks that share one `user`, in the order of their places in its closure."""
    return [item for item in items if item["type"] in api.callbacks] if api.has_delegates(items) else []


def sites(api: Api) -> list[tuple[str, int]]:
    groups = [entry["params"] for entry in api.functions.values()]
    groups += [entry["fields"] for entry in api.structs.values()]
    found = [(item["type"], slot) for items in groups for slot, item in enumerate(slots(api, items))]
    return list(dict.fromkeys(found))


def bind(api: Api, items: list[Entry], item: Entry, value: str) -> str:
    """An expression that puts a delegate into `closure`, and gives the function pointer for C."""
    slot = slots(api, items).index(item)
    return f"closure.Bind({slot}, {value}, Trampolines.{callback_type(item['type'])}_{slot})"


def trampoline(api: Api, callback: str, slot: int) -> list[str]:
    """No exception may unwind through C. It stops the work if it can, and is thrown again afterwards."""
    entry, kind = api.callbacks[callback], callback_type(callback)
    name, result = f"{kind}_{slot}", entry["result"]
    arguments = ", ".join(value for _, value in taken(api, entry))
    invoke = f"closure.Target<{api.delegate_name(callback)}>({slot})({arguments})"
    if result["type"] == "void":
        run, stop = [invoke + ";"], "return;"
    elif result["type"] == "karst_result":
        run, stop = [invoke + ";", "return Result.Ok;"], "return Result.ErrCancelled;"
    else:
        run = [f"return {form(api, result, Scope({}, [])).to_c.format(invoke, 'result')};"]
        stop = "return default;"
    if "call" in arguments:
        run.insert(0, "using Call call = Call.Begin();")
    return [
        f"private static readonly {kind} {name}_kept = {name}_run;",
        f"internal static readonly IntPtr {name} = Marshal.GetFunctionPointerForDelegate({name}_kept);",
        f"[MonoPInvokeCallback(typeof({kind}))]",
        *block(f"private static {api.raw_type(result)} {name}_run({parameters(api, entry)})", [
            "Closure closure = Closure.Of(user);",
            f"if (closure.HasFailed) {stop}",
            *block("try", run),
            *block("catch (Exception failure)", ["closure.Fail(failure);", stop])])]


def hook(api: Api, struct: str) -> list[str]:
    fields = api.structs[struct]["fields"]
    callback = slots(api, fields)[0]
    pointer = f"{escaped(callback['name'])} = {bind(api, fields, callback, 'target')}"
    return block(f"internal static {struct} {struct}(Call call, {type_name(struct)}Callback? target)", [
        "if (target == null) return default;",
        "Closure closure = call.NewClosure();",
        f"return new {struct} {{ {pointer}, user = closure.User }};"])


def trampolines(api: Api) -> list[str]:
    lines = [line for callback, slot in sites(api) for line in trampoline(api, callback, slot)]
    lines += [line for struct in api.structs if api.sort(struct) == "hook" for line in hook(api, struct)]
    return block("internal static unsafe class Trampolines", lines)
