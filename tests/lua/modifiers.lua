-- Modifiers carve and add ground, stay editable, and lie under what is made by hand.
local check = require "support.check"

local AIR, DEEP = { 32.1, 14.07, 31.93 }, { 32, -12, 32 }
local ROUGH = { "passage", "chamber", "arch", "overhang", "boulder", "spire" }

local function samples(w) return table.concat(w:read_samples({ 88, -80, 88 }, { 80, 110, 80 }), " ") end
local function wall(w, from, dir) return w:raycast{ from = from, dir = dir }.distance end
-- The ground in the air over the map, by material.
local function floating(w) return w:dig{ at = { 32, 16, 32 }, size = { 40, 30, 40 }, dry_run = true } end

-- A box of these sides from `low`, with outward faces, added to `mesh`.
local function box(low, sides, mesh)
  mesh = mesh or { vertices = {}, triangles = {} }
  local first = #mesh.vertices
  for i = 0, 7 do
    table.insert(mesh.vertices, { low[1] + sides[1] * (i & 1), low[2] + sides[2] * (i >> 1 & 1), low[3] + sides[3] * (i >> 2) })
  end
  for _, q in ipairs{ { 1, 3, 4, 2 }, { 5, 6, 8, 7 }, { 1, 2, 6, 5 }, { 3, 7, 8, 4 }, { 1, 5, 7, 3 }, { 2, 4, 8, 6 } } do
    table.insert(mesh.triangles, { first + q[1], first + q[2], first + q[3] })
    table.insert(mesh.triangles, { first + q[1], first + q[3], first + q[4] })
  end
  return mesh
end

-- Its seams repeat their vertices, which differ there in the last bits.
local function torus(ring, tube, n)
  local mesh = { vertices = {}, triangles = {} }
  for i = 0, n do for j = 0, n do
    local u, v, k = 2 * math.pi * i / n, 2 * math.pi * j / n, i * (n + 1) + j + 1
    local out = ring + tube * math.cos(v)
    mesh.vertices[k] = { out * math.cos(u), tube * math.sin(v), out * math.sin(u) }
    if i < n and j < n then
      table.insert(mesh.triangles, { k, k + 1, k + n + 2 })
      table.insert(mesh.triangles, { k, k + n + 2, k + n + 1 })
    end
  end end
  return mesh
end

local function with(base, more)
  local all = {}
  for _, t in ipairs{ base, more } do for k, v in pairs(t) do all[k] = v end end
  return all
end

local function added(def)
  local w = check.flat()
  w:add_modifier(with({ mode = "add", at = AIR }, def))
  return floating(w).volume
end

local function within_2_percent(got, want, what) check.near(got / want, 1, 0.02, what) end

check.case("a mesh has its own volume, however it is placed", function()
  local cuboid = box({ -3, -2, -4 }, { 6, 4, 8 })
  within_2_percent(added(cuboid), 192, "box")
  within_2_percent(added(with(cuboid, { at = { 32, 14, 32 } })), 192, "faces through samples")
  within_2_percent(added(with(cuboid, { turn = { 20, 33, 71 } })), 192, "turned")
  within_2_percent(added(with(cuboid, { turn = { 0, 45, 0 }, scale = { 2, 0.5, 1.5 } })), 288, "scaled")
  within_2_percent(added(with(torus(6, 2, 96), { turn = { 50, 0, 10 } })), 2 * math.pi ^ 2 * 6 * 4, "torus")
  within_2_percent(added(with(box({ 0, 0, 0 }, { 600, 400, 800 }), { scale = 0.01 })), 192, "centimetres")
  within_2_percent(added(box({ 0, 0, 0 }, { 6, 6, 6 }, box({ -3, -3, -3 }, { 6, 6, 6 }))), 2 * 216 - 27, "overlap")

  local inverted, hollow = box({ -2, -2, -2 }, { 4, 4, 4 }), box({ -4, -4, -4 }, { 8, 8, 8 }, box({ -2, -2, -2 }, { 4, 4, 4 }))
  for i = 1, 12 do
    for _, t in ipairs{ inverted.triangles[i], hollow.triangles[i] } do t[1], t[2] = t[2], t[1] end
  end
  within_2_percent(added(inverted), 64, "inside out")
  within_2_percent(added(hollow), 512 - 64, "hollow")

  local w, whole = check.flat(), { at = DEEP, size = { 20, 16, 20 }, dry_run = true }
  local before = w:dig(whole).volume
  w:add_modifier(with(cuboid, { at = DEEP, turn = { 10, 20, 30 } }))
  within_2_percent(before - w:dig(whole).volume, 192, "carved")
end)

