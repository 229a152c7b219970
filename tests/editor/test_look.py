"""A section is filled. The tint, the sky and a material's maps are edited, shown and stored."""

from pathlib import Path

from driver import Editor, make_cliff_world, xdotool

make_cliff_world("cliff.karst")
with Editor("cliff.karst") as editor:
    editor.wait_title("cliff")
    editor.settle()
    middle = editor.pixel(0.5, 0.55)

    def strongest() -> str:
        return max(zip(editor.color(middle), ("red", "green", "blue")))[1]

    editor.until("the grass", lambda: strongest() == "green")
    editor.hover(editor.pixel(0.5, 0.53))
    xdotool("key", "c")
    editor.until("the soil of the section's face, and no sky", lambda: strongest() == "red")
    xdotool("key", "c")
    editor.until("the grass", lambda: strongest() == "green")

    blue = editor.color(middle)[2]
    x, _, z = editor.hover(middle)
    editor.choose("Paint", "Tint")
    editor.set(radius=12, strength=1)
    editor.drag(middle, editor.pixel(0.52, 0.55))
    editor.check("Tint", f"w:tint_at{{ {x}, 99, {z} }}[3] < 0.7")
    editor.choose("Manage", "Select")  # Which has no ring over the ground.
    editor.until("warmer ground", lambda: editor.color(middle)[2] < 0.85 * blue)

    menu = editor.find("button", "Quality and light")
    editor.click(menu)
    height = editor.find("spin button", "Sun height", menu)
    height.queryValue().currentValue = 9
    editor.find("button", "Store this sky in the world", menu).queryAction().doAction(0)
    xdotool("key", "Escape")
    editor.until("the menu to close", lambda: not editor.look("spin button", "Sun height", menu))
    editor.check("Set sky", "w:sky().sun_height == 9 and w:sky().fixed_sun")
    xdotool("key", "ctrl+z")
    editor.wait_step("Tint")
    editor.until("the old sun", lambda: height.queryValue().currentValue == 27)

    Path("bumps.png").touch()
    editor.press("Edit the material", editor.lists)
    fold = editor.find("button", "Other maps", editor.sheet("Edit material"))
    editor.click(fold)
    choose = editor.find("button", "Choose normal map…", fold)
    choose.queryAction().doAction(0)
    editor.type_path("Choose a map", "bumps.png", saving=False)
    editor.answer("Edit material", "Apply")
    editor.check("Change material", "w:materials()[3].normal_map == 'bumps.png'")
