"""Each tool that the tour leaves out makes an undo step of its own name."""

from pathlib import Path

from driver import Editor, lua, make_cliff_world, xdotool

make_cliff_world("cliff.karst")
with Editor("cliff.karst") as editor:
    editor.wait_title("cliff")
    at = editor.survey()

    def use(mode: str, tool: str, step: str | None, *path: tuple[float, float]) -> None:
        editor.choose(mode, tool)
        editor.drag(*(at(x, z) for x, z in path))
        if step:
            editor.wait_step(step)

    def press(button: str, step: str) -> None:
        editor.click(editor.find("button", button))
        editor.wait_step(step)

    press("Add a layer", "Add layer")
    foot = (20, 24), (26, 24)
    for tool, step in ("Lower",) * 2, ("Noise",) * 2, ("Thermal", "Thermal erosion"), ("Smooth",) * 2:
        use("Sculpt", tool, step, *foot)
    use("Sculpt", "Hydraulic", "Hydraulic erosion", *foot)
    use("Sculpt", "Flatten", "Flatten", (30, 27), (30, 24))
    use("Sculpt", "Copy", None, (16, 25), (28, 30))
    editor.find("label", "Lays down a copied piece of landscape.")
    use("Sculpt", "Paste", "Paste", (12, 36))
    use("Sculpt", "Ramp", "Ramp", (8, 32), (8, 23))
    use("Sculpt", "Erase", "Erase from layer", *foot)
    editor.choose("Sculpt", "Stamp")
    editor.click(editor.find("button", "Choose image…"))
    editor.type_path("Choose an image", "cliff.pgm", saving=False)
    editor.find("label", "cliff.pgm")
    use("Sculpt", "Stamp", "Stamp", (6, 56))
    use("Sculpt", "Mirror", "Mirror", (32, 60), (32, 40))
    use("Sculpt", "Holes", "Holes", (58, 30))
    use("Sculpt", "Mask", "Selection mask", (32, 32))
    xdotool("key", "ctrl+z")
    editor.wait_step("Holes")

    editor.choose("Paint", "By rule")
    press("Apply to the whole map", "Fill by rule")
    for tool, step in ("Erase", "Erase paint"), ("Smooth", "Smooth paint"), ("Noise", "Paint noise"):
        use("Paint", tool, step, (20, 44), (24, 44))
    use("Paint", "Flatten", "Flatten paint", (30, 44), (20, 44))

    use("Volume", "Dig", "Dig", (32, 54))
    use("Volume", "Smooth", "Smooth volume", (34.6, 54))
    use("Volume", "Copy", None, (28, 50), (36, 58))
    use("Volume", "Paste", "Paste volume", (44, 46))
    use("Volume", "Flatten", "Flatten volume", (47, 46))
    use("Volume", "Restore", "Restore volume", (41, 46))
    use("Volume", "Paint", "Paint volume", (20, 50))
    use("Volume", "Build", "Place blocks", (20, 58), (22, 60))
    use("Volume", "Unbuild", "Remove blocks", (21, 59))
    use("Volume", "Feature", "Add feature", (32, 36))

    editor.choose("Water", "Basin")
    editor.fill_in("Depth", 0.5)
    use("Water", "Basin", "Fill basin", (32, 55))
    use("Water", "Dry", "Dry", (32, 55))
    use("Water", "Spring", "Spring", (32, 55))
    editor.fill_in("Time", 86400)  # A day takes hours, so it is still running when it is cancelled.
    editor.click(editor.find("button", "Run ahead"))
    editor.find("progress bar", "Progress", editor.sheet("Run water ahead"))
    editor.answer("Run water ahead", "Cancel")
    editor.wait_step("Spring")
    editor.fill_in("Time", 5)
    press("Run ahead", "Run water ahead")
    use("Water", "Pump", "Pump water out", (32, 55))
    use("Water", "Drain", "Drain", (50, 50))
    press("Remove all water", "Remove all water")
    use("Water", "Sea", "Set the sea", (50, 50))
    xdotool("key", "ctrl+z")
    editor.wait_step("Remove all water")

    use("Foliage", "Single", "Place a plant", (50, 50))
    use("Foliage", "Erase", "Erase plants", (50, 50))

    use("Splines", "River", None, (40, 60))
    use("Splines", "River", "Lay river bed", (50, 60))
    use("Splines", "Edit", "Edit spline", (40, 60), (40, 56))
    press("Turn into a tunnel", "Bore tunnel")

    use("Manage", "Select", "Select components", (20, 44))
    editor.choose("Manage", "Resample")
    editor.fill_in("Columns", 127)
    press("Apply", "Resample")

    xdotool("key", "ctrl+e")
    editor.answer("Export", "Export…")
    editor.type_path("Export to", "ground.glb")
    editor.until("the mesh", Path("ground.glb").exists)
    editor.settle()
    xdotool("key", "ctrl+s")
    editor.wait_title("cliff")

assert Path("ground.glb").read_bytes().startswith(b"glTF")
lua("""
local w = karst.open("cliff.karst")
assert(w:info().width == 127 and w:info().height == 64)
assert(not w:is_solid{58, -3, 30}, "the hole")
assert(w:water_volume() == 0 and #w:plants() == 0)
""")
