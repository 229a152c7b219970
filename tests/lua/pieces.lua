-- Pieces, spoil and limited digs, as a script has them.
local function near(got, want, tolerance)
  assert(math.abs(got - want) <= tolerance, ("%g is not within %g of %g"):format(got, tolerance, want))
end
local function fails(words, call, ...)
  local ok, message = pcall(call, ...)
  assert(not ok and message:find(words, 1, true), message)
end

local w = karst.new{ preset = "flat", size = 65 }
w:fill{ at = { 32, 3, 32 }, size = { 2, 10, 2 }, material = "rock" }
w:add_plant{ kind = "pine", at = { 32, 8, 32 } }
local whole = w:copy()
local cut = { at = { 32, 1.5, 32 }, size = { 4, 1, 4 } }
assert(#w:dig(cut).pieces == 0 and w:is_solid{ 32, 5, 32 })

-- What an earlier edit cut loose.
assert(#w:detach{ since = w:copy() }.pieces == 0)
assert(#w:detach{ region = { min = { 0, 0, 0 }, max = { 9, 9, 9 } } }.pieces == 0)
local hanging = w:detach{ since = whole, dry_run = true }
near(hanging.volume, 24, 1)
w:undo()

cut.detach = 30
local got = w:dig(cut)
local piece = got.pieces[1]
assert(#got.pieces == 1 and piece.volume == hanging.volume and piece.materials.rock == piece.volume)
near(got.volume, 28, 1)
near(piece.center[2], 5, 0.01)
near(piece.inertia[5], 24 * 8 / 12, 2.5)
assert(#piece.plants == 1 and piece.plants[1].kind == "pine" and #w:plants() == 0)
assert(#piece.mesh.triangles > #piece.hull.triangles and #piece.hull.triangles == 2 * #piece.hull.vertices - 4)

-- It goes back on its side, in another world too, and its mesh makes a modifier.
local put = whole:place_piece(piece, { at = { 10, 1, 10 }, rotation = { 0, 0, 1, 1 } })
assert(put.materials.rock == piece.volume and put.left == 0 and whole:is_solid{ 12.5, 1, 10 })
local again = whole:read_pieces(piece.data .. piece.data)
assert(#again == 2 and again[2].volume == piece.volume and again[2].data == piece.data)
w:add_modifier{ mode = "add", at = { 50, 3, 50 }, vertices = piece.hull.vertices, triangles = piece.hull.triangles }
assert(w:is_solid{ 50, 5.5, 50 })
fails("give a piece", w.place_piece, w, 3, { at = { 0, 0, 0 } })
fails("not the data of a piece", w.read_pieces, w, "rubble")
fails("detach", w.fill, w, { at = { 0, 0, 0 }, radius = 1, detach = 1 })

-- A bore, written samples and strokes fell a pillar 2 m square, each in its own undo step.
local air = {}
for i = 1, 17 * 8 * 17 do air[i] = 0 end
local sinks = { tool = "flatten", height = -4, radius = 6, falloff = 0.1 }
for _, case in ipairs{
  { 4 * 3.6, function(v, most) return v:bore{ points = { { 26, 0.5, 32 }, { 38, 0.5, 32 } }, radius = 2, detach = most } end },
  { 4 * 5.1, function(v, most) return v:write_samples({ 120, 4, 120 }, { 17, 8, 17 }, air, { detach = most }) end },
  { 4 * 10, function(v, most)
    sinks.detach, sinks.path = most, { { 32, 32 } }
    return v:sculpt(sinks)
  end },
  { 4 * 10, function(v, most)
    sinks.detach, sinks.path = most, nil
    return v:sculpt(sinks, function(stroke) stroke:move{ 32, 32 } end)
  end },
  { 4 * 10, function(v, most) return v:sculpt{ tool = "holes", path = { { 32, 32 } }, radius = 6, detach = most } end },
} do
  local v = karst.new{ preset = "flat", size = 65 }
  v:fill{ at = { 32, 3, 32 }, size = { 2, 10, 2 }, material = "rock" }
  local standing, fell = v:hash(), case[2]
  assert(#fell(v:copy()).pieces == 0 and #fell(v:copy(), 5).pieces == 0)
  fails("detach", fell, v, -1)
  local fallen = fell(v, math.huge).pieces
  assert(#fallen == 1 and not v:is_solid{ 32, 7, 32 })
  near(fallen[1].volume, case[1], 0.06 * case[1])
  v:undo()
  assert(v:hash() == standing)
end

-- With the setting, so do modifiers, layers, splines and written heights.
for _, case in ipairs{
  { 4 * 6, function(v) v:add_modifier{ at = { 32, 1.5, 32 }, size = { 4, 1, 4 } } end },
  { 4 * 10, function(v) v:set_layer("Pit", { hidden = false }) end },
  { 4 * 10, function(v) v:add_spline{ points = { { 20, -4, 32 }, { 44, -4, 32 } }, width = 6, clearance = 0, keep_plants_off = false } end },
  { 4 * 10, function(v) v:sculpt(sinks, function(stroke) stroke:move{ 32, 32 } end) end },
  { 4 * 6, function(v) v:dig{ at = { 32, 1.5, 32 }, size = { 4, 1, 4 } } end },
} do
  local v = karst.new{ preset = "flat", size = 65 }
  sinks.detach, sinks.path = nil, { { 32, 32 } }
  v:add_layer{ name = "Pit" }
  v:sculpt(sinks)
  sinks.path = nil
  v:set_layer("Pit", { hidden = true })
  v:add_layer{ name = "Top" }
  v:add_modifier{ mode = "add", at = { 32, 3, 32 }, size = { 2, 10, 2 } }
  local standing, fell = v:hash(), case[2]
  v:auto_detach(5)
  fell(v)
  assert(#v:take_pieces() == 0 and v:is_solid{ 32, 7, 32 })
  v:undo()
  v:auto_detach(math.huge)
  fell(v)
  local fallen = v:take_pieces()
  assert(#fallen == 1 and #v:take_pieces() == 0 and not v:is_solid{ 32, 7, 32 })
  near(fallen[1].volume, case[1], 0.06 * case[1])
  v:undo()
  assert(v:hash() == standing)
end
fails("detach", w.auto_detach, w, -1)

-- A piece falls, and is ground again where it rests. None goes off the map.
do
  local v = karst.new{ preset = "flat", size = 65 }
  v:fill{ at = { 32, 6, 32 }, size = { 2, 2, 2 }, material = "rock" }
  local cube = v:detach().pieces[1]
  for _, at in ipairs{ { -40, 0, 32 }, { 32, 0, 200 }, { 32, -900, 32 } } do
    fails("off the map", v.place_piece, v, cube, { at = at })
  end
  local rubble <close> = karst.rubble{ gravity = 8 }
  local id = rubble:add(v, cube)
  rubble:update(v, nil, 0.5)
  near(rubble:pose(id).at[2], 6 - 8 * 0.5 ^ 2 / 2, 0.1)
  rubble:update(v, nil, 30)
  assert(rubble:count() == 0 and not rubble:pose(id) and not rubble:remove(id))
  assert(v:material_at{ 32, 1, 32 } == "rock")
  v:fill{ at = { -40, -2, 32 }, size = { 4, 2, 4 } }
  assert(v:place_piece(cube, { at = { -40, 0, 32 } }).volume == cube.volume)
end

-- Spoil.
w:fill{ at = { 12, 5, 50 }, radius = 1.5, material = "sand" }
local slumped = w:settle{ at = { 12, 2, 50 }, radius = 6, repose = 30, only = "sand" }
assert(slumped.samples > 0 and slumped.volume == 0 and next(slumped.materials) == nil)
assert(w:material_at{ 13, 0.5, 50 } == "sand" and w:material_at{ 12, 5, 50 } == nil)

-- Limited digs.
local pit = { at = { 50, -2, 12 }, radius = 3, only = { "grass", "rock" } }
got = w:dig(pit).materials
assert(got.grass > 0 and got.rock > 0 and not got.soil)
pit.only = {}
fails("a list of 1 to 16", w.dig, w, pit)
pit.only = "cheese"
fails("cheese", w.dig, w, pit)
assert(w:dig{ at = { 50, -9, 12 }, radius = 1, max_hardness = 1 }.volume == 0)
