-- Roads and the volume: their tunnels, and the craters and mounds that they cover.
local check = require "support.check"
local roads = require "support.roads"

-- A ridge 20 m high, which is more than 8 m high for 24 m on each side of its crest.
local function ridge(angle, options)
  local to_map, from_map = roads.frame(angle)
  return roads.ground(function(x, z) return math.max(0, 20 - math.abs((from_map(x, z))) / 2) end, options), to_map
end

local function through(to_map, bend)
  return { points = roads.points(to_map, { { -55, 0, 0 }, { 0, 0, bend or 0 }, { 55, 0, 0 } }),
    tunnel_under = 8, material = "sand" }
end

local function cast(w, x, y, z, up)
  return assert(w:raycast{ from = { x, y, z }, dir = { 0, up, 0 }, max = 100 })
end

-- Walks a spline from end to end, and never strays from its height.
local function walk(w, id, tolerance)
  local last = #w:spline(id).points
  local feet = w:spline_at(id, 1).at
  feet[2] = feet[2] + 0.05
  for t = 1, last, 1 / 256 do
    local to = w:spline_at(id, t).at
    feet = w:move{ feet = feet, by = { to[1] - feet[1], -0.1, to[3] - feet[3] }, grounded = true }.feet
    check.near(feet, to, tolerance, "the walker")
  end
end

check.case("a deep road is a tunnel with a flat painted floor and an arched roof", function()
  for _, angle in ipairs{ 0, 33 } do
    local w, to_map = ridge(angle)
    local bare = w:copy()
    w:add_spline(through(to_map))
    for u = -22, 22, 4 do
      for v = -12, 12, 3 do
        local x, z = to_map(u, v)
        check.equal({ w:height(x, z), w:weights(x, z) }, { bare:height(x, z), bare:weights(x, z) }, "the hill")
      end
    end
    -- The floor goes on through both mouths.
    for u = -45, 45, 1.5 do
      for v = -2, 2, 2 do
        local x, z = to_map(u, v)
        local floor = cast(w, x, 1.5, z, -1)
        check.near(floor.distance, 1.5, 0.03, "the floor")
        check.equal(floor.material, "sand")
      end
    end
    -- The roof is half a circle of 3 m, on walls of 2 m.
    for v = -2, 2 do
      local x, z = to_map(0, v)
      check.near(cast(w, x, 1, z, 1).distance, 1 + math.sqrt(9 - v * v), 0.06, "the roof")
    end
    local x, z = to_map(34, 0)
    check.near(w:height(x, z), 0, 0.01, "the cutting")
  end
end)

check.case("the mover walks a road through its tunnel", function()
  for _, case in ipairs{ { 0, 0 }, { 33, 20, { cell = 0.5, spacing = 2 } }, { 120, -15, { cell = 0.5 } } } do
    local w, to_map = ridge(case[1], case[3])
    local road = through(to_map, case[2])
    road.points[2][2], road.points[3][2] = 3, 4
    walk(w, w:add_spline(road), 0.15)
  end
end)

check.case("a tunnel follows its road", function()
  local w, to_map = ridge(0, { cell = 0.5 })
  w:dig{ at = { 64, 19, 64 }, radius = 2 }
  local bare = w:hash()
  local id = w:add_spline(through(to_map))
  local laid = w:hash()
  w:set_spline_point(id, 2, { 64, 2, 90 })
  assert(w:is_solid{ 64, 2, 64 } and not w:is_solid{ 64, 4, 90 } and not w:is_solid{ 64, 18.5, 64 })
  w:save(check.path("tunnel.karst"))
  w = karst.open(check.path("tunnel.karst"))
  w:set_spline_point(id, 2, { 64, 0, 64 })
  check.equal(w:hash(), laid)
  w:set_spline(id, { tunnel_under = 0 })
  check.near(w:height(64, 64), 0, 0.01)
  w:undo()
  check.equal(w:hash(), laid)
  w:remove_spline(id)
  check.equal(w:hash(), bare)
end)

check.case("a tunnel follows the hill, as if the road had been laid last", function()
  local hill = { tool = "raise", path = { { 64, 64 } }, radius = 30, amount = 25 }
  local edits = {
    function(w) w:sculpt(hill) end,
    function(w) w:add_layer{ name = "Top" } w:sculpt(hill) w:set_layer("Top", { strength = -0.5 }) end,
    function(w) w:set_layer("Top", { hidden = true }) end,
    function(w) w:write_holes({ 70, 64, 2, 1 }, { 1, 1 }) end,
    function(w) w:resample(65, 65) end,
  }
  local w = roads.ground(function() return 0 end, { cell = 0.5 })
  local bare, road = w:copy(), through((roads.frame(0)))
  w:add_spline(road)
  for _, edit in ipairs(edits) do
    edit(w)
    edit(bare)
    local afresh = bare:copy()
    afresh:add_spline(road)
    check.equal(w:hash(), afresh:hash())
    assert(w:is_solid{ 64, 7, 64 } and not w:is_solid{ 64, 2, 64 })
  end
end)