-- A ball of rings, and its volume as the sum of the pyramids from its middle to each triangle.
local function ball(radius)
  local mesh, volume, rings, around = { vertices = {}, triangles = {} }, 0, 8, 12
  for ring = 0, rings do
    for k = 0, around - 1 do
      local down, turn = math.pi * ring / rings, 2 * math.pi * k / around
      local out = radius * math.sin(down)
      table.insert(mesh.vertices, { out * math.cos(turn), radius * math.cos(down), out * math.sin(turn) })
      local here, beside = ring * around + k + 1, ring * around + (k + 1) % around + 1
      if ring > 0 and ring < rings then table.insert(mesh.triangles, { here, beside, beside + around }) end
      if ring < rings - 1 then table.insert(mesh.triangles, { here, beside + around, here + around }) end
    end
  end
  for _, t in ipairs(mesh.triangles) do
    local a, b, c = mesh.vertices[t[1]], mesh.vertices[t[2]], mesh.vertices[t[3]]
    volume = volume + a[1] * (b[2] * c[3] - b[3] * c[2]) + a[2] * (b[3] * c[1] - b[1] * c[3]) + a[3] * (b[1] * c[2] - b[2] * c[1])
  end
  return mesh, math.abs(volume) / 6
end

check.case("small and thin meshes have their volume too, added or carved", function()
  local cases = { { ball(0.5) }, { ball(0.8) }, { ball(2) } }
  for _, cells in ipairs{ { 4, 4, 4 }, { 5, 5, 5 }, { 6, 9, 7 }, { 12, 12, 12 }, { 23, 23, 23 }, { 24, 24, 24 },
                          { 4, 4, 30 }, { 24, 4, 24 }, { 2, 20, 20 }, { 20, 20, 1.5 } } do
    local x, y, z = cells[1] / 4, cells[2] / 4, cells[3] / 4
    table.insert(cases, { box({ -x / 2, -y / 2, -z / 2 }, { x, y, z }), x * y * z })
  end
  table.insert(cases, { box({ 0, 0, 0 }, { 1, 1, 1 }, box({ -0.5, -0.5, -0.5 }, { 1, 1, 1 })), 2 - 0.125 })

  local w, around = check.flat(), { size = { 12, 12, 12 }, dry_run = true }
  local function ground(y) return w:dig(with(around, { at = { 32, y, 32 } })).volume end
  local rock = ground(-14)
  for i, case in ipairs(cases) do
    for _, off in ipairs{ { 0, 0, 0 }, { 0.125, 0.125, 0.125 }, { 0.06, 0, 0.19 } } do
      for k, turn in ipairs{ { 0, 0, 0 }, { 0, 45, 0 }, { 90, 0, 2 }, { 20, 33, 71 } } do
        local y = (i + k) % 2 == 0 and 14 or -14
        w:add_modifier(with(case[1], { mode = y > 0 and "add" or "carve", turn = turn, at = { 32 + off[1], y + off[2], 32 + off[3] } }))
        within_2_percent(y > 0 and ground(y) or rock - ground(y), case[2], "case " .. i)
        w:undo()
      end
    end
  end
end)

check.case("faces inside a mesh leave no crack", function()
  local w = check.flat()
  w:add_modifier(with(box({ 0, 0, 0 }, { 4, 4, 4 }, box({ -4, 0, 0 }, { 4, 4, 4 })), { at = DEEP }))
  check.near(wall(w, { 29, -10, 34 }, { 1, 0, 0 }), 7, 0.05)
end)

check.case("shapes are scaled along their own axes, then turned", function()
  within_2_percent(added{ radius = 3, scale = { 3, 1, 0.5 }, turn = { 15, 25, 35 } }, 4 / 3 * math.pi * 27 * 1.5)
  within_2_percent(added{ shape = "cylinder", radius = 2, reach = { 0, 5, 0 }, scale = { 2, 1.5, 1 } }, math.pi * 8 * 7.5)
  within_2_percent(added{ shape = "boulder", size = { 8, 6, 4 }, roughness = 0, scale = 2 }, math.pi / 6 * 192 * 8)
  for _, def in ipairs{ { radius = 2 }, { size = { 4, 4, 4 } }, { shape = "chamber", size = { 4, 4, 4 }, roughness = 0 },
                        box({ -2, -2, -2 }, { 4, 4, 4 }) } do
    local w = check.flat()
    w:add_modifier(with(def, { at = DEEP, scale = { 3, 1, 2 }, turn = { 0, 90, 0 } }))
    check.near({ wall(w, DEEP, { 1, 0, 0 }), wall(w, DEEP, { 0, 1, 0 }), wall(w, DEEP, { 0, 0, 1 }) }, { 4, 2, 6 }, 0.12)
  end
end)

