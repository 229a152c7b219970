"""Volume, Water, Foliage and Splines: after each step, the saved world is what the tool promises.

The level ground is at 0 m, and the cells are 0.5 m.
"""

from driver import Editor, make_cliff_world, xdotool

# A pit with a level floor, 8 m square and 3 m deep.
make_cliff_world("cliff.karst", "w:dig{shape = 'box', at = {54, 0, 52}, size = {8, 6, 8}}")
with Editor("cliff.karst") as editor:
    editor.wait_title("cliff")
    at = editor.survey()
    use, check = editor.use, editor.check
    editor.choose("Water", "Pour")
    editor.click(editor.find("check box", "Let water flow", editor.panel))

    editor.choose("Foliage", "Kinds")
    editor.press("Copy this kind")
    check("Add a kind of plant", "#w:plant_kinds() == 4")
    editor.write("Name", "fir", editor.panel)
    check("Change a kind of plant", "w:plant_kinds()[4].name == 'fir'")
    editor.set(height_low=6)
    check("Change a kind of plant", "w:plant_kinds()[4].min_height == 6")
    editor.pick("Only on", "grass")
    check("Change a kind of plant", "w:plant_kinds()[4].materials[1] == 'grass'")
    editor.pick("Or on", "sand")
    check("Change a kind of plant", "table.concat(w:plant_kinds()[4].materials, ' ') == 'grass sand'")
    editor.choose("Foliage", "Scatter")
    editor.set(count=12)
    editor.press("Scatter over the whole map")
    check("Scatter plants", "w:plant_count{kind = 'fir'} == 12",
          "w:plant_count{region = {0, 22, 63, 63}} == 0")
    editor.pick("Kind", "bush")
    use("Foliage", "Scatter", (4, 30), (24, 40), count=9)
    check("Scatter plants", "w:plant_count{kind = 'bush', region = {3, 29, 25, 41}} == 9",
          "w:plant_count() == 21")
    use("Foliage", "Single", (40, 34))
    check("Place a plant", "w:plant_count{kind = 'bush', region = {39, 33, 41, 35}} == 1")
    use("Foliage", "Erase", (40, 34))
    check("Erase plants", "w:plant_count() == 21")
    editor.choose("Foliage", "Scatter")
    editor.press("Clear this kind")
    check("Clear plants", "w:plant_count() == 12")
    # Too many for the window's own thread.
    use("Foliage", "Plant", (2, 60), (10, 60), density=16, radius=21)
    check("Plant", "w:plant_count{region = {24, 50, 30, 63}} > 5",
          "w:plant_count{region = {33, 24, 63, 63}} == 0")
    editor.choose("Foliage", "Kinds")
    editor.press("Remove this kind")
    check("Remove a kind of plant", "w:plant_count() == 12 and #w:plant_kinds() == 3")

    use("Volume", "Dig", (8, 34))
    check("Dig", "not solid(8, -1.5, 34) and solid(8, -1.5, 40)")
    use("Volume", "Copy", (3, 29), (13, 39))
    editor.find("label", "Click to lay down what was copied.", editor.panel)
    use("Volume", "Paste", (22, 34))
    check("Paste volume", "not solid(22, -1.5, 34) and solid(15, -1.5, 34)")
    use("Volume", "Flatten", (25.5, 34), radius=8)
    check("Flatten volume", "near(top(22, 34), 0, 0.2) and not solid(8, -1.5, 34)")
    editor.choose("Volume", "Restore")
    editor.press("Remember this state")
    editor.wait_choice("Back to", "Remembered")
    editor.pick("Back to", "No edits")
    use("Volume", "Restore", (12, 34))
    check("Restore volume", "near(top(8, 34), 0, 0.05)")
    editor.pick("Back to", "Remembered")
    use("Volume", "Restore", (12, 34))
    check("Restore volume", "not solid(8, -1.5, 34) and solid(8, -1.5, 40)")
    xdotool("key", "ctrl+z")
    check("Restore volume", "solid(8, -1.5, 34)")
    editor.press("Material snow", editor.lists)
    use("Volume", "Paint", (36, 34), radius=3)
    check("Paint volume", "made_of(36, 34) == 'snow' and made_of(42, 34) == 'grass'",
          "near(top(36, 34), 0, 0.05)")
    use("Volume", "Build", (8.3, 46.3), (12.3, 46.3))
    check("Place blocks", "made_of(10, 46.3) == 'brick' and near(top(10, 46.3), 0.75, 0.05)",
          "made_of(15, 46.3) == 'grass'")
    use("Volume", "Unbuild", (10.1, 46.3))
    check("Remove blocks", "top(10.2, 46.3) < 0.1 and made_of(8.2, 46.3) == 'brick'")
    editor.choose("Volume", "Feature")
    editor.pick("Kind", "boulder")
    use("Volume", "Feature", (24, 48), size_x=6, size_y=4, size_z=6, roughness=0)
    check("Add boulder", "near(top(24, 48), 2, 0.25) and made_of(24, 48) == 'rock'",
          "near(top(29, 48), 0, 0.05)")

    use("Water", "Basin", (54, 54), depth=1)
    check("Fill basin", "near(w:water_level{54, -2.5, 52}, -2, 0.1) and w:water_volume() > 60")
    use("Water", "Pump", (54, 54), volume=10)
    check("Pump water out", "near(was:water_volume() - w:water_volume(), 10)")
    use("Water", "Dry", (54, 54), radius=12)
    check("Dry", "w:water_volume() == 0")
    use("Water", "Spring", (54, 54), rate=2)
    check("Spring", "#w:sources() == 1 and w:sources()[1].rate == 2 and near(w:sources()[1].at[1], 54, 3)")
    editor.set(time=86400)  # A day takes hours, so it is still running when it is cancelled.
    editor.press("Run ahead")
    editor.find("progress bar", "Progress", editor.sheet("Run water ahead"))
    editor.answer("Run water ahead", "Cancel")
    editor.wait_step("Spring")
    editor.set(time=5)
    editor.press("Run ahead")
    check("Run water ahead", "near(w:water_volume(), 10, 0.1)")
    use("Volume", "Smooth", (49.5, 52), radius=3)
    check("Smooth volume", "was:is_solid{49.8, -0.2, 52} and not solid(49.8, -0.2, 52)")
    use("Water", "Pour", (54, 54), volume=5)
    check("Pour water", "near(w:water_volume(), 15, 0.1)")
    xdotool("key", "ctrl+alt+z", "ctrl+alt+z")
    check("Run water ahead", "solid(49.8, -0.2, 52) and near(w:water_volume(), 15, 0.1)")
    use("Water", "Drain", (40, 44))
    check("Drain", "w:sources()[2].kind == 'drain' and near(w:sources()[2].at[3], 44, 1)")
    use("Water", "Sea", (40, 54))
    check("Set the sea", "w:water_settings().sea and near(w:water_settings().sea_level, 0, 0.1)")
    editor.press("Remove all water")
    check("Remove all water", "w:water_volume() == 0 and #w:sources() == 0 and not w:water_settings().sea")

    # A swimmer floats with the chest at the surface, and can dive to the floor.
    use("Water", "Basin", (54, 54), depth=2.5)
    check("Fill basin", "near(w:water_level{54, -2, 52}, -0.5, 0.1)")
    editor.hover(at(54, 54))
    xdotool("key", "p")
    editor.find("label", "Collected: nothing yet", editor.viewport.parent)
    editor.until("the swimmer to rise", lambda: -1.85 < editor.place()[1] < -1.45)
    xdotool("keydown", "q")
    editor.until("the dive", lambda: editor.place()[1] < -2.8)
    xdotool("keyup", "q")
    editor.until("the swimmer to rise", lambda: -1.85 < editor.place()[1] < -1.45)
    xdotool("key", "p")
    editor.until("the editor", lambda: editor.box(editor.viewport).x > 100)

    # Flattening the cliff's foot makes a level floor, where a dig would make a pit.
    editor.hover(at(54, 28))
    xdotool("key", "p")
    bag = editor.find("label", "Collected: nothing yet", editor.viewport.parent)
    editor.until("the landing", lambda: editor.place()[1] < 0.1)
    xdotool("key", "3")
    editor.wait_pressed(editor.find("button", "Flatten", editor.viewport.parent))
    editor.drag(editor.pixel(0.5, 0.65))
    editor.until("something in the bag", lambda: "m³" in bag.name)
    xdotool("key", "p")
    editor.answer("Keep what was dug.", "Keep")
    check("Play", "was:is_solid{52.6, 0.6, 23.5} and not solid(52.6, 0.6, 23.5)",
          "solid(52.6, -0.3, 24) and solid(52.6, -0.3, 23.5)")

    use("Splines", "River", (8, 58), falloff=1, depth=1, flow=0)
    use("Splines", "River", (36, 58))
    check("Lay river", "near(w:height(22, 58), -1, 0.15) and paint(22, 58, 'sand') == 255",
          "rise(22, 53) == 0")
    use("Splines", "Edit", (36, 58), (44, 58))
    check("Edit spline", "near(w:spline(1).points[2].at[1], 44, 1) and rise(42, 59) < -0.5")
    editor.set(height=-8)
    check("Move spline point", "w:spline(1).points[2].at[2] == -8")
    editor.set(tunnel_under=5)
    check("Change spline", "#w:splines() == 1 and w:height(42, 59) == 0 and w:height(12, 58) < -1",
          "not solid(42, -6, 59) and solid(42, -1, 59)")

    # A ball of this size is dug in the background, along the whole drag.
    use("Volume", "Dig", (4, 58), (30, 58), radius=51)
    check("Dig", "not solid(4, -45, 58) and not solid(30, -48, 58) and solid(30, -54, 58)")