local MESA = { mode = "add", at = { 64, 5, 64 }, size = { 30, 14, 40 }, turn = { 0, 20, 0 } }

check.case("a road tunnels through a hill that is a modifier, whichever came first", function()
  local w, road = roads.ground(function() return 0 end, { cell = 0.5 }), through((roads.frame(0)))
  local other = w:copy()
  local id = w:add_spline(road)
  local mesa = w:add_modifier(MESA)
  other:add_modifier(MESA)
  other:add_spline(road)
  check.equal(w:hash(), other:hash())
  check.near(cast(w, 64, 1, 64, 1).distance, 4, 0.1, "the roof")
  walk(w, id, 0.15)

  -- Away from the road it has no tunnel, and nor has the road.
  local bored = w:hash()
  w:set_modifier(mesa, { at = { 64, 5, 20 } })
  other:set_spline(id, { tunnel_under = 0 })
  other:set_modifier(mesa, { at = { 64, 5, 20 } })
  other:set_spline(id, { tunnel_under = 8 })
  check.equal(w:hash(), other:hash())
  w:set_modifier(mesa, { at = MESA.at })
  check.equal(w:hash(), bored)

  -- A rock that is lower than `tunnel_under` stays in the way.
  w:set_modifier(mesa, { at = { 64, 0, 64 } })
  assert(w:is_solid{ 64, 2, 64 })
end)

