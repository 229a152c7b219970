"""Work survives SIGKILL, and is never dropped without a question."""

import os
from pathlib import Path

from driver import Editor, lua, make_cliff_world, xdotool

make_cliff_world("cliff.karst")
original = Path("cliff.karst").read_bytes()
slots = Path(os.environ["XDG_STATE_HOME"], "karst/recovery")

with Editor("cliff.karst") as editor:
    editor.wait_title("cliff")
    editor.choose("Volume", "Dig")
    spot = editor.pixel(0.45, 0.5)
    x, y, z = editor.hover(spot)
    editor.drag(spot)
    editor.wait_title("• cliff")
    editor.until("an autosave", lambda: list(slots.glob("*.karst")))
    editor.process.kill()
assert Path("cliff.karst").read_bytes() == original, "autosave touched the world's own file"

Path("broken.karst").write_bytes(original[:-9])
with Editor("broken.karst") as editor:
    editor.answer("Recover unsaved work.", "Ask next time")
    editor.find("label", ".*broken.karst.*", editor.sheet("The world could not be opened"))

# Another program saves the world meanwhile.
lua("local w = karst.open('cliff.karst') w:dig{at = {50, 0, 50}, radius = 2} w:save('cliff.karst')")
newer = Path("cliff.karst").read_bytes()
assert newer != original

with Editor() as editor:
    editor.answer("Recover unsaved work.", "Recover")
    editor.wait_title("• cliff")
    xdotool("key", "ctrl+q")
    editor.answer("Save the changes to “cliff”.", "Cancel")
    editor.settle()
    xdotool("key", "ctrl+s")
    editor.answer("“cliff” has changed on disk", "Cancel")
    editor.settle()
    assert Path("cliff.karst").read_bytes() == newer
    xdotool("key", "ctrl+q")
    editor.answer("Save the changes to “cliff”.", "Save")
    editor.answer("“cliff” has changed on disk", "Replace")
    assert editor.process.wait(90) == 0

assert not list(slots.iterdir()), "a clean end leaves nothing to recover"
lua(f"""
local w = karst.open("cliff.karst")
assert(not w:is_solid{{{x}, {y} - 1.5, {z}}} and w:is_solid{{{x} + 8, {y} - 1.5, {z}}})
""")