check.case("a rock keeps its form as it moves and turns", function()
  local rock = { shape = "boulder", roughness = 1.2, grain = 4, seed = 5 }
  local w = check.flat()
  local id = w:add_modifier(with(rock, { at = { 20, 10, 20 } }))
  local east, top = wall(w, { 30, 10, 20 }, { -1, 0, 0 }), wall(w, { 20, 20, 20 }, { 0, -1, 0 })
  w:set_modifier(id, { at = { 40.1, 10, 40.3 }, turn = { 0, 90, 0 } })
  check.near({ wall(w, { 40.1, 10, 30.3 }, { 0, 0, 1 }), wall(w, { 40.1, 20, 40.3 }, { 0, -1, 0 }) }, { east, top }, 0.1)
  w:set_modifier(id, { seed = 6 })
  assert(math.abs(wall(w, { 40.1, 10, 30.3 }, { 0, 0, 1 }) - east) > 0.1)
end)

check.case("away and back is the same world, and removed is the world without it", function()
  local defs = { { radius = 4 }, { to = { 40, 2, 30 } }, { size = { 6, 5, 4 }, material = "sand" }, torus(4, 1.5, 16) }
  for _, shape in ipairs(ROUGH) do table.insert(defs, { shape = shape, cover = "sand", ledges = 0.2 }) end
  for _, def in ipairs(defs) do
    local w = check.flat()
    w:dig{ at = { 33, 0, 32 }, radius = 2 }
    w:fill{ at = { 30, 1, 33 }, radius = 2, material = "snow" }
    w:add_modifier{ at = { 32, 0, 35 }, mode = "add", radius = 3 }
    local without, ground = w:hash(), samples(w)
    local id = w:add_modifier(with(def, { at = { 32, -1, 32 } }))
    local placed = w:hash()
    assert(samples(w) ~= ground)
    w:set_modifier(id, { at = { 35.3, 1, 30 }, turn = { 10, 20, 30 }, scale = { 1.2, 1, 0.8 } })
    w:set_modifier(id, { at = { 32, -1, 32 }, turn = { 0, 0, 0 }, scale = 1 })
    check.equal(w:hash(), placed)
    w:set_modifier(id, { hidden = true })
    assert(samples(w) == ground)
    w:save(check.path("w.karst"))
    w = karst.open(check.path("w.karst"))
    w:set_modifier(id, { hidden = false })
    w:set_modifier(id, w:modifier(id))
    check.equal(w:hash(), placed)
    w:remove_modifier(id)
    check.equal(w:hash(), without)
    w:undo()
    check.equal(w:hash(), placed)
    w:redo()
    assert(w:add_modifier{ at = AIR } > id)
  end
end)

check.case("hand edits lie on top, and survive", function()
  local w, plain = check.flat(), check.flat()
  local rock = w:add_modifier{ mode = "add", at = { 32, 2, 32 }, size = { 10, 10, 10 }, material = "sand" }
  local dig = { at = { 32, 0, 32 }, radius = 2 }
  local yield = w:dig(dig)
  check.equal(yield.materials, { sand = yield.volume })
  check.near(yield.volume, 4 / 3 * math.pi * 8, 0.4)
  w:paint_volume{ at = { 32, 5, 32 }, radius = 1, material = "snow" }
  w:set_modifier(rock, { at = { 33, 1, 32 }, material = "rock" })
  assert(not w:is_solid{ 32, 1, 32 } and w:is_solid{ 37.5, 1, 32 })
  check.near(w:dig{ at = { 32, 5, 32 }, radius = 2, dry_run = true }.materials.snow, 4.2, 0.3)
  w:restore_volume{ at = { 32, 5, 32 }, radius = 2 }
  assert(w:is_solid{ 32, 5, 32 }, "restoring leaves the modifier")
  w:remove_modifier(rock)
  plain:dig(dig)
  check.equal(w:hash(), plain:hash())

  local cave = w:add_modifier{ at = DEEP, radius = 5 }
  local carved = w:hash()
  check.equal({ w:dig{ at = DEEP, radius = 2 }.samples, w:hash() }, { 0, carved }, "a dig in its air")
  check.near(w:fill{ at = DEEP, radius = 3, material = "sand", volume = 20 }.volume, 20, 0.01)
  w:set_modifier(cave, { radius = 6 })
  check.near(w:dig{ at = DEEP, radius = 4 }.materials, { sand = 20 }, 0.01)
end)