check.case("applying a modifier that a road runs through changes no ground", function()
  local w = roads.ground(function() return 0 end, { cell = 0.5 })
  local road = through((roads.frame(0)))
  road.raise, road.points[1][2], road.points[2][2], road.points[3][2] = false, 2, 2, 2
  w:add_spline(road)
  local mesa = w:add_modifier(MESA)
  local function floors()
    local heights = {}
    for x = 40, 88 do heights[#heights + 1] = cast(w, x, 4, 64, -1).distance end
    return heights
  end
  local before = floors()
  check.near(before[25], 2, 0.05)
  w:apply_modifier(mesa)
  check.equal(floors(), before)
end)

check.case("hand edits lie on top of a tunnel", function()
  local w, to_map = ridge(0, { cell = 0.5 })
  local id = w:add_spline(through(to_map))
  w:dig{ at = { 64, 2, 68 }, radius = 2 }
  w:fill{ at = { 70, 0, 64 }, radius = 1.5 }
  w:set_spline(id, { width = 7 })
  assert(not w:is_solid{ 64, 2, 69 } and w:is_solid{ 70, 0.7, 64 })
end)

check.case("a tunnel's floor spans a modifier's cave, but not a hole", function()
  local w, to_map = ridge(0, { cell = 0.5 })
  w:add_spline(through(to_map))
  w:add_modifier{ mode = "carve", at = { 56, -1, 64 }, radius = 5 }
  w:write_holes({ 70, 63, 2, 2 }, { 1, 1, 1, 1 })
  assert(w:is_solid{ 56, -0.5, 64 } and not w:is_solid{ 56, -3, 64 } and not w:is_solid{ 71, -0.5, 64 })
end)

check.case("plants keep off a tunnel's floor, but not off the hill over it", function()
  for _, keep_off in ipairs{ true, false } do
    local w, to_map = ridge(0, { cell = 0.5 })
    local road = through(to_map)
    road.keep_plants_off = keep_off
    w:add_spline(road)
    w:add_plant_kind{ name = "moss" }
    w:scatter{ kind = "moss", count = 3000, floors = "all" }
    local inside, over = 0, 0
    for _, plant in ipairs(w:plants()) do
      if math.abs(plant.at[1] - 64) < 20 and math.abs(plant.at[3] - 64) < 2.5 then
        if plant.at[2] < 1 then inside = inside + 1 else over = over + 1 end
      end
    end
    check.equal({ inside == 0, over > 0 }, { keep_off, true })
  end
end)

check.case("plants leave a tunnel when its road starts to keep them off, and come back", function()
  local w, to_map = ridge(0, { cell = 0.5 })
  local road = through(to_map)
  road.keep_plants_off = false
  local id = w:add_spline(road)
  w:add_plant_kind{ name = "moss" }
  w:add_plant{ kind = "moss", at = { 64, 0, 64 } }
  check.near(w:plants()[1].at[2], 0, 0.3, "the plant")
  w:set_spline(id, { keep_plants_off = true })
  check.equal(#w:plants(), 0)
  w:set_spline(id, { keep_plants_off = false })
  check.equal(#w:plants(), 1)
end)

check.case("a road that resampling has widened over plants still moves away and back", function()
  local w = karst.new{ preset = "flat", size = 33, cell = 0.5, range = { -40, 90 } }
  w:scatter{ kind = "bush", count = 200 }
  local id = w:add_spline{ points = { { 32, -1, 20 }, { 6, 0, 12 } }, width = 3, falloff = 2 }
  w:resample(65, 25)
  local was = w:hash()
  w:set_spline_point(id, 1, { 41, -5, 27 })
  w:set_spline_point(id, 1, { 32, -1, 20 })
  check.equal(w:hash(), was)
end)

check.case("a tunnel that is far too large is refused", function()
  local w, to_map = ridge(0)
  local road, was = through(to_map), w:hash()
  road.width = 1e5
  check.fails("past the limit", w.add_spline, w, road)
  check.equal(w:hash(), was)
end)

check.case("a new road covers craters and mounds, and they return when it moves", function()
  local w = check.flat()
  w:dig{ at = { 20, 0, 22 }, radius = 4 }
  w:fill{ at = { 40, 0, 19 }, radius = 3 }
  w:dig{ at = { 30, 0, 29 }, radius = 2 } -- Beside it.
  w:dig{ at = { 52, -7, 20 }, radius = 3 } -- A cave under it.
  local bare = w:hash()
  local function shows() return { not w:is_solid{ 20, -1, 24.5 }, w:is_solid{ 40, 1.5, 19 } } end
  local here, away = { { 2, 0, 20 }, { 62, 0, 20 } }, { { 2, 0, 32 }, { 62, 0, 52 } }
  local id = w:add_spline{ points = here }
  local laid = w:hash()
  check.equal(shows(), { false, false })
  assert(not w:is_solid{ 30, -1, 29 } and not w:is_solid{ 52, -5, 20 })
  walk(w, id, 0.05)
  w:set_spline(id, { points = away })
  check.equal(shows(), { true, true })
  w:set_spline(id, { points = here })
  check.equal(w:hash(), laid)
  w:remove_spline(id)
  check.equal(w:hash(), bare)

  -- What is dug later lies on top, also after another road has come and gone.
  id = w:add_spline{ points = here }
  w:dig{ at = { 8, 0, 20 }, radius = 2 }
  local dug = w:hash()
  w:remove_spline(w:add_spline{ points = { { 8, 0, 2 }, { 8, 0, 40 } } })
  w:set_spline(id, { points = away })
  w:set_spline(id, { points = here })
  assert(not w:is_solid{ 8, -1, 20 })
  check.equal(w:hash(), dug)
end)

check.case("a road keeps its craters when another is removed", function()
  for _, other in ipairs{ { { 2, 0, 5 }, { 30, 0, 5 } }, { { 20, 0, 2 }, { 20, 0, 40 } } } do
    local w = check.flat()
    w:dig{ at = { 20, 0, 22 }, radius = 3 }
    local bare, here = w:hash(), { { 2, 0, 22 }, { 62, 0, 22 } }
    local id = w:add_spline{ points = here }
    w:set_spline(id, { points = { { 2, 0, 52 }, { 62, 0, 52 } } })
    w:remove_spline(w:add_spline{ points = other })
    assert(not w:is_solid{ 20, -1, 22 })
    w:set_spline(id, { points = here })
    assert(w:is_solid{ 20, -1, 22 })
    w:remove_spline(id)
    check.equal(w:hash(), bare)
  end
end)

check.case("a long trench stays covered while any of the road runs over it", function()
  local w, points = roads.ground(function() return 0 end, { cell = 0.5 }), {}
  w:dig{ at = { 8, 0, 64 }, to = { 120, 0, 64 }, radius = 1.5 }
  for i = 1, 16 do points[i] = { 8 * i - 4, 0, 64 } end
  local id = w:add_spline{ points = points }
  local laid = w:hash()
  for i = 1, 16 do
    if i < 15 then assert(w:is_solid{ 10, -0.7, 64 }) end
    w:set_spline_point(id, i, { 8 * i - 4, 0, 90 })
  end
  assert(not w:is_solid{ 10, -0.7, 64 } and not w:is_solid{ 118, -0.7, 64 })
  for i = 1, 16 do w:set_spline_point(id, i, points[i]) end
  check.equal(w:hash(), laid)
end)

check.case("a new tunnel leaves the caves that it passes through open", function()
  for _, case in ipairs{ { 0, 0.25 }, { 33, 0.5 } } do
    local w, to_map = ridge(case[1], { cell = case[2] })
    local function at(u, y, v) return roads.points(to_map, { { u, y, v } })[1] end
    w:dig{ at = at(-6, 3, 0), radius = 9 } -- A hall,
    w:fill{ at = at(-6, 1, 0), radius = 1.5 } -- with a rock in the way.
    w:dig{ at = at(12, 2, -20), to = at(12, 2, 20), radius = 2 } -- A passage across.
    local bare = w:hash()
    local id = w:add_spline(through(to_map))
    local laid = w:hash()
    for v = -8, 8, 0.25 do
      assert(not w:is_solid(at(-6, 1, v)) and not w:is_solid(at(12, 1, v)), "a wall")
    end
    for y = 0.25, 11.5, 0.25 do assert(not w:is_solid(at(-6, y, 0)), "a roof") end
    assert(w:is_solid(at(-6, -0.4, 2)) and not w:is_solid(at(-6, -3, 0)))
    walk(w, id, 0.1)
    w:set_spline_point(id, 2, at(0, 0, 40))
    w:set_spline_point(id, 2, at(0, 0, 0))
    check.equal(w:hash(), laid)
    w:remove_spline(id)
    check.equal(w:hash(), bare)
  end
end)

check.case("a tunnel passes over itself, in rock and in a hall", function()
  for _, case in ipairs{ { 4, 0.25 }, { 5.5, 0.25 }, { 6, 0.5 }, { 7, 0.5 }, { 7, 0.5, hall = true } } do
    local up = case[1]
    local w = roads.ground(function() return 30 end, { cell = case[2] })
    if case.hall then w:dig{ at = { 60, 4, 64 }, radius = 9 } end
    local id = w:add_spline{ tunnel_under = 8, points = { { 40, 0, 64 }, { 50, 0, 64 }, { 70, 0, 64 },
      { 84, 1, 72 }, { 84, 3, 88 }, { 66, up - 1, 88 }, { 60, up, 72 }, { 60, up, 56 }, { 60, up, 46 } } }
    walk(w, id, 0.15)
    for x = 59, 61 do
      for z = 63, 65 do
        check.near(cast(w, x, 1, z, -1).distance, 1, 0.05, "the lower floor")
        check.near(cast(w, x, up + 1, z, -1).distance, 1, 0.05, "the upper floor")
      end
    end
  end
end)

check.case("a road that moves away from a cave's plants and back gives the same hash", function()
  local w = karst.new{ cell = 0.5, preset = "flat", range = { -40, 90 }, section_quads = 15, seed = 98, size = 22 }
  w:dig{ at = { 5, -1, 18.68 }, to = { 6, -4, 8.74 }, radius = 1.05, shape = "cylinder" }
  w:scatter{ kind = "bush", count = 68, floors = "all", seed = 67 }
  local id = w:add_spline{ points = { { 5, 0.88, 21 }, { 12.77, -0.69, 19.06 } }, width = 3, falloff = 0.6,
    keep_plants_off = false, tunnel_under = 2.31 }
  w:add_spline{ points = { { 9.72, 1.17, 14.76 }, { 1, -0.3, 17.61 }, { 12, 0.59, 14.54 } }, width = 3.14,
    falloff = 3.47, depth = 1, keep_plants_off = false }
  local was = w:hash()
  w:set_spline_point(id, 1, { 14, -3.12, 28 })
  w:set_spline_point(id, 1, { 5, 0.88, 21 })
  check.equal(w:hash(), was)
end)

check.case("a road up to a tunnel that was dug by hand leaves it open", function()
  local w = ridge(0, { cell = 0.5 })
  w:bore{ points = { { 30, 0, 64 }, { 98, 0, 64 } }, radius = 3 }
  w:add_spline{ points = { { 4, 0, 64 }, { 36, 0, 64 } }, falloff = 2 }
  for x = 30, 98 do assert(not w:is_solid{ x, 2, 64 }) end
end)

check.case("any run of edits gives what laying the roads afresh gives", function()
  math.randomseed(2)
  local R = math.random
  for round = 1, 4 do
    local w = roads.ground(function(x, z) return 6 * math.sin(x / 17) + 6 * math.cos(z / 13) end, { cell = 1 })
    w:resample(65, 65)
    w:add_components{ 1, 0, 12, 1 } -- Long, so that an edit looks at only a part of each road.
    local bare = w:copy()
    local function place(i) return { 28 * i + R(-20, 20), R(-9, 3), R(30, 100) } end
    for id = 1, 3 do
      local points = {}
      for i = 1, 55 do points[i] = place(i) end
      w:add_spline{ points = points, tunnel_under = id < 3 and 6 or 0, closed = round == id, bridges = { R(40) } }
    end
    for _ = 1, 6 do
      local id, i = R(3), R(1, 45)
      local points = w:spline(id).points
      if R(2) == 1 then table.remove(points, i) else points[i].at = place(i) end
      w:set_spline(id, { points = points })
    end
    for id = 1, 3 do bare:add_spline(w:spline(id)) end
    check.equal(w:hash(), bare:hash())
  end
end)
