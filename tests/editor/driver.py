"""Drives the editor as a user does: xdotool clicks and types, and AT-SPI reads the window.

Nothing here sleeps for an effect. Each step waits until the window shows it. The picture is drawn at
a quarter of its resolution, since drawing it in software is most of the time.
"""

import contextlib
import os
import re
import shutil
import struct
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import pyatspi
from gi.repository import Atspi, GLib

KARST = os.environ["KARST"]
PATIENCE_S = 90
CONTROLS = {"button", "check box", "spin button", "slider", "combo box", "text"}
T = TypeVar("T")
Node = Any
Pixel = tuple[int, int]
Place = tuple[float, float, float]

# What a check may use: the saved world, the one that was checked before it, and some measures.
PRELUDE = """
local w, was = karst.open("%s"), karst.open("was.karst")
local function near(a, b, slack) return math.abs(a - b) <= (slack or 0.01) end
local function rise(x, z) return w:height(x, z) - was:height(x, z) end
local function paint(x, z, material) return w:weights(x, z)[material] or 0 end
local function solid(x, y, z) return w:is_solid{x, y, z} end
local function made_of(x, z) return w:raycast{from = {x, 100, z}, dir = {0, -1, 0}}.material end
local function top(x, z) return w:raycast{from = {x, 100, z}, dir = {0, -1, 0}}.at[2] end
"""

Atspi.set_timeout(PATIENCE_S * 1000, -1)


