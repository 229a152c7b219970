"""New, import, export, materials, recent and dropped files. It draws with OpenGL ES."""

import csv
import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path

from driver import Editor, lua, write_pgm, xdotool

DRAG_SOURCE = """
import sys, gi
gi.require_versions({"Gtk": "4.0", "Gdk": "4.0"})
from gi.repository import Gdk, Gio, GLib, Gtk
uris = "".join(Gio.File.new_for_path(path).get_uri() + "\\r\\n" for path in sys.argv[1:])
source = Gtk.DragSource(content=Gdk.ContentProvider.new_for_bytes("text/uri-list", GLib.Bytes(uris.encode())))
source.connect("drag-begin", lambda *_: print("dragging", flush=True))
window = Gtk.Window(title="source", decorated=False, default_width=60, default_height=60)
window.add_controller(source)
window.present()
GLib.MainLoop().run()
"""


def read_png(path):
    """Rows of pixels, each a tuple of 8-bit channels."""
    data, at, chunks = Path(path).read_bytes(), 8, {}
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        chunks[kind] = chunks.get(kind, b"") + data[at + 8:at + 8 + size]
        at += size + 12
    width, height, depth, kind = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    assert depth == 8
    step = {0: 1, 2: 3, 6: 4}[kind]
    stream, above, rows = iter(zlib.decompress(chunks[b"IDAT"])), [0] * (step * (width + 1)), []
    for _ in range(height):
        method, row = next(stream), [0] * step
        for i in range(step * width):
            a, b, c = row[i], above[i + step], above[i]
            paeth = min(a, b, c, key=lambda guess: abs(a + b - c - guess))
            row.append((next(stream) + (0, a, b, (a + b) // 2, paeth)[method]) % 256)
        rows.append([tuple(row[i:i + step]) for i in range(step, len(row), step)])
        above = row
    return rows


def write_png(path, rgb):
    header = struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(b"\0" + rgb), b"IEND"
    body = (struct.pack(">I", len(one) - 4) + one + struct.pack(">I", zlib.crc32(one)) for one in chunks)
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(body))


def read_obj(path):
    lines = (line.split() for line in Path(path).read_text().splitlines())
    return list(zip(*(map(float, words[1:4]) for words in lines if words[:1] == ["v"])))


def green(color):
    return color[1] > color[0] - 4 and color[1] > color[2] + 25  # Dry patches of grass are olive.


def red(color):
    return color[0] > color[1] + 40 and color[0] > color[2] + 40


os.environ["GDK_DEBUG"] = "gl-gles"
lua("""
local w = karst.new{preset = "flat", size = 31, section_quads = 15, cell = 0.5}
w:save("was.karst")
w:write_heights({20, 4, 1, 1}, {33000})
w:write_weights({3, 5, 1, 1}, {rock = {200}})
w:write_holes({6, 2, 1, 1}, {1})
w:dig{at = {22, 0, 22}, radius = 2}
w:add_plant{kind = "bush", at = {5, 9}}
w:add_plant{kind = "boulder", at = {25, 9}}
w:select_components({0, 0}, true)
w:save("marked.karst")
""")
# Two tiles that share a column, of a plane that rises a metre in each metre to the east.
for tile in 0, 1:
    write_pgm(f"slope_x{tile}_y0.pgm", [[32768 + 128 * (8 * tile + x) for x in range(9)]] * 9)
write_pgm("north.pgm", [[65535] * 17] * 4 + [[0] * 17] * 5)
write_png("red.png", b"\xc0\x10\x10")
Path("splat.ppm").write_bytes(b"P6 17 9 255\n" + (b"\xff\0\0" * 8 + b"\0\xc0\x3f" * 9) * 9)

with Editor("marked.karst") as editor:
    editor.wait_title("marked")
    check, lists, middle = editor.check, editor.lists, editor.pixel(0.5, 0.45)
    editor.until("green ground", lambda: green(editor.color(middle)))
    xdotool("key", "i")
    editor.find("label", r"OpenGL ES 3\.\d")
    xdotool("key", "i")

    def export(what, path, form=None, tick=None, replaces=None, **values):
        xdotool("key", "ctrl+e")
        dialog = editor.sheet("Export")
        editor.pick("What", what, dialog)
        if form:
            editor.pick("Format", form, dialog)
        if tick:
            editor.click(editor.find("check box", tick, dialog))
        editor.set(dialog, **values)
        editor.answer("Export", "Export…")
        editor.type_path("Export to", path)
        if replaces:
            editor.sheet(f"Replace “{replaces}”.")
            assert Path(replaces).read_text() == "mine"
            editor.answer(f"Replace “{replaces}”.", "Replace")
        editor.until("the export", lambda: all(one.name.startswith("Exported") for one in editor.sheets()))
        xdotool("key", "Escape")
        editor.until("no dialog", lambda: not editor.sheets())

    export("A heightmap", "heights", "R16")  # The extension is added.
    heights = struct.unpack("<961H", Path("heights.r16").read_bytes())
    assert heights == tuple(33000 if i == 4 * 31 + 20 else 32768 for i in range(961))
    export("Paint weights", "rock.png", tick="Only the selection")
    assert read_png("rock.png") == [[(200 * ((x, z) == (3, 5)),) for x in range(16)] for z in range(16)]
    export("The mask of holes", "holes.png")
    assert read_png("holes.png") == [[(255 * ((x, z) == (6, 2)),) for x in range(30)] for z in range(30)]
    export("The wear of erosion", "wear.r16", "R16")
    assert Path("wear.r16").read_bytes() == bytes(2 * 961)  # No rain has fallen.
    Path("dug_holes.png").write_text("mine")
    export("Only the dug places, as a mesh", "dug.obj", "OBJ", replaces="dug_holes.png")
    xs, ys, zs = read_obj("dug.obj")
    assert abs(min(ys) + 2) < 0.3 and min(xs) > 12 and min(zs) > 12
    assert read_png("dug_holes.png")[22][22] == (255,) and read_png("dug_holes.png")[10][10] == (0,)
    export("The ground as a mesh", "corner.obj", "OBJ", "Only the selection")
    xs, ys, zs = read_obj("corner.obj")
    assert [round(end, 1) for end in (min(xs), max(xs), min(zs), max(zs))] == [0, 15, 0, 15]
    export("A list of the plants", "plants.csv")
    plants = csv.DictReader(Path("plants.csv").read_text().splitlines())
    assert {(one["kind"], float(one["x"])) for one in plants} == {("bush", 5), ("boulder", 25)}
    xdotool("key", "ctrl+e")
    editor.pick("What", "A folder for a game engine", editor.sheet("Export"))
    editor.pick("Engine", "Unity", editor.sheet("Export"))
    editor.answer("Export", "Export…")
    Path("game").mkdir()
    editor.type_path("Export into", "game", saving=False)
    editor.find("label", ".*game/marked_unity. Its steps.txt says how to import it.")
    editor.until("the export", lambda: all(one.name.startswith("Exported") for one in editor.sheets()))
    xdotool("key", "Escape")
    editor.until("no dialog", lambda: not editor.sheets())
    assert next(Path("game").glob("*/heights.raw")).stat().st_size == 2 * 33 * 33
    xdotool("key", "ctrl+e")
    editor.wait_choice("Engine", "Unity", editor.sheet("Export"))  # It starts from the last export.
    editor.answer("Export", "Cancel")
    editor.until("no dialog", lambda: not editor.sheets())
    export("A picture of this view", "view.png", size_width=64, size_height=48)
    picture = read_png("view.png")
    assert (len(picture[0]), len(picture)) == (64, 48) and green(picture[20][32]) and not green(picture[1][1])
    editor.hover(editor.pixel(0.5, 0.4))  # A section faces the camera, and takes the near ground away.
    xdotool("key", "c")
    export("A picture of this view", "cut.png", size_width=64, size_height=48)
    whole, cut = (sum(map(green, sum(read_png(name), []))) for name in ("view.png", "cut.png"))
    assert 0 < cut < 0.7 * whole, (cut, whole)
    xdotool("key", "c")

    editor.press("Add a material", lists)
    dialog = editor.sheet("New material")
    editor.write("Name", "ore", dialog)
    editor.set(dialog, hardness=6)
    editor.answer("New material", "Add")
    check("Add material", "w:materials()[7].name == 'ore' and w:materials()[7].hardness == 6")
    editor.press("Edit the strata", lists)
    dialog = editor.sheet("Strata")
    editor.set(dialog, strata=3)
    editor.pick("Stratum 3", "ore", dialog)
    editor.answer("Strata", "Apply")
    check("Set strata", "#w:strata().layers == 3 and w:strata().layers[3].material == 'ore'")
    editor.press("Edit the material", lists)
    editor.answer("Edit material", "Remove")
    editor.pick("Replace with", "sand", editor.sheet("Remove “ore”."))
    editor.answer("Remove “ore”.", "Remove")
    check("Remove material", "#w:materials() == 7 and w:strata().layers[3].material == 'sand'")
    editor.press("Edit the material", lists)  # Grass, now that the chosen one has gone.
    editor.press("Choose texture…", editor.sheet("Edit material"))
    editor.type_path("Choose a texture", "red.png", saving=False)
    editor.answer("Edit material", "Apply")
    check("Change material", "w:materials()[1].texture == 'red.png'")
    editor.until("red ground", lambda: red(editor.color(middle)))
    write_png("red.png", b"\x10\xc0\x10")
    xdotool("key", "ctrl+r")
    editor.until("the repainted texture", lambda: green(editor.color(middle)))

    def import_as(path, purpose, tick=None, **materials):
        xdotool("key", "ctrl+i")
        editor.type_path("Import a heightmap", path, saving=False)
        dialog = editor.sheet(f"Import {path}")
        editor.pick("Use as", purpose, dialog)
        if tick:
            editor.find("label", ".*\n30 × 30 m.", dialog)
            editor.click(editor.find("check box", tick, dialog))
            editor.find("label", ".*\n15 × 15 m.", dialog)
        for channel, material in materials.items():
            editor.pick(channel.capitalize(), material, dialog)
        editor.answer(f"Import {path}", "Import")

    # Its first four rows of nine reach z = 7 over the selected 15 m, and 13 over the whole map.
    import_as("north.pgm", "One material's paint", "Fit to the selection", material="snow")
    check("Import paint", "paint(8, 4, 'snow') == 255 and paint(8, 9, 'snow') == 0",
          "paint(20, 4, 'snow') == 0")

    xdotool("key", "ctrl+n")
    dialog = editor.sheet("New world")
    editor.pick("Ground", "Flat", dialog)
    editor.set(dialog, size_width=17, size_height=9, spacing_x=2, cell=1)
    editor.answer("New world", "Create")
    editor.wait_title("Untitled")
    xdotool("key", "ctrl+s")
    editor.type_path("Save the world", "new")
    editor.wait_title("new")
    lua("""
    local box, cell = karst.open("new.karst"):info().bounds, karst.open("new.karst"):info().cell
    assert(box.max[1] == 32 and box.max[3] == 16 and box.min[2] == 0 and box.max[2] == 0 and cell == 1)
    local w = karst.open("new.karst")
    w:sculpt{ tool = "raise", path = { { 16, 8 } }, radius = 8, falloff = 1, amount = 20 }
    assert(w:weights(20, 8).rock == 255, "a sculpted cliff turns to rock")
    """)

    source = subprocess.Popen([sys.executable, "-c", DRAG_SOURCE, "slope_x1_y0.pgm", "slope_x0_y0.pgm"],
                              stdout=open("source.log", "w"), env={**os.environ, "GSK_RENDERER": "cairo",
                                                                   "GTK_A11Y": "none"})
    try:
        editor.focus("^source$")

        def drop():  # The two programs have to talk first, and nothing shows when they have.
            editor.drag((10, 10), (30, 30), (50, 50), release=False)
            for step in range(drop.tries * 4):
                xdotool("mousemove", middle[0] + step % 9, middle[1], "sleep", 0.02)
            xdotool("mouseup", 1)
            drop.tries *= 2
            return editor.sheets()

        drop.tries = 2
        editor.until("the drop", drop)
    finally:
        source.kill()
        source.wait()
    editor.focus("karst$")
    dialog = editor.sheet("Import 2 tiles")
    editor.find("label", ".*\n16 × 8 m, from 0 to 16 m high.*about 45°.*", dialog)
    editor.pick("Use as", "This world's heights", dialog)  # Whose vertices are 2 m apart.
    editor.find("label", ".*\n32 × 16 m, from 0 to 16 m high.*about 27°.*", dialog)
    editor.answer("Import 2 tiles", "Import")
    check("Import heights", "w:height(0, 0) == 0 and w:height(14, 8) == 7 and w:height(32, 16) == 16")

    import_as("splat.ppm", "A splat map", material="soil", green="rock", blue="sand")
    check("Import paint", "paint(4, 4, 'soil') == 255",
          "paint(28, 4, 'rock') == 192 and paint(28, 4, 'sand') == 63")
    import_as("north.pgm", "One material's paint", material="snow")
    check("Import paint", "paint(4, 2, 'snow') == 255 and paint(4, 14, 'soil') == 255")

    # The newest file comes first, after New, Open, Import and Merge.
    menu = editor.find("button", "Menu")
    editor.click(menu)
    editor.find("label", "marked.karst", menu)
    xdotool("key", *["Down"] * 5, "Return")
    editor.wait_title("marked")
