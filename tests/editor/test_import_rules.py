"""An imported world gets its default paint as rules, so a cliff that is sculpted later is rock."""

from driver import Editor, lua, write_cliff_map, xdotool

write_cliff_map("cliff.pgm")

with Editor("cliff.pgm") as editor:
    editor.answer("Import cliff.pgm", "Import")
    editor.until("the world", lambda: "cliff" in editor.window.name and not editor.sheets())
    xdotool("key", "ctrl+s")
    editor.type_path("Save the world", "imported")
    editor.wait_title("imported")

lua("""
local w = karst.open("imported.karst")
assert(w:weights(32, 22).rock == 255 and w:weights(40, 48).grass == 255)
w:sculpt{ tool = "raise", path = { { 36, 48 } }, radius = 8, falloff = 1, amount = 20 }
assert(w:weights(40, 48).rock == 255, "a sculpted cliff turns to rock")
w:sculpt{ tool = "flatten", height = 0, path = { { 32, 22 } }, radius = 10, falloff = 0.1 }
assert(not w:weights(32, 22).rock, "an imported cliff that is levelled is rock no more")
""")
