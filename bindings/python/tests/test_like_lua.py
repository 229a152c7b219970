"""The same calls from Python and from the karst program's Lua give the same results and hashes."""

import json
import keyword
import os
from pathlib import Path

import numpy as np
import pytest
from conftest import program

import karst

OPENING = """
local function json(value)
  if type(value) == "number" then
    if math.abs(value) == math.huge then return value > 0 and "Infinity" or "-Infinity" end
    return math.type(value) == "integer" and tostring(value) or ("%.17g"):format(value)
  elseif type(value) == "string" then return '"' .. value:gsub('[\\\\"]', "\\\\%0") .. '"'
  elseif type(value) ~= "table" then return value == nil and "null" or tostring(value) end
  local parts = {}
  for _, item in ipairs(value) do parts[#parts + 1] = json(item) end
  if #parts > 0 or not next(value) then return "[" .. table.concat(parts, ",") .. "]" end
  for key, item in pairs(value) do parts[#parts + 1] = json(tostring(key)) .. ":" .. json(item) end
  return "{" .. table.concat(parts, ",") .. "}"
end
local function show(w, result) print('["' .. w:hash() .. '",' .. json(result) .. "]") end
"""
BASE = object()  # A copy of the world as it started.
BOX = {"min": (20, -8, 20), "max": (28, 4, 28)}
DOWN = {"from": (24, 30, 24), "dir": (0, -1, 0)}