def xdotool(*words: object) -> str:
    command = ["xdotool", *map(str, words)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def lua(code: str) -> str:
    done = subprocess.run([KARST, "run", "-e", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def write_pgm(path: str, rows: list[list[int]]) -> None:
    values = b"".join(struct.pack(f">{len(row)}H", *row) for row in rows)
    Path(path).write_bytes(b"P5 %d %d 65535\n" % (len(rows[0]), len(rows)) + values)


def write_cliff_map(path: str) -> None:
    """64 by 64 values: level ground at 0 m, and from z = 24 northwards a cliff 12 m high."""
    write_pgm(path, [[32768 + 128 * min(max(3 * (24 - z), 0), 12)] * 64 for z in range(64)])


def make_cliff_world(path: str, edits: str = "") -> None:
    write_cliff_map("cliff.pgm")
    lua(f"local w = karst.import('cliff.pgm', {{cell = 0.5}}) {edits} w:save('{path}')")
    shutil.copy(path, "was.karst")


def walk(node: Node) -> Iterator[tuple[Node, str, str]]:
    """Each widget with its role and name, but not what lies inside controls."""
    for child in (node.getChildAtIndex(i) for i in range(node.childCount)):
        if child is None:
            continue
        role = re.sub("push |toggle ", "", child.getRoleName())
        yield child, role, child.name
        if role not in CONTROLS and role != "label":
            yield from walk(child)


class Editor:
    def __init__(self, *arguments: str) -> None:
        settings = Path(os.environ["XDG_CONFIG_HOME"], "karst/editor.ini")
        if not settings.exists():
            settings.parent.mkdir(parents=True)
            settings.write_text("[editor]\nquality=0\ncoarseness=2\n")
        # The editor registers only once, so the registry has to be up before it starts.
        assert pyatspi.Registry.getDesktop(0).childCount != -1, "the accessibility registry did not start"
        with open("editor.log", "w") as log:
            self.process = subprocess.Popen([KARST, "edit", *arguments], stderr=log)
        self.window: Node = None
        self.window = self.until("the window", self._find_window)
        self.viewport = self.find("image", "Viewport")
        self.undo = self.find("button", "Undo")
        status = self.find("label", "Ready").parent
        self.readout, self.activity = status.getChildAtIndex(1), status.getChildAtIndex(2)
        self.host = status.parent.parent
        self.modes = self.find("button", "Manage mode").parent
        self.tools = self.find("button", "Raise tool").parent
        self.panel = self.tools.parent.getChildAtIndex(1)
        self.lists = self.find("button", "Add a layer").parent.parent
        self.focus("karst$")

    def __enter__(self) -> "Editor":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        log = Path("editor.log").read_text()
        print(log, end="")
        assert failure or "CRITICAL" not in log

    def _find_window(self) -> Node:
        for application in pyatspi.Registry.getDesktop(0):
            with contextlib.suppress(GLib.Error):  # An editor that has ended may still be listed.
                if application and application.get_process_id() == self.process.pid:
                    return application.getChildAtIndex(0)
        return None

    def until(self, what: str, probe: Callable[[], T]) -> T:
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            assert self.process.poll() is None, f"the editor ended while waiting for {what}"
            try:
                if found := probe():
                    return found
            except GLib.Error:
                pass  # A widget went away while it was being read.
            time.sleep(0.02)
        shown = [name for _, role, name in walk(self.window) if role == "label"] if self.window else []
        raise AssertionError(f"timed out waiting for {what}; the window says {shown}")

    # Reading the window.

    def look(self, role: str, pattern: str, inside: Node = None) -> Node:
        for node, its_role, name in walk(inside or self.window):
            if its_role == role and re.fullmatch(pattern, name, re.S):
                return node
        return None

    def find(self, role: str, pattern: str, inside: Node = None) -> Node:
        return self.until(f"the {role} {pattern}", lambda: self.look(role, pattern, inside))

    def sheets(self) -> list[Node]:
        """The open dialogs, the topmost last."""
        scrollers = (scrim.getChildAtIndex(0) for scrim in list(self.host)[1:] if scrim)
        return [card for one in scrollers if one and (card := one.getChildAtIndex(0))]

    def sheet(self, pattern: str) -> Node:
        def top() -> Node:
            sheets = self.sheets()
            return sheets[-1] if sheets and re.fullmatch(pattern, sheets[-1].name) else None

        return self.until(f"the dialog {pattern}", top)

    def figure(self, name: str) -> Callable[[], int]:
        """Reads the number beside a label."""
        value = self.find("label", name).parent.getChildAtIndex(1)
        return lambda: int(re.sub(r"\D", "", value.name) or -1)

    def wait_title(self, title: str) -> None:
        self.until(f"the title {title}", lambda: self.window.name == f"{title} – karst")
        self.settle()

    def wait_step(self, name: str | None) -> None:
        """Waits until this is the step to undo."""
        self.until(f"the step {name}", lambda: self.last_step() == name)
        self.until("no dialog", lambda: not self.sheets())

    def wait_pressed(self, node: Node) -> None:
        self.until(node.name, lambda: node.getState().contains(pyatspi.STATE_PRESSED))

    def wait_enabled(self, node: Node) -> None:
        self.until(node.name, lambda: node.getState().contains(pyatspi.STATE_SENSITIVE))

    def last_step(self) -> str | None:
        found = re.search("“(.*)”", self.undo.description)
        return found[1] if found else None

    def settle(self) -> None:
        self.until("a whole picture", lambda: not self.sheets() and self.activity.name == "Ready")

    def place(self) -> Place | None:
        """Of the pointer, or of the player."""
        found = re.findall(r"-?\d+\.\d", self.readout.name)
        return (float(found[0]), float(found[1]), float(found[2])) if found else None

    def box(self, node: Node) -> Any:
        def laid_out() -> Any:
            box = node.queryComponent().getExtents(pyatspi.WINDOW_COORDS)
            return box if box.width > 0 and box.height > 0 else None

        return self.until("a widget's place", laid_out)

    def assert_controls_named(self, inside: Node = None) -> int:
        controls = [entry for entry in walk(inside or self.window) if entry[1] in CONTROLS]
        for node, role, name in controls:
            assert name and not name.startswith("Gtk"), f"a {role} beside {node.parent.name} has no name"
        return len(controls)

    # Acting.

    def focus(self, title: str) -> None:
        """There is no window manager to do this."""

        def give() -> bool:
            command = ["xdotool", "search", "--onlyvisible", "--name", title, "windowfocus"]
            return subprocess.run(command, capture_output=True).returncode == 0

        self.until(f"the window {title}", give)

    def click(self, node: Node) -> None:
        box = self.box(node)
        xdotool("mousemove", box.x + box.width // 2, box.y + box.height // 2, "mousedown", 1, "mouseup", 1)

    def answer(self, title: str, button: str) -> None:
        self.click(self.find("button", button, self.sheet(title)))

    def fill_in(self, name: str, value: float, inside: Node = None) -> None:
        spin = self.find("spin button", name, inside)
        self.click(spin)
        xdotool("key", "ctrl+a", "type", "--", value)
        xdotool("key", "Return")
        self.until(f"{name} to be {value}", lambda: spin.queryValue().currentValue == value)

    def choose(self, mode: str, tool: str) -> None:
        for name, row in (f"{mode} mode", self.modes), (f"{tool} tool", self.tools):
            button = next(one for one in row if one.name == name)
            if not button.getState().contains(pyatspi.STATE_PRESSED):
                title = self.panel.getChildAtIndex(0)
                if self.box(button).y >= self.box(self.modes).y:
                    self.click(button)
                else:
                    button.queryAction().doAction(0)  # A long panel has scrolled it out of view.
                self.until(f"the panel of the {name}", lambda: self.panel.getChildAtIndex(0) != title)

    def set(self, inside: Node = None, **values: float) -> None:
        """As a screen reader does, so the controls need not be in view."""
        for key, value in values.items():
            name = key.replace("_", " ").capitalize()
            spin = self.find("spin button", f"(?i){name}", inside or self.panel).queryValue()
            spin.currentValue = value
            self.until(f"{name} to be {value}", lambda: spin.currentValue == value)

    def write(self, name: str, text: str, inside: Node) -> None:
        self.click(self.find("text", name, inside))
        xdotool("key", "ctrl+a", "type", "--", text)
        xdotool("key", "Return")

    def wait_choice(self, name: str, choice: str, inside: Node = None) -> None:
        def shown() -> bool:  # The choice may have made the panel anew.
            now = self.look("combo box", name, inside or self.panel)
            button = now and now.getChildAtIndex(0)
            closed = button and not button.getState().contains(pyatspi.STATE_PRESSED)
            return closed and self.look("label", choice, button)

        self.until(f"{name} to be {choice}", shown)

    def scroll_to(self, node: Node) -> None:
        """Turns the wheel over the tool panel's margin, until a control there is in view."""
        limit, panel = self.box(self.activity).y - 50, self.box(self.tools[0])

        def in_view() -> bool:
            before = self.box(node).y
            if before < limit:
                return True
            xdotool("mousemove", panel.x - 4, limit, "click", 5)
            self.until("the panel to scroll", lambda: self.box(node).y < before)
            return False

        self.until("the control to come into view", in_view)

    def pick(self, name: str, choice: str, inside: Node = None) -> None:
        """From a list that drops down."""
        combo = self.find("combo box", name, inside or self.panel)
        if not inside:
            self.scroll_to(combo)
        again = 0.0

        def opened() -> bool:  # A click misses if the panel has yet to be laid out where it scrolled to.
            nonlocal again
            if combo.getChildAtIndex(0).getState().contains(pyatspi.STATE_PRESSED):
                return True
            if time.monotonic() > again:
                self.click(combo)
                again = time.monotonic() + PATIENCE_S / 6
            return False

        self.until(f"{name} to open", opened)
        listed = self.until(f"the list {name}", lambda: self.look("list", ".*", combo.getChildAtIndex(1)))
        self.find("label", choice, listed)
        place = [name for _, role, name in walk(listed) if role == "label"].index(choice)
        xdotool("key", "Home", *["Down"] * place, "Return")
        self.wait_choice(name, choice, inside)
        if inside:  # Until its new rows are laid out, the buttons below them tell their old places.
            for node, role, _ in walk(inside):
                if role in CONTROLS:
                    self.box(node)

    def press(self, name: str, inside: Node = None) -> None:
        button = self.find("button", name, inside or self.panel)
        if self.box(button).y + 30 < self.box(self.activity).y:
            self.click(button)
        else:
            button.queryAction().doAction(0)  # It is scrolled out of view.

    def check(self, step: str | None, *claims: str) -> None:
        """Waits for an edit, saves the world, and tries claims in Lua on the file."""
        self.until(f"the step {step}", lambda: self.window.name[0] == "•" and self.last_step() == step)
        self.until("no dialog", lambda: not self.sheets())
        xdotool("key", "ctrl+s")
        self.until("the save", lambda: self.window.name[0] != "•" and not self.sheets())
        path = self.window.name.removesuffix(" – karst") + ".karst"
        lua(PRELUDE % path + "".join(f"assert({claim}, [=[{step}: {claim}]=])\n" for claim in claims))
        shutil.copy(path, "was.karst")

    def type_path(self, chooser: str, path: str, saving: bool = True) -> None:
        self.focus(chooser)
        dialog = self.until("the chooser", lambda: self.window.parent.getChildAtIndex(1))
        if not saving:
            xdotool("key", "ctrl+l")
        entry = self.find("text", ".*", dialog)
        entry.queryEditableText().setTextContents(os.path.abspath(path))
        actions = dialog.queryAction()
        accept = [actions.getName(i) for i in range(actions.nActions)].index("default.activate")

        # The chooser does not accept until it has listed the folder. Enter is no way to try again,
        # since one too many would reach the editor.
        def closed() -> bool:
            if self.window.parent.childCount == 1:
                return True
            actions.doAction(accept)
            return False

        self.until("the chooser to close", closed)
        self.focus("karst$")

    def color(self, pixel: Pixel) -> tuple[int, int, int]:
        """From the X server's own copy of the screen."""
        screen = Path(os.environ["HOME"], "Xvfb_screen0").read_bytes()
        header = struct.unpack(">25I", screen[:100])
        at = header[0] + 12 * header[19] + header[12] * pixel[1] + 4 * pixel[0]
        return screen[at + 2], screen[at + 1], screen[at]

    def hover(self, pixel: Pixel) -> Place:
        box = self.box(self.activity)
        xdotool("mousemove", box.x, box.y)
        self.until("the pointer to leave", lambda: not self.place())
        xdotool("mousemove", *pixel)
        place = self.until("the pointer's place", self.place)
        assert place
        return place

    def pixel(self, across: float, down: float) -> Pixel:
        box = self.box(self.viewport)
        return round(box.x + across * box.width), round(box.y + down * box.height)

    def drag(self, *pixels: Pixel, button: int = 1, release: bool = True) -> None:
        words: list[object] = ["mousemove", *pixels[0], "mousedown", button]
        for pixel in pixels[1:]:
            words += ["mousemove", *pixel]
        xdotool(*words, *(["mouseup", button] if release else []))

    def use(self, mode: str, tool: str, *path: tuple[float, float], **values: float) -> None:
        """Drags a tool over places of the survey."""
        self.choose(mode, tool)
        self.set(**values)
        self.drag(*(self.at(x, z) for x, z in path))

    def survey(self) -> Callable[[float, float], Pixel]:
        """Learns from the status line which pixel shows each x, z of the ground at y = 0."""
        rows = []
        for u, v in (self.pixel(*at) for at in ((0.3, 0.42), (0.25, 0.5), (0.8, 0.48), (0.8, 0.57))):
            x, y, z = self.hover((u, v))
            assert abs(y) < 0.15, f"the survey met {x, y, z}"
            rows.append([x, z, 1, 0, 0, 0, -u * x, -u * z, u])
            rows.append([0, 0, 0, x, z, 1, -v * x, -v * z, v])
        for i in range(8):  # Gauss-Jordan, for the perspective map.
            rows[i:] = sorted(rows[i:], key=lambda row: -abs(row[i]))
            pivot = [value / rows[i][i] for value in rows[i]]
            rows = [[a - row[i] * b for a, b in zip(row, pivot)] for row in rows]
            rows[i] = pivot
        a, b, c, d, e, f, g, h = (row[8] for row in rows)

        def at(x: float, z: float) -> Pixel:
            w = g * x + h * z + 1
            return round((a * x + b * z + c) / w), round((d * x + e * z + f) / w)

        self.at = at
        return at