check.case("sculpting that clears volume edits leaves modifiers", function()
  local w = check.flat()
  w:add_modifier{ at = { 32, 0, 32 }, radius = 3 }
  w:dig{ at = { 36, 0, 32 }, radius = 1.5 }
  w:sculpt{ tool = "raise", path = { { 34, 32 } }, radius = 12, amount = 1, clear_volume = true }
  assert(w:is_solid{ 36, -0.5, 32 } and not w:is_solid{ 32, -1, 32 })
end)

check.case("applying keeps the ground", function()
  local w, dug = check.flat(), check.flat()
  w:apply_modifier(w:add_modifier{ at = { 32, 0, 32 }, radius = 3 })
  dug:dig{ at = { 32, 0, 32 }, radius = 3 }
  check.equal({ w:hash(), w:modifiers() }, { dug:hash(), {} })

  local rock = w:add_modifier{ shape = "boulder", at = { 36, 2, 32 }, material = "sand" }
  local hole = w:add_modifier{ at = { 38, 2, 26 }, to = { 38, 2, 38 }, radius = 1 }
  local ground = samples(w)
  w:apply_modifier(rock)
  assert(samples(w) == ground and not w:is_solid{ 38, 2, 32 }, "a later modifier still cuts it")
  w:set_modifier(hole, { hidden = true })
  check.fails("is hidden", w.apply_modifier, w, hole)
end)

check.case("plants are set aside, and come back", function()
  local w = check.flat()
  w:scatter{ kind = "pine", count = 60, seed = 2 }
  local planted, count = w:hash(), w:plant_count()
  local id = w:add_modifier{ at = { 32, 0, 32 }, size = { 30, 6, 30 } }
  assert(w:plant_count() < count)
  w:set_modifier(id, { mode = "add", at = { 25, 0, 25 } })
  w:remove_modifier(id)
  check.equal({ w:plant_count(), w:hash() }, { count, planted })
end)

check.case("a material that is removed leaves its heir", function()
  local w, want = check.flat(), check.flat()
  w:add_modifier{ shape = "boulder", at = AIR, material = "sand", cover = "sand" }
  want:add_modifier{ shape = "boulder", at = AIR, material = "snow", cover = "snow" }
  for _, each in ipairs{ w, want } do each:remove_material("sand", "snow") end
  check.equal(w:hash(), want:hash())
end)

check.case("what is refused names the reason and changes nothing", function()
  local w = check.flat()
  local before = w:hash()
  local function refused(words, def) check.fails(words, w.add_modifier, w, with({ at = AIR }, def)) end
  local open, turned = box({ 0, 0, 0 }, { 4, 4, 4 }), box({ 0, 0, 0 }, { 4, 4, 4 })
  table.remove(open.triangles)
  turned.triangles[1] = { 1, 4, 3 }
  refused("not closed: 3 edges border a hole", open)
  refused("not closed: 3 edges join faces that look opposite ways", turned)
  refused("encloses no volume", { vertices = open.vertices, triangles = { { 1, 2, 3 }, { 3, 2, 1 } } })
  refused("names vertex 9", { vertices = open.vertices, triangles = { { 1, 2, 9 } } })
  refused("has no triangles", { shape = "mesh" })
  refused("past the limit", with(box({ 0, 0, 0 }, { 4, 4, 4 }), { scale = 1000 }))
  refused("square metres, past the limit", box({ 0, 0, 0 }, { 900, 1, 900 }))
  refused("past the limit", { radius = 500, hidden = true })
  refused("past the limit", { shape = "chamber", scale = 1e5 })
  refused("scale", { scale = 0 })
  refused("roughness is only for", { roughness = 1 })
  check.fails("no modifier with the id 1", w.remove_modifier, w, 1)
  check.equal(w:hash(), before)

  w:set_component_size(15, 1)
  w:select_components{ 0, 0 }
  refused("outside the selected components", { at = { 15, 0, 8 }, radius = 3 })
  w:add_modifier{ at = { 8, 0, 8 }, radius = 3 }
end)