def lua(value):
    if value is BASE:
        return "base"
    if isinstance(value, dict):
        return "{" + ", ".join(f"[{lua(key)}] = {lua(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "{" + ", ".join(map(lua, value)) + "}"
    return "nil" if value is None else json.dumps(value)


def agree(ours, theirs, place):
    """Python's results may have members that Lua's lack."""
    if isinstance(ours, np.ndarray):
        assert np.array_equal(ours.ravel(), np.ravel(theirs)), place
    elif isinstance(theirs, dict):
        for key, item in theirs.items():
            name = key + "_" * keyword.iskeyword(key)
            agree(ours[key] if isinstance(ours, dict) else getattr(ours, name), item, f"{place}.{key}")
        assert not isinstance(ours, dict) or ours.keys() == theirs.keys(), place
    elif isinstance(theirs, list):
        ours = ours.corners if isinstance(ours, karst.Triangle) else ours
        assert len(ours) == len(theirs), place
        for i, (one, other) in enumerate(zip(ours, theirs)):
            agree(one, other, f"{place}[{i}]")
    else:
        assert ours == theirs or (ours is None and theirs is False), place


def step(name, /, *args, **options):
    return name, args, options


def replay(start, steps):
    """Runs the steps in both languages, each in a folder of its own, and compares the files too."""
    lines = [OPENING, f"local w = karst.new{lua(start)}", "local base = w:copy()"]
    for name, args, options in steps:
        lines.append(f"show(w, (w:{name}({', '.join(map(lua, [*args, options] if options else args))})))")
    for folder in ("lua", "python"):
        os.mkdir(folder)
    Path("script.lua").write_text("\n".join(lines))
    os.chdir("lua")
    printed = program("run", "../script.lua").splitlines()
    os.chdir("../python")

    world = karst.new(**start)
    base = world.copy()
    assert len(printed) == len(steps)
    for line, (name, args, options) in zip(printed, steps):
        args = [base if each is BASE else each for each in args]
        if name == "set_data" and args[1]:
            args[1] = args[1].encode()
        options = {k + "_" * keyword.iskeyword(k): base if v is BASE else v for k, v in options.items()}
        result = getattr(world, name)(*args, **options)
        their_hash, theirs = json.loads(line)
        assert world.hash() == their_hash, (name, args, options)
        if name != "add_plant_kind":  # Lua does not give its id.
            agree(result, theirs, name)
    assert sorted(os.listdir()) == sorted(os.listdir("../lua"))
    for name in os.listdir():
        assert Path(name).read_bytes() == Path("../lua", name).read_bytes(), name


def test_python_has_each_of_luas_calls():
    script = """
      for name in pairs(getmetatable(karst.new{ size = 2 }).__index) do print("World", name) end
      for name in pairs(karst) do print("karst", name) end"""
    calls = [line.split() for line in program("run", "-e", script).splitlines()]
    assert len(calls) > 100
    homes = {"World": karst.World, "karst": karst}
    lacking = [name for home, name in calls if not hasattr(homes[home], name + "_" * keyword.iskeyword(name))]
    assert not lacking, "name them in bindings/generate/exceptions.py, or add a composite"


def test_a_saved_world_is_dug_meshed_undone_and_saved():
    program("new", "--preset", "caves", "-o", "caves.karst")
    theirs = program("run", "-e", """
      local w = karst.open("caves.karst")
      print(w:hash())
      w:dig{ at = { 20, w:height(20, 20), 20 }, radius = 3 }
      print(w:hash())
      print(w:export("lua.glb", { level = 1, ground_only = true }).triangles)
      w:save("lua.karst")""").split()
    w = karst.open("caves.karst")
    assert w.hash() == theirs[0]
    w.dig(at=(20, w.height(20, 20), 20), radius=3)
    assert w.hash() == theirs[1] != theirs[0]
    assert sum(len(mesh.indices) // 3 for mesh in w.extract(level=1)) == int(theirs[2])
    assert w.undo() and w.hash() == theirs[0] and w.redo()
    w.save("python.karst")
    assert Path("python.karst").read_bytes() == Path("lua.karst").read_bytes() == w.save_memory()


@pytest.mark.parametrize("start", [
    {},
    {"preset": "hills", "size": (65, 33), "seed": 7, "spacing": (2, 0.5), "origin": (-3, 9)},
    {"preset": "hills", "size": 31, "range": (-40, 90), "cell": 0.5, "section_quads": 15, "sections": 2},
    {"size": 17, "no_filter": True},
])
def test_new_worlds(start):
    replay(start, [step("components"), step("height", 4.5, 11.25), step("read_heights", (1, 2, 5, 3))])
    about = karst.new(**start).info()
    script = OPENING + f"local i = karst.new{lua(start)}:info() i.version = nil print(json(i))"
    agree(about, json.loads(program("run", "-e", script)), "info")


def test_volume_and_history():
    replay({"size": 65}, [
        step("dig", at=(24, 0, 24), radius=2),
        step("dig", at=(10, -1, 10), to=(18, -3, 12), radius=1.5, work=20, crumbs=0),
        step("dig", at=(40, 0, 40), size=(4, 2, 3), turn=(0, 30, 10)),
        step("dig", shape="cylinder", at=(50, 1, 10), to=(50, -4, 10), radius=1, dry_run=True),
        step("fill", at=(24, 2, 30), radius=2, material="rock", volume=9),
        step("flatten_volume", at=(24, 1, 30), radius=3, mode="cut"),
        step("flatten_volume", at=(30, 1, 30), radius=2, through=(30, 0.5, 30), normal=(0.2, 1, 0)),
        step("smooth_volume", at=(40, 0, 40), radius=3, strength=0.5),
        step("paint_volume", at=(24, -2, 24), radius=2, material="sand", only="soil"),
        step("place_blocks", at=(5, 1, 5), to=(7, 2, 5)),
        step("remove_blocks", at=(6, 1, 5)),
        step("blocks_box", at=(6, 1, 5), block=2),
        step("restore_volume", at=(10, 0, 10), radius=2, **{"from": BASE}),
        step("read_samples", (90, -6, 92), (4, 3, 2)),
        step("write_samples", (8, 2, 80), (2, 1, 3), [0xFF03, 0x9003, 0, 0x8004, 0xFF02, 0x1002]),
        step("read_sample", (48, -1, 48), 1),
        step("is_solid", (24, -1, 24)),
        step("undo"), step("undo", ground_only=True), step("redo"), step("history"),
        step("revert", BASE), step("clear_history"), step("undo"), step("redo"),
    ])


def test_queries():
    replay({"size": 65}, [
        step("dig", at=(24, 0, 24), radius=2),
        step("raycast", **DOWN), step("raycast", **DOWN, max=3),
        step("raycast_many", [DOWN, {**DOWN, "max": 1}, {**DOWN, "dir": (0.3, -1, 0)}]),
        step("sweep", at=(24, 5, 24), radius=0.5, dir=(0, -1, 0)),
        step("overlap", at=(10, 0.2, 10), to=(11, 0.4, 10), radius=0.5),
        step("closest_point", at=(24, 0, 24)),
        step("triangles", {"min": (24, -3, 24), "max": (24.3, 0, 24.3)}),
        step("move", feet=(21, 0.01, 24), by=(0.4, -0.1, 0), grounded=True, radius=0.3),
        step("aim", **{"from": (20, 2, 20)}, dir=(1, -1, 0), radius=0.75),
        step("aim", **{"from": (20, 2, 20)}, dir=(0, 1, 0)),
    ])


def test_landscape():
    ramp = [[0, 0.5], [0.25, 1]]
    replay({"preset": "hills", "size": 64, "section_quads": 31}, [
        step("sculpt", path=[(10, 10), (30, 20)], radius=6, amount=2),
        step("sculpt", tool="smooth", path=[(20, 20)], invert=True, reach=3),
        step("sculpt", tool="flatten", path=[(40, 40)], height=12),
        step("sculpt", tool="ramp", path=[(5, 50), (30, 55)], height=3, end_height=9),
        step("sculpt", tool="ramp", path=[(5, 40), (30, 45)], height=3),
        step("sculpt", tool="ramp", path=[(5, 30), (30, 35)], end_height=-2),
        step("sculpt", tool="noise", brush="all", size=9, seed=4),
        step("sculpt", tool="stamp", path=[(32, 32)], image=ramp, amount=3),
        step("sculpt", tool="paste", path=[(32, 32)], source=BASE, source_rect=(0, 0, 9, 9)),
        step("sculpt", tool="holes", path=[(55, 8)], radius=2),
        step("paint", material="snow", path=[(20, 20), (25, 25)], brush="pattern", image=ramp),
        step("paint", tool="erase", material="snow", path=[(20, 20)], strength=0.4),
        step("weights", 22.4, 21.6), step("read_weights", (18, 18, 5, 4), "snow"),
        step("write_weights", (1, 1, 2, 1), {"sand": [200, 10], "soil": [100, 33]}),
        step("write_heights", (3, 4, 2, 2), [100, 200, 300, 65535]),
        step("read_normals", (2, 3, 3, 2)), step("read_holes"),
        step("write_mask", (0, 0, 2, 1), [255, 9]), step("read_mask", (0, 0, 3, 2)), step("clear_mask"),
        step("add_layer"), step("add_layer", name="Top", strength=0.5),
        step("sculpt", path=[(30, 30)]), step("set_layer", "Top", locked=True), step("layers"),
        step("read_base_heights", (29, 29, 2, 2)), step("activate_layer", "Layer 1"),
        step("set_layer", "Top", locked=False), step("merge_layer", "Top"), step("layers"),
        step("select_components", (1, 0)), step("component", 1, 0), step("component", 9, 9),
        step("clear_selection"), step("add_components", (-1, 0, 1, 2)), step("delete_components", (-1, 0)),
        step("set_range", -20, 30), step("resample", 33), step("set_origin", 4, 5), step("paint_default"),
    ])


def test_the_tint_and_the_sky():
    replay({"size": 33}, [
        step("paint", tool="tint", path=[(9, 9)], color=(200, 90, 40)), step("has_tint"),
        step("read_tint", (8, 8, 2, 2)), step("tint_at", (9, 0, 9)), step("clear_tint"), step("has_tint"),
        step("set_sky", sun_from=90, haze=3), step("sky"),
    ])


def test_parts_of_a_world_are_read():
    replay({"preset": "hills", "size": 64, "section_quads": 31}, [
        step("set_plant_kind", "pine", collision_radius=0.3, collision_height=4),
        step("add_plant", kind="pine", at=(24, 24)),
        step("plant_bodies", {"min": (20, -99, 20), "max": (28, 99, 28)}),
        step("read_base_weights", (3, 4, 3, 2), "grass"), step("hash_in", BOX),
        step("read_overview", 3, (1, 2, 3, 2)), step("read_overview", 3, (1, 2, 3, 2), "grass"),
        step("select_components", (1, 0)), step("selection"),
    ])


def test_splines_and_materials():
    replay({"preset": "hills", "size": 65}, [
        step("add_material", name="ore", color=(200, 120, 40), hardness=6),
        step("add_material", name="plank", built=True),
        step("set_material", "ore", name="gold", texture="gold.png"), step("materials"),
        step("set_strata", surface=0.5, layers=[{"material": "sand", "to": 2}, {"material": "gold"}]),
        step("strata"), step("remove_material", "sand", "soil"), step("remove_material", "plank"),
        step("add_spline", points=[(5, 5), (30, 9, 20), {"at": (60, 40), "width": 3}], material="rock"),
        step("set_spline", 1, width=4, name="Road", **{"raise": False}), step("spline", 1),
        step("set_spline", 1, points=[(5, 6), (50, 50)], material=False), step("spline", 1), step("splines"),
        step("bore", spline=1, radius=1), step("bore", points=[(10, 2, 50), (20, 2, 50)], width=3),
        step("remove_spline", 1),
    ])


def test_water():
    replay({"size": 33}, [
        step("dig", at=(16, 0, 16), radius=3), step("pour", at=(16, -1, 16), volume=10),
        step("fill_basin", at=(16, -2, 16), level=-0.5), step("water_volume"),
        step("water_level", (16, -2, 16)), step("water_depth", (16, -2, 16)),
        step("water_level", (16, 5, 16)), step("water_under", (16, 5, 16)), step("water_layers", 16, 16),
        step("add_spring", at=(8, 1, 8), rate=0.5), step("add_drain", at=(16, -2, 16), rate=0.1),
        step("set_source", 1, rate=0.25), step("sources"), step("flow", 0.5), step("tick_water"),
        step("water_velocity", (16, -2, 16)), step("remove_water", at=(16, -2, 16), volume=2),
        step("remove_source", 2), step("water_ledger"), step("clear_water"),
        step("set_water_settings", sea_level=-1), step("water_settings"), step("reset_water"),
    ])


def test_plants():
    replay({"size": 65}, [
        step("add_plant_kind", name="fern", materials=["grass", "soil"], spacing=0.5),
        step("set_plant_kind", "pine", material="grass", max_slope=20), step("plant_kinds"),
        step("scatter", kind="pine", count=12, seed=3),
        step("scatter", kind="fern", density=0.05, region=(0, 0, 20, 20)),
        step("paint_plants", kind="bush", path=[(40, 40), (50, 45), (55, 55)], radius=3),
        step("erase_plants", at=(10, 0, 10), radius=5), step("add_plant", kind="boulder", at=(33, 34)),
        step("paint_plants", kinds=["bush", "boulder"], shares=[2, 1], path=[(10, 50)], radius=9),
        step("plants", kind="pine"), step("plants", region=BOX), step("plant_count"),
        step("plant_count", kind="fern", region=(0, 0, 9, 30)), step("plant_changes", BASE),
        step("clear_plants", kind="bush"), step("remove_plant_kind", "fern"), step("plant", 123456),
    ])


def test_a_moved_plant_and_the_cover():
    w = karst.new(preset="flat", size=65)
    moved = w.plant(w.move_plant(w.add_plant(kind="pine", at=(5, 5)), at=(50, 9), scale=2))
    assert (moved.at.x, moved.at.z, moved.scale, w.plant_count()) == (50, 9, 2, 1)
    assert sum(each.kind == "grass" for each in w.cover(2, 2)) == 7 * 64


def test_rules():
    replay({"preset": "hills", "size": 65}, [
        step("paint_default_rules"), step("add_rule", kind="pine", density=0.03, region=(0, 0, 40, 40)),
        step("add_rule", material="sand", min_slope=20), step("set_rule", 1, strength=0.5), step("rules"),
        step("update_shores"), step("remove_rule", 2), step("plant_count"),
        step("set_rule", 1, kind="bush", density=0.01), step("set_rule", 1, material="snow"),
    ])


def test_modifiers():
    Path("rock.obj").write_text("v 0 0 0\nv 0 0 6\nv 6 0 0\nv 0 6 0\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n")
    replay({"size": 65}, [
        step("add_modifier", mode="carve", at=(9, -1, 9), to=(20, -2, 12), radius=2, material="sand"),
        step("modifier", 1), step("set_modifier", 1, to=(12, 0, 20)), step("set_modifier", 1, at=(8, 0, 8)),
        step("set_modifier", 1, shape="spire", scale=0.5, mode="add"), step("modifier", 1),
        step("add_modifier", at=(30, 0, 30), radius=3), step("set_modifier", 2, size=(4, 3, 2)),
        step("add_modifier", shape="boulder", at=(50, 0, 50), material="sand", seed=7), step("modifier", 3),
        step("add_modifier", model="../rock.obj", mode="add", at=(9, 0, 50)),
        step("set_modifier", 4, scale=2), step("set_modifier", 3, model="../rock.obj"),
        step("apply_modifier", 2), step("remove_modifier", 1), step("modifiers"),
    ])


def test_tunnels_and_erosion():
    replay({"preset": "hills", "size": 65}, [
        step("add_spline", points=[(5, -9, 5), (60, -9, 20)], tunnel_under=3, clearance=4),
        step("sculpt", tool="hydraulic", brush="all", feature_size=16), step("read_erosion", "wear"),
        step("clear_erosion"),
    ])


def test_the_generator():
    features = [
        {"kind": "hill", "at": (16, 0, 16), "radius": 9, "height": 6},
        {"kind": "noise", "height": 0.5},
        {"kind": "passage", "at": (4, 1, 16), "to": (28, 1, 16), "radius": 1.5, "cover": "sand"},
    ]
    replay({"size": 33}, [step("generate", features=features, seed=5), step("preset_features", "caves")])
    one, other = karst.new(size=33), karst.new(size=33)
    one.generate(preset="hills")
    other.generate(features=other.preset_features("hills"))
    assert one.hash() == other.hash() != karst.new(size=33).hash()


def test_caves_and_ore_need_no_place():
    features = [{"kind": "caves", "max_depth": 14}, {"kind": "ore", "material": "sand"}]
    replay({"size": 65}, [step("generate", features=features), step("ores"), step("remove_ore", "sand")])
    one, other = karst.new(size=33), karst.new(size=33)
    one.generate(features=features[1:])
    other.generate(features=one.ores())
    assert one.hash() == other.hash()


def test_an_engines_folder_and_a_map_of_erosion(flat):
    flat.sculpt(path=[(32, 32)], amount=9, radius=20)
    flat.sculpt(tool="hydraulic", brush="all", iterations=3)
    flat.save("w.karst")
    program("export", "w.karst", "-o", "theirs", "--for", "godot")
    program("export", "w.karst", "-o", "theirs.png", "--erosion", "flow")
    assert flat.export("ours", engine="godot").files > 2
    assert sorted(os.listdir("ours")) == sorted(os.listdir("theirs"))
    flat.export("ours.png", erosion="flow")
    assert Path("ours.png").read_bytes() == Path("theirs.png").read_bytes()


def test_art_is_looked_for_beside_the_last_save(flat):
    os.mkdir("level")
    flat.save(Path("level/w.karst"))
    flat.save_changes("dug.karst-changes", flat.copy())
    assert flat.folder() == karst.open("level/w.karst").folder() == os.path.join(os.getcwd(), "level", "")


def test_files():
    replay({"preset": "hills", "size": 33}, [
        step("dig", at=(16, 8, 16), to=(16, -9, 16), radius=2), step("scatter", kind="bush", count=3),
        step("set_data", "quest", "done"), step("set_data", "gone", "x"), step("set_data", "gone", None),
        step("data_names"), step("data", "gone"),
        step("save", "all.karst"), step("save_changes", "changes.karst", BASE),
        step("export", "mesh.glb", region=(4, 4, 28, 28), solid=True, name="hill", up="z"),
        step("export", "coarse.obj", level=2), step("export", "patch.stl", mask="mask.png"),
        step("export", "heights.png", flip_z=True), step("export", "part.r16", region=(2, 3, 9, 9)),
        step("export", "heights.tif"),
        step("export", "splat.png", weights=["grass", "rock"]), step("export", "soil.png", weights="soil"),
        step("export", "holes.png", holes=True), step("export", "plants.csv", unit="cm"),
        step("import_heights", "heights.png", flip_x=True), step("import_heights", "heights.tif"),
        step("import_region", "part.r16", (0, 0, 8, 7), size=(8, 7), byte_order="little"),
        step("import_paint", weights={"snow": "soil.png"}),
        step("import_paint", splat="splat.png", materials=["sand", "soil"]),
        step("load_changes", "changes.karst", base=BASE), step("revert", BASE), step("load", "all.karst"),
        step("render", "picture.png", size=(48, 32), cut="z=16", eye=(16, 30, 60), quality="low"),
    ])
    theirs = program("run", "-e", """print(karst.import("heights.png", { range = { 0, 50 }, spacing = 2,
        no_paint = true, resample = 17, weights = { rock = "soil.png" } }):hash())""").strip()
    options = {"range": (0, 50), "spacing": 2, "no_paint": True, "resample": 17}
    assert karst.import_(Path("heights.png"), **options, weights={"rock": "soil.png"}).hash() == theirs


def test_a_place_on_the_map_goes_through_a_geotiff(flat):
    flat.set_place(transform=(500000, 1, 0, 4000000, 0, -1))
    flat.export("placed.tif")
    assert karst.import_("placed.tif").place().transform == (500000, 1, 0, 4000000, 0, -1)
    flat.clear_place()
    assert flat.place() is None


def test_the_table_of_tools():
    theirs = program("run", "-e", OPENING + "print(json(karst.landscape_tools()))")
    agree(karst.landscape_tools(), json.loads(theirs), "tools")


def test_bores_written_samples_and_strokes_detach():
    world = karst.new(preset="flat", size=65)
    world.fill(at=(32, 3, 32), size=(2, 10, 2), material="rock")
    bored = world.copy().bore(points=[(26, 0.5, 32), (38, 0.5, 32)], radius=2, detach=50)
    assert bored.volume > bored.pieces[0].volume > 0
    air = np.zeros(17 * 8 * 17, np.uint16)
    assert len(world.copy().write_samples((120, 4, 120), (17, 8, 17), air, detach=50).pieces) == 1
    (pillar,) = world.sculpt(tool="lower", path=[(32, 32)], amount=4, detach=50).pieces
    assert pillar.volume == pytest.approx(40, rel=0.06)


def test_pieces_fall_and_spoil_slumps_as_in_lua():
    world = karst.new(preset="flat", size=65)
    world.fill(at=(32, 3, 32), size=(2, 10, 2), material="rock")
    world.add_plant(kind="pine", at=(32, 8, 32))
    (piece,) = world.dig(at=(32, 1.5, 32), size=(4, 1, 4), detach=30, only="rock").pieces
    assert piece.materials == {"rock": piece.volume} and piece.plants[0].kind == "pine"
    assert np.ptp(piece.hull_points, axis=0) == pytest.approx((2, 6, 2), abs=0.05)
    assert piece.mesh.positions.max() == piece.hull_points.max()
    assert world.place_piece(piece.data, at=(9, 1, 9), rotation=(0, 0, 1, 1)).volume == piece.volume
    world.fill(at=(50, 4, 50), radius=1, material="sand")
    world.settle(at=(50, 2, 50), radius=4, only=["sand"])
    assert world.material_at((50, 0.3, 50)) == "sand" and world.material_at((50, 4, 50)) is None
    assert world.hash() == program("run", "-e", """
      local w = karst.new{ preset = "flat", size = 65 }
      w:fill{ at = { 32, 3, 32 }, size = { 2, 10, 2 }, material = "rock" }
      local piece = w:dig{ at = { 32, 1.5, 32 }, size = { 4, 1, 4 }, detach = 30, only = "rock" }.pieces[1]
      w:place_piece(piece.data, { at = { 9, 1, 9 }, rotation = { 0, 0, 1, 1 } })
      w:fill{ at = { 50, 4, 50 }, radius = 1, material = "sand" }
      w:settle{ at = { 50, 2, 50 }, radius = 4, only = { "sand" } }
      print(w:hash())""").strip()

    rubble = karst.rubble()
    falling = rubble.add(world, world.read_pieces(piece.data)[0].data)
    assert rubble.pose(falling).at == piece.center
    rubble.update(world, None, 30)
    assert rubble.pose(falling) is None and rubble.count() == 0
