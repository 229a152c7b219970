"""The camera, the keys that change a stroke, the idle window, and the names of controls."""

import math
import re
import time

from driver import Editor, lua, make_cliff_world, xdotool

make_cliff_world("cliff.karst")
with Editor("cliff.karst") as editor:
    editor.wait_title("cliff")
    xdotool("key", "i")
    version, frames = editor.figure("Data version"), editor.figure("Frames drawn")
    start = editor.until("a version", lambda: version() >= 0 and (version(),))[0]
    spot, aside = editor.pixel(0.45, 0.5), editor.pixel(0.7, 0.53)
    moved = (spot[0] + 40, spot[1] + 10)
    home, beside = editor.hover(spot), editor.hover(aside)

    def near(a: tuple[float, ...], b: tuple[float, ...]) -> bool:
        return math.dist(a, b) < 0.6

    # Zooming and orbiting keep the ground under the pointer, and panning carries it along.
    xdotool("mousemove", *spot, "click", "--repeat", 2, 4)
    assert near(editor.hover(spot), home) and not near(editor.hover(aside), beside)
    beside = editor.hover(aside)
    xdotool("keydown", "alt")
    editor.drag(spot, moved)
    xdotool("keyup", "alt")
    assert near(editor.hover(spot), home) and not near(editor.hover(aside), beside)
    xdotool("keydown", "shift")
    editor.drag(spot, moved, button=2)
    xdotool("keyup", "shift")
    assert near(editor.hover(moved), home)

    # A left button that goes down in flight does nothing, even after the flight.
    editor.drag(moved, button=3, release=False)
    xdotool("keydown", "d", "mousedown", 1)
    drawn = frames()
    editor.until("some flight", lambda: frames() > drawn + 1)
    xdotool("keyup", "d", "mouseup", 3, "mousemove", *spot, "mouseup", 1, "key", "f")
    spot = editor.pixel(0.45, 0.5)
    editor.hover(spot)
    editor.settle()
    assert version() == start and editor.last_step() is None

    editor.drag(spot, aside, release=False)
    editor.until("the stroke to show", lambda: version() > start)
    xdotool("key", "Escape", "mousemove", *spot, "mouseup", 1)
    x, y, z = editor.hover(spot)
    assert editor.last_step() is None and editor.window.name == "cliff – karst"

    radius = editor.find("spin button", "Radius").queryValue()
    before = radius.currentValue
    xdotool("key", "bracketright")
    editor.until("a larger brush", lambda: radius.currentValue > before)
    xdotool("keydown", "shift")
    editor.drag(spot)
    xdotool("keyup", "shift")
    editor.wait_step("Raise")
    xdotool("key", "ctrl+s")
    editor.wait_title("cliff")
    lua(f"assert(karst.open('cliff.karst'):height({x}, {z}) < {y} - 0.05, 'Shift lowers')")

    # What is dug in play can be thrown away.
    editor.hover(aside)
    xdotool("key", "p")
    bag = editor.find("label", "Collected: nothing yet")
    editor.drag(editor.pixel(0.5, 0.8), release=False)
    editor.until("something in the bag", lambda: "m³" in bag.name)
    xdotool("mouseup", 1, "key", "2")

    def carried() -> float:
        return sum(map(float, re.findall(r"([\d.]+) m³", bag.name)))

    editor.wait_pressed(editor.find("button", "Fill"))
    most = carried()
    editor.drag(editor.pixel(0.2, 0.6), release=False)
    editor.until("filling to empty the bag", lambda: carried() < most)
    xdotool("mouseup", 1, "keydown", "space")
    heights: list[float] = []

    def jumped() -> bool:
        heights.append(editor.place()[1])
        return heights[-1] > min(heights) + 0.5

    editor.until("a jump", jumped)
    xdotool("keyup", "space", "key", "p")
    editor.answer("Keep what was dug.", "Discard")
    editor.wait_title("cliff")
    assert editor.last_step() == "Raise"

    # A section takes the near ground away, so the pointer meets the cut face below the surface.
    below = (aside[0], aside[1] + 12)
    assert abs(editor.hover(below)[1]) < 1
    editor.hover(aside)
    xdotool("key", "c")
    assert editor.hover(below)[1] < -1.5
    xdotool("key", "c")

    def rests() -> bool:
        drawn = frames()
        time.sleep(1)  # A window that went on drawing would never pass a second without a frame.
        return frames() == drawn > 0

    frames = editor.figure("Frames drawn")
    editor.until("the drawing to stop", rests)

    assert editor.assert_controls_named() > 50
    for keys, title in ("ctrl+n", "New world"), ("ctrl+e", "Export"), ("F1", "Shortcuts"):
        xdotool("key", keys)
        assert editor.assert_controls_named(editor.sheet(title)) > 0
        xdotool("key", "Escape")
        editor.settle()