check.case("models are read from files", function()
  local mesh, obj, stl = box({ 0, 0, 0 }, { 6, 4, 8 }), { "mtllib absent.mtl" }, { "solid box" }
  for _, v in ipairs(mesh.vertices) do table.insert(obj, "v " .. table.concat(v, " ")) end
  for i, t in ipairs(mesh.triangles) do
    if i % 2 == 0 then table.insert(obj, ("f %d %d %d %d"):format(t[1], mesh.triangles[i - 1][2], t[2], t[3])) end
    table.insert(stl, "facet normal 0 0 0\nouter loop")
    for _, k in ipairs(t) do table.insert(stl, "vertex " .. table.concat(mesh.vertices[k], " ")) end
    table.insert(stl, "endloop\nendfacet")
  end
  check.write(check.path("box.obj"), table.concat(obj, "\r\n") .. "\r\n")
  check.write(check.path("BOX.STL"), table.concat(stl, "\n") .. "\nendsolid box\n")
  check.write(check.path("open.obj"), table.concat(obj, "\n", 1, #obj - 1) .. "\n")
  check.write(check.path("bad.glb"), "no model")

  -- The same box in FBX's centimetres with Z up, and in glTF twice, once mirrored.
  local places, corners, bytes = {}, {}, {}
  for i, v in ipairs(mesh.vertices) do
    places[i], bytes[i] = ("%d,%d,%d"):format(100 * v[1], -100 * v[3], 100 * v[2]), ("<fff"):pack(table.unpack(v))
  end
  for i, t in ipairs(mesh.triangles) do
    corners[i], bytes[8 + i] = ("%d,%d,%d"):format(t[1] - 1, t[2] - 1, -t[3]), ("<I2I2I2"):pack(t[1] - 1, t[2] - 1, t[3] - 1)
  end
  check.write(check.path("box.fbx"), ([[
; FBX 7.4.0 project file
FBXHeaderExtension: {
FBXVersion: 7400
}
GlobalSettings: {
Properties70: {
P: "UpAxis", "int", "Integer", "",2
P: "FrontAxis", "int", "Integer", "",1
P: "FrontAxisSign", "int", "Integer", "",-1
P: "UnitScaleFactor", "double", "Number", "",1
}
}
Objects: {
Geometry: 1, "Geometry::box", "Mesh" {
Vertices: *24 {
a: %s
}
PolygonVertexIndex: *36 {
a: %s
}
}
Model: 2, "Model::box", "Mesh" {
Version: 232
}
}
Connections: {
C: "OO",2,0
C: "OO",1,2
}
]]):format(table.concat(places, ","), table.concat(corners, ",")))
  check.write(check.path("box.bin"), table.concat(bytes))
  check.write(check.path("two.gltf"), [[{"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 1]}],
    "nodes": [{"mesh": 0}, {"mesh": 0, "scale": [-1, 1, 1], "translation": [3, 0, 0]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"},
                  {"bufferView": 1, "componentType": 5123, "count": 36, "type": "SCALAR"}],
    "bufferViews": [{"buffer": 0, "byteLength": 96}, {"buffer": 0, "byteOffset": 96, "byteLength": 72}],
    "buffers": [{"uri": "box.bin", "byteLength": 168}]}]])

  local w = check.flat()
  for _, name in ipairs{ "box.obj", "BOX.STL", "box.fbx" } do
    local id = w:add_modifier{ model = check.path(name), mode = "add", at = AIR }
    check.near(w:modifier_box(id), { min = { 0, 0, 0 }, max = { 6, 4, 8 } }, 1e-5, name)
    os.remove(check.path(name))
    w:set_modifier(id, { scale = 0.5 })
    within_2_percent(floating(w).volume, 24, name)
    w:remove_modifier(id)
  end
  within_2_percent(added{ model = check.path("two.gltf") }, 9 * 4 * 8)
  w:set_folder(check.path(""))
  check.near(w:modifier_box(w:add_modifier{ model = "two.gltf", at = AIR }), w:modifier_box(w:add_modifier{ model = check.path("two.gltf"), at = AIR }), 0)
  check.fails("4 edges border a hole", w.add_modifier, w, { model = check.path("open.obj") })
  check.fails("bad.glb cannot be read", w.add_modifier, w, { model = check.path("bad.glb") })
  check.fails("absent.obj", w.add_modifier, w, { model = check.path("absent.obj") })
  check.fails("must be an OBJ", w.add_modifier, w, { model = check.path("box.bin") })
end)
