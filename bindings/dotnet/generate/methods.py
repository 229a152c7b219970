"""Each C function as a method that checks its arguments, keeps them alive, and throws on failure."""

import re
from dataclasses import dataclass, field

from api import NEVER_THROW, Api, Entry, Scope, block, camel, is_error, is_quaternion, is_user, stars
from callbacks import bind, slots, taken
from places import Place
from values import Form, form, is_span


def name_of(declaration: str) -> str:
    return declaration.split(" = ")[0].split()[-1]


def is_written(item: Entry) -> bool:
    return bool(item.get("out") or item.get("inout")) and not item.get("opaque")


@dataclass
class Output:
    shown: str
    name: str
    value: str


@dataclass
class Method:
    """One function's method. Each parameter becomes a local with its raw value, named _NAME."""

    api: Api
    function: str
    place: Place
    declared: list[str] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    pins: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.entry = self.api.functions[self.function]
        self.params: list[Entry] = self.entry["params"]
        self.scope = Scope({param["name"]: "_" + param["name"] for param in self.params}, self.params)
        self.lease = "Call.Lend(this)" if self.place.receiver and self.is_handle() else "Lease.Forever"

        # A count is not shown where an array brings or takes it.
        self.counted: dict[str, Entry] = {}
        for item in [self.entry["result"], *reversed(self.params)]:
            if self.is_array(item):
                self.counted[item["length"]] = item
        self.before += ["Closure closure = call.NewClosure();"] * self.api.has_delegates(self.params)
        for param in self.params:
            self.add(param)

    def is_handle(self) -> bool:
        return self.place.owner in self.api.handles

    def form(self, item: Entry) -> Form:
        return form(self.api, item, self.scope, self.lease)

    def is_array(self, item: Entry) -> bool:
        if "length" not in item:
            return False
        if stars(item) == 2 and item.get("out"):
            return self.form(item | {"pointer": 1}).is_array
        return "each" in item or is_span(self.api, item) or self.form(item).is_array and not is_written(item)

    def local(self, param: Entry, value: str) -> None:
        self.before.append(f"{self.api.raw_type(param)} _{param['name']} = {value};")

    def add(self, param: Entry) -> None:
        api, name = self.api, camel(param["name"])
        if is_error(param):
            self.local(param, "call.Error")
        elif is_user(param) and api.has_delegates(self.params):
            self.local(param, "closure.User")
        elif param in slots(api, self.params):
            self.add_callback(param, name)
        elif param["name"] in self.counted:
            self.add_count(param)
        elif is_quaternion(param):
            self.declared.append(f"QuaternionD {name}")
            self.local(param, f"(double*)call.Copy({name})")
        elif is_span(api, param) and self.is_array(param):
            self.add_span(param, name)
        elif "each" in param:
            self.declared.append(f"{api.element(param)}[][] {name}")
            self.checks.append(f'Call.NeedsEach({name}, {api.length(param["each"], self.scope)}, "{name}");')
            self.check_length(param, name)
            self.local(param, f'({api.raw_type(param)})call.PinEach({name}, "{name}")')
        elif is_written(param) and ("length" not in param or self.is_array(param)):
            self.add_output(param, name)
        else:
            self.add_input(param, name)

    def add_callback(self, param: Entry, name: str) -> None:
        delegate = self.api.delegate_name(param["type"])
        if param.get("nullable") and not self.gathered():
            self.optional.append(f"{delegate}? {name} = null")
        else:
            self.declared.append(f"{delegate} {name}")
            self.checks.append(f'Call.NotNull({name}, "{name}");')
        self.local(param, bind(self.api, self.params, param, name))
        if param.get("kept"):
            self.after.append("Keep(closure);" if self.place.receiver else "closure.KeepForever();")

    def add_count(self, param: Entry) -> None:
        array, raw = self.counted[param["name"]], self.api.element(param)
        if "name" not in array or stars(array) == 2 and array.get("out"):  # C gives both.
            self.local(param, f"call.New<{raw}>()")
            return
        name = camel(array["name"])
        length = f"({raw}){name}.Length" if is_span(self.api, array) else f"({raw})({name}?.Length ?? 0)"
        self.local(param, f"call.Copy({length})" if stars(param) else length)
        if stars(param):  # It takes the room that there is, and gives what was used.
            self.outputs.append(Output("long", camel(param["name"]), f"(long)*_{param['name']}"))

    def check_length(self, param: Entry, name: str) -> None:
        if param["length"] == "until NULL":
            return
        length = f"{name}.Length" if is_span(self.api, param) else f"{name}?.Length ?? 0"
        check = f'Call.Needs({length}, {self.api.length(param["length"], self.scope)}, "{name}");'
        self.checks.append(f"if (({length}) != 0) {check}" if param.get("nullable") else check)

    def add_span(self, param: Entry, name: str) -> None:
        element = self.api.element(param)
        self.declared.append(f"{'Span' if is_written(param) else 'ReadOnlySpan'}<{element}> {name}")
        self.check_length(param, name)
        if param.get("out") and self.api.structs.get(param["type"], {}).get("grows") == "size":
            self.checks.append(f"foreach (ref var item in {name}) item.size = (nuint)sizeof({element});")
        self.pins.append(f"fixed ({element}* _{param['name']} = {name})")

    def add_output(self, param: Entry, name: str) -> None:
        # A handle that may be left out may also come back as NULL.
        may_be_null = param.get("nullable") and param["type"] in self.api.handles
        inner = param | {"pointer": stars(param) - 1, "nullable": may_be_null}
        value, raw, local = self.form(inner), self.api.raw_type(inner), "_" + param["name"]
        written = value.from_c.format(f"(*{local})")
        if param.get("inout"):
            name = "this" if param is self.place.receiver else name
            self.declared += [f"ref {value.shown} {name}"] * (name != "this")
            self.local(param, f"call.Copy({value.to_c.format(name, name)})")
            self.after.append(f"{name} = {written};")
            return
        self.local(param, f"({raw}*)call.New<{'IntPtr' if '*' in raw else raw}>()")
        if not stars(inner) and self.api.structs.get(param["type"], {}).get("grows") == "size":
            self.before.append(f"{local}->size = (nuint)sizeof({raw});")
        if self.entry["result"]["type"] == "bool" and not written.startswith("(*"):
            written = f"returned == 0 ? default! : {written}"  # There is nothing to convert.
        if value.is_array:
            self.free_later(param, f"(IntPtr)(*{local})")
            value.shown, written = value.shown.rstrip("?"), written + " ?? []"
        self.outputs.append(Output(value.shown, name, written))

    def free_later(self, item: Entry, pointer: str) -> None:
        """For an array that is ours to free once it has been copied."""
        if item.get("free") == "karst_context_free":
            self.after.append(f"call.FreeLater({pointer});")
        elif "free" in item:
            (param,) = self.api.functions[item["free"]]["params"]
            free = f"Api.{item['free']}(({self.api.raw_type(param)})memory)"
            self.after.append(f"call.FreeLater({pointer}, memory => {free});")

    def add_input(self, param: Entry, name: str) -> None:
        if param is self.place.receiver:
            name, param = "this", param | {"nullable": False}
        value = self.form(param)
        if "length" in param and not self.is_array(param):
            value = Form(self.api.raw_type(param))
        elif value.is_array:
            self.check_length(param, name)
        if name != "this":
            if param.get("nullable") and value.shown.endswith("?") and (
                    self.api.sort_of(param) or param["type"] == "karst_context"):
                self.optional.append(f"{value.shown} {name} = null")
            elif name in ("force", "built") and value.shown == "bool":
                self.optional.append(f"bool {name} = false")  # Or World.Save(path) would be the snapshot's.
            else:
                self.declared.append(f"{value.shown} {name}")
        if self.entry.get("variadic") and param is self.params[-1]:
            value.to_c = value.to_c.replace("{0}", '{0}?.Replace("%", "%%")!')  # Text stays text.
        self.local(param, value.to_c.format(name, name.lstrip("@")))

    def native_call(self) -> list[str]:
        """The statements that call C and leave its result, if any, in `returned`."""
        api, result = self.api, self.entry["result"]
        target, raw = self.entry.get("twin", self.function), api.raw_type(result)
        arguments = [f"({api.raw_type(param)})_{param['name']}" for param in self.params]
        if target != self.function and target.endswith("_init"):
            arguments = ["&returned", f"(nuint)sizeof({raw})", *arguments]
            return [f"{raw} returned;", *self.pins, f"Api.{target}({', '.join(arguments)});"]
        call = f"Api.{target}({', '.join(arguments)});"
        return [*self.pins, call] if raw == "void" else [f"{raw} returned;", *self.pins, "returned = " + call]

    def lines(self) -> list[str]:
        result = self.entry["result"]
        body = [*self.before, *self.checks, *self.native_call()]

        # A handle that the call frees is closed, before or after a failure is thrown.
        fails = result["type"] == "karst_result" and any(map(is_error, self.params))
        fails = fails and self.function not in NEVER_THROW
        consumed = [param["consumed"] for param in self.params if "consumed" in param]
        body += ["call.CloseConsumed();"] * (True in consumed) + ["call.Check(returned);"] * fails
        body += ["call.CloseConsumed();"] * ("on success" in consumed) + self.after

        # The method gives the function's result, or else its only output.
        outputs, given = self.outputs, None
        if self.api.raw_type(result) != "void" and not fails:
            value = self.form(result)
            given = Output(value.shown, "", value.from_c.format("returned"))
            if value.is_array:
                self.free_later(result, "(IntPtr)returned")
                body += self.after[-1:] * ("free" in result)
        elif len(outputs) == 1:
            given, outputs = outputs[0], []
        body += [f"{output.name} = {output.value};" for output in outputs]
        body += [f"return {given.value};"] if given else []
        if any("call" in line for line in body):
            body.insert(0, "using Call call = Call.Begin();")
        declared = [*self.declared, *(f"out {each.shown} {each.name}" for each in outputs), *self.optional]
        return self.member(given.shown if given else "void", declared, body, fails)

    def member(self, shown: str, declared: list[str], body: list[str], fails: bool) -> list[str]:
        name, receiver, listed = self.place.name, self.place.receiver, ", ".join(declared)
        summary = self.api.summary(self.entry, f"Calls <c>{self.function}</c>.")
        head = [*summary, f'[Wraps("{self.function}")]']
        if self.function == self.place.owner + "_default":
            summary = self.api.summary(self.entry, "Starts from the defaults.")
            arguments = ", ".join(map(name_of, declared))
            return [*summary, head[-1], f"public {shown}({listed}) => this = Defaults({arguments});",
                    *block(f"private static {shown} Defaults({listed})", body)]
        start = f"public {'' if receiver else 'static '}{shown} {name}"
        only_reads = not receiver or receiver.get("const")
        makes_object = any("call.Own" in line for line in body)
        if not declared and only_reads and shown != "void" and not fails and not makes_object:
            return [*head, *block(start, block("get", body))]
        overloads = self.allocating(shown, declared, summary) + self.gathering(declared, summary)
        return [*head, *block(f"{start}({listed})", body), *overloads]

    def gathered(self) -> str:
        """The type that its one callback is given, if that can be kept and is all that the call gives."""
        api, callbacks = self.api, slots(self.api, self.params)
        others = [each["name"] for each in self.params if is_written(each) and not is_error(each)]
        if len(callbacks) != 1 or callbacks[0].get("kept") or others not in ([], ["count"]):
            return ""
        entry = api.callbacks[callbacks[0]["type"]]
        given = taken(api, entry)
        fleeting = [each for each in entry["params"] if api.sort_of(each) == "lent"
                    and f"{each['type']}_retain" not in api.functions]
        shown = given[0][0].split()[0] if len(given) == 1 and not fleeting else ""
        return "" if shown == "ReadOnlySpan<byte>" else shown  # Packets must stay apart.

    def gathering(self, declared: list[str], summary: list[str]) -> list[str]:
        """For a method that visits things, an overload that gives them as an array."""
        given = self.gathered()
        if not given:
            return []
        (callback,) = slots(self.api, self.params)
        item = re.sub("ReadOnlySpan<(.*)>", r"\1", given)
        add = "all.Add(each);" if item == given else "all.AddRange(each.ToArray());"
        go_on = " return true;" * (self.api.callbacks[callback["type"]]["result"]["type"] == "bool")
        name = camel(callback["name"])
        arguments = [f"each => {{ {add}{go_on} }}" if each == name else each
                     for each in map(name_of, declared)]
        listed = ", ".join(each for each in declared if name_of(each) != name)
        return [*summary, "/// <returns>All that the other overload visits.</returns>",
                *block(f"public {item}[] {self.place.name}({listed})", [
                    f"var all = new List<{item}>();",
                    f"{self.place.name}({', '.join(arguments)});",
                    "return all.ToArray();"])]

    def allocating(self, shown: str, declared: list[str], summary: list[str]) -> list[str]:
        """For a method that fills one span of a known length, an overload that gives a new array."""
        spans = [param for param in self.params if param.get("out") and is_span(self.api, param)]
        if shown != "void" or len(spans) != 1 or any(each.startswith(("out ", "ref ")) for each in declared):
            return []
        length, name, element = spans[0]["length"], camel(spans[0]["name"]), self.api.element(spans[0])
        used = [param for param in self.params if re.search(rf"\b{param['name']}\b", length)]
        converted = any(stars(param) or self.api.sort_of(param) == "rich" for param in used)
        if converted or any(param["name"] in self.counted for param in used):
            return []
        count = self.api.length(length, Scope({param["name"]: camel(param["name"]) for param in used}, used))
        arguments = ", ".join(map(name_of, declared))
        listed = ", ".join(each for each in declared if each != f"Span<{element}> {name}")
        start = f"public {'' if self.place.receiver else 'static '}{element}[] {self.place.name}"
        return [*summary, *block(f"{start}({listed})", [
            f"var {name} = new {element}[Math.Max({count}, 0)];",
            f"{self.place.name}({arguments});",
            f"return {name};"])]
