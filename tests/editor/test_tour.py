"""From a heightmap to a cave that is walked into, and then a look at the saved world."""

import os
from pathlib import Path

from driver import Editor, lua, write_cliff_map, xdotool

write_cliff_map("cliff.pgm")
with Editor("cliff.pgm") as editor:
    dialog = editor.sheet("Import cliff.pgm")
    editor.find("label", ".*64 × 64 values of 16 bits.*63 × 63 m, from 0 to 12 m high.*", dialog)
    assert editor.assert_controls_named(dialog) > 10
    editor.answer("Import cliff.pgm", "Import")
    editor.wait_title("• cliff")
    at = editor.survey()

    editor.choose("Manage", "Add")
    editor.drag(at(-2, 45))
    editor.wait_step("Add components")

    editor.choose("Sculpt", "Raise")
    editor.fill_in("Amount", 0.2)
    editor.drag(at(6, 57), at(11, 57), at(16, 57))
    editor.wait_step("Raise")

    editor.choose("Paint", "Paint")
    editor.click(editor.find("button", "Material snow"))
    editor.drag(at(6, 46), at(11, 46), at(16, 46))
    editor.wait_step("Paint")

    editor.choose("Volume", "Dig")
    editor.drag(at(50, 56), at(52, 56), at(54, 56))
    editor.wait_step("Dig")

    editor.choose("Water", "Pour")
    editor.click(editor.find("check box", "Let water flow"))  # So that hashes can be compared.
    editor.fill_in("Volume", 8)
    editor.drag(at(52, 56))
    editor.wait_step("Pour water")

    editor.choose("Foliage", "Plant")
    editor.fill_in("Density", 0.5)
    editor.drag(at(8, 34), at(14, 34))
    editor.wait_step("Plant")

    editor.choose("Splines", "Road")
    for x in 44, 52, 60:
        editor.drag(at(x, 40))
    xdotool("key", "Return")
    editor.wait_step("Lay road")

    editor.choose("Volume", "Fill")
    editor.drag(at(26, 58))
    editor.wait_step("Fill")
    xdotool("key", "ctrl+z")
    editor.wait_step("Lay road")

    # A tunnel into the cliff, in the middle of the picture, is held and stepped to the screen.
    editor.choose("Volume", "Tunnel")
    editor.fill_in("Length", 16)
    column = editor.pixel(0.5, 0)[0]
    west, east = at(20, 24), at(44, 24)
    foot = west[1] + (east[1] - west[1]) * (column - west[0]) // (east[0] - west[0])
    mouth = editor.hover((column, foot - 7))
    assert 0.3 < mouth[1] < 3 and 22.5 < mouth[2] < 24.5, mouth
    editor.settle()
    xdotool("key", "i")
    editor.click(editor.find("check box", "Hold edits"))
    data, mesh, collision, samples, bricks = map(
        editor.figure, ["Data version", "Mesh version", "Collision version", "Samples", "Bricks"]
    )
    editor.until("equal versions", lambda: data() == mesh() > 0)
    before = mesh()
    editor.drag((column, foot - 7))
    editor.wait_step("Tunnel")
    step = editor.find("button", "Next stage")
    for stage in "Data changed", "Meshes built", "Collision ready":
        editor.find("label", f"●  {stage}", step.parent.parent)
        editor.wait_enabled(step)
        assert data() > before and mesh() == before
        assert collision() == (data() if stage == "Collision ready" else before), stage
        editor.click(step)
    editor.until("the switch", lambda: mesh() == data())
    # A capsule of 2.5 m by 16 m holds 24,300 samples, and most of this one was ground.
    dug = editor.until("the count", lambda: samples() > 0 and samples())
    assert 15000 < dug < 45000 and 40 < bricks() < 400, (dug, bricks())
    editor.click(editor.find("check box", "Hold edits"))
    for keys in "ctrl+z", "ctrl+y":
        before = data()
        xdotool("key", keys)
        editor.until("the same count", lambda: mesh() == data() > before and samples() == dug)
    xdotool("key", "i")

    xdotool("key", "ctrl+s")
    editor.type_path("Save the world", "tour.karst")
    editor.wait_title("tour")
    saved = Path("tour.karst").read_bytes()

    # The section runs along the tunnel and shows it from the side. From there a player faces into it.
    editor.click(editor.find("button", "Section", editor.viewport.parent))
    editor.find("slider", "Depth of the section", editor.viewport.parent)
    wall = editor.hover(editor.pixel(0.5, 0.5))
    assert 5 < mouth[2] - wall[2] < 10 and -4 < wall[1] < 1, f"the middle of the picture shows {wall}"
    xdotool("key", "p")
    bag = editor.find("label", "Collected: nothing yet")
    xdotool("keydown", "w")
    editor.until("the end of the cave", lambda: (feet := editor.place()) and feet[2] < 12)
    xdotool("keyup", "w")
    feet = editor.place()
    assert feet and feet[1] < 0, f"the player is on the cliff, at {feet}"

    def dig(across: float) -> None:
        had = bag.name
        editor.drag(editor.pixel(across, 0.5))
        editor.until("more in the bag", lambda: bag.name != had)

    dig(0.7)
    slots = Path(os.environ["XDG_DATA_HOME"], "karst/quicksaves")
    xdotool("key", "F5")
    slot = editor.until("the quick-save", lambda: next(slots.glob("*.karst"), None))
    editor.until("no dialog", lambda: not editor.sheets())
    collected = bag.name
    assert "m³ of rock" in collected, collected
    dig(0.3)
    xdotool("key", "F9")
    editor.until("the bag as it was", lambda: bag.name == collected and not editor.sheets())
    assert Path("tour.karst").read_bytes() == saved, "the quick-save touched the map's file"

    xdotool("key", "Escape")
    editor.answer("Keep what was dug.", "Keep")
    editor.wait_step("Play")
    editor.wait_title("• tour")
    Path("unplayed.karst").write_bytes(saved)
    xdotool("key", "ctrl+s")
    editor.wait_title("tour")

lua(f"""
local w = karst.open("tour.karst")
assert(w:info().width == 127 and w:info().bounds.min[1] == -63, "the added component")
assert(w:height(11, 57) > 0.3 and w:height(11, 51) == 0, "the ridge")
assert((w:weights(11, 46).snow or 0) > 200 and not w:weights(11, 40).snow, "the paint")
assert(not w:is_solid{{52, -1.5, 56}} and w:is_solid{{52, -1.5, 48}}, "the pit")
assert(math.abs(w:water_volume() - 8) < 0.01, "the water")
assert(w:water_volume{{min = {{44, -30, 48}}, max = {{60, 0, 63}}}} > 7.9, "the water is in the pit")
assert(#w:plants() >= 5, "the plants")
for _, plant in ipairs(w:plants()) do
  assert(plant.kind == "pine" and plant.at[1] < 22 and math.abs(plant.at[3] - 34) < 8, "a stray plant")
end
assert((w:weights(56, 40).soil or 0) > 200 and not w:weights(36, 40).soil, "the road")
assert(not w:is_solid{{26, 1, 58}}, "the fill was undone")
local inside = {{{feet[0]}, {feet[1] + 1}, {feet[2]}}}
assert(not w:is_solid(inside) and w:raycast{{from = inside, dir = {{0, 1, 0}}}}, "the cave has a roof")

local slot = karst.open("{slot}")
slot:set_data("karst-editor/player", nil)
assert(w:hash() == slot:hash(), "F9 brought back the ground of F5")
assert(w:hash() ~= karst.open("unplayed.karst"):hash(), "the first dig was kept")
""")
