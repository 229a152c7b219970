-- Pools, and water that settings set aside.
local check, water = require "support.check", require "support.water"

-- A cone 150 m across and 5 m deep, which is wide enough to be filled by whole tiles.
local RADIUS, DEPTH = 75, 5
local function cone_volume(level) return math.pi / 3 * (RADIUS / DEPTH) ^ 2 * (level + DEPTH) ^ 3 end
local cone = water.ground(193, 193, function(x, z)
  return math.min(3, DEPTH * (math.sqrt((x - 96) ^ 2 + (z - 96) ^ 2) / RADIUS - 1))
end)
local middle = { 96, -4.5, 96 }
local filled = cone:fill_basin{ at = middle, level = 0 }

check.case("a lake sleeps at once, and moves as a whole when it is poured into or pumped", function()
  local w = cone:copy()
  check.near(filled, cone_volume(0), 15)
  check.equal(water.ledger(w).awake_columns, 0)
  w:remove_water{ at = middle, volume = 0.01 }
  check.equal(water.ledger(w).awake_columns, 0)
  w:pour{ at = middle, volume = cone_volume(0.3) - cone_volume(0) }
  check.near(w:water_level{ 96 + 77, 0.25, 96 }, 0.3, 0.005)
  w:remove_water{ at = middle, volume = cone_volume(0.3) - cone_volume(-0.4) }
  check.near(w:water_level(middle), -0.4, 0.005)
  check.equal(w:water_under{ 96, 9, 96 - 71 }, nil)
  check.equal(water.ledger(w).awake_columns, 0)
end)

check.case("only the water near a dig or a breach is simulated", function()
  local w = cone:copy()
  w:dig{ at = { 110, -4, 96 }, radius = 0.75 }
  assert(water.settle(w, 60) < 2500)
  w:dig{ at = { 96, -15, 96 }, size = { 16, 4, 16 } }
  w:dig{ at = { 96, -4, 96 }, to = { 101, -14, 96 }, radius = 1 }
  assert(water.settle(w, 400) < 8000) -- Of 70,000.
  local below = w:water_volume{ min = { 0, -30, 0 }, max = { 192, -5.2, 192 } }
  check.near(below, 1024 + 25, 20)
  check.near(cone_volume(w:water_level{ 40, -1, 96 }), filled - below, 30)
  water.ledger(w)
end)

-- Two troughs, 2 and 3 m deep, with a saddle at -1 m between them.
local function troughs()
  return water.ground(65, 33, function(x, z)
    local bed = math.min(math.abs(x - 20) / 12 - 2, math.abs(x - 44) / 6 - 3)
    return math.max(bed, math.abs(z - 16) - 12, math.abs(x - 32) - 28)
  end)
end

check.case("a falling lake splits at a saddle, and a rising one joins there", function()
  local w = troughs()
  w:fill_basin{ at = { 20, -1, 16 }, level = -0.5 }
  local drain = w:add_drain{ at = { 44, -2.9, 16 }, rate = 4, level = -2 }
  w:flow(250)
  check.near(w:water_level{ 44, -2.9, 16 }, -2, 0.05)
  check.near(w:water_level{ 20, -1.9, 16 }, -1, 0.04)
  w:remove_source(drain)
  w:add_spring{ at = { 44, -2.9, 16 }, rate = 4, level = -0.7 }
  water.settle(w, 400)
  check.near(w:water_level{ 20, -1.9, 16 }, -0.7, 0.01)
  w:remove_source(drain + 1)
  w:remove_water{ at = { 20, -1.9, 16 } }
  check.equal(w:water_level{ 20, -1.9, 16 }, nil)
  check.near(w:water_level{ 44, -2.9, 16 }, -1, 0.03)
  water.ledger(w)
end)

check.case("a wall across a lake makes two", function()
  local w = cone:copy()
  w:fill{ at = { 140, -2, 96 }, size = { 1, 8, 140 } }
  water.settle(w, 30)
  local west = water.between(w, 0, 140)
  w:remove_water{ at = { 142, -1.5, 96 }, volume = 500 }
  check.near(water.between(w, 0, 140), west, 0.1)
  assert(w:water_level{ 142, -1.5, 96 } < w:water_level(middle) - 0.1)
end)

check.case("lakes that split, join and drain keep the ledger, however the time is divided", function()
  for seed = 1, 3 do
    math.randomseed(seed)
    local w = troughs()
    w:fill_basin{ at = { 20, -1, 16 }, level = -0.3 }
    for _ = 1, 40 do
      local at, choice = { math.random(8, 56), math.random() * 3 - 3, math.random(6, 26) }, math.random(8)
      local above, steps = { at[1], 5, at[3] }, math.random(60)
      if choice == 1 then w:fill{ at = { at[1], -1, 16 }, size = { 1, 5, 30 } }
      elseif choice <= 3 then w:dig{ at = at, to = { at[1] + 5, at[2] - 1, at[3] }, radius = 1 }
      elseif choice == 4 then w:pour{ at = above, volume = math.random(100) }
      elseif choice == 5 then w:remove_water{ at = above, volume = math.random(150) }
      elseif choice == 6 then w:sculpt{ tool = "raise", path = { { at[1], at[3] } }, radius = 4, amount = 1 }
      elseif choice == 7 then w:add_drain{ at = above, rate = 1 } end
      local twin = w:copy()
      w:tick_water(2 * steps)
      for _ = 1, steps do twin:tick_water(2) end
      check.equal(twin:hash(), w:hash())
      water.ledger(w)
    end
  end
end)

local function layered(tool, amount)
  local w = water.ground(65, 65, function(x, z) return math.abs(z - 32) / 4 - x / 16 end)
  w:add_layer{ name = "Lake" }
  w:sculpt{ tool = tool, height = amount, radius = 8, falloff = 0.2, path = { { 40, 12 }, { 40, 52 } } }
  return w
end

check.case("a lake that a layer buries, or no longer dams, comes back with the layer", function()
  for _, case in ipairs{ { -9, { 40, -8, 32 }, -6 }, { 3, { 28, -1, 32 }, -0.5 } } do
    local w = layered("flatten", case[1])
    local had = w:fill_basin{ at = case[2], level = case[3] }
    local hash = w:hash()
    w:set_layer("Lake", { hidden = true })
    check.near(water.ledger(w).held, 0, 0.01)
    local back = w:copy()
    back:set_layer("Lake", { hidden = false })
    check.equal(back:hash(), hash)

    -- Also after other water has moved, and across a save.
    w:pour{ at = { 62, 0, 32 }, volume = 1 }
    w:flow(2)
    w:save(check.path("hidden.karst"))
    w = karst.open(check.path("hidden.karst"))
    w:set_layer("Lake", { hidden = false })
    water.settle(w, 60)
    check.near(w:water_level(case[2]), case[3], 0.01)
    check.near(water.ledger(w).held, had + 1, 0.01 * had)
  end
end)

check.case("a lake that is set aside comes back after its two dams, or a fill by its gap", function()
  local w = water.ground(257, 33, function(_, z) return math.abs(z - 16) < 6 and 0 or 6 end)
  for _, x in ipairs{ 30, 220 } do
    w:add_layer{ name = "Dam " .. x }
    w:sculpt{ tool = "flatten", height = 6, path = { { x, 4 }, { x, 28 } }, radius = 4, falloff = 0.2 }
  end
  w:set_water_settings{ rim = "open" }
  local had = w:fill_basin{ at = { 100, 1, 16 }, level = 3 }
  w:set_layer("Dam 30", { hidden = true })

  local filled = w:copy()
  filled:fill{ at = { 36, 0, 16 }, size = { 12, 10, 16 } }
  filled:set_layer("Dam 30", { hidden = false })
  check.near(filled:water_level{ 100, 1, 16 }, 3, 0.01)
  water.ledger(filled)

  -- A dig in its bed lowers it, and makes no water.
  local dug = w:copy()
  dug:dig{ at = { 100, 0, 16 }, size = { 50, 4, 8 } }
  dug:set_layer("Dam 30", { hidden = false })
  check.equal(water.ledger(dug).held, had)
  check.near(dug:water_level{ 100, 1, 16 }, 3 - 800 / (had / 3), 0.03)

  -- Other water moves meanwhile, so the way back cannot just be retraced.
  w:set_layer("Dam 220", { hidden = true })
  w:pour{ at = { 5, 7, 2 }, volume = 1 }
  w:set_layer("Dam 30", { hidden = false })
  assert(water.ledger(w).held <= 1)
  w:set_layer("Dam 220", { hidden = false })
  check.near(water.ledger(w).held, had, 2)
end)

check.case("a modifier or a tunnel that is moved through a lake and back leaves no trace", function()
  local w = cone:copy()
  local rock = w:add_modifier{ mode = "add", at = { 10, 3, 10 }, radius = 4 }
  local road = w:add_spline{ points = { { 4, -3, 20 }, { 20, -3, 20 } }, width = 3, tunnel_under = 2 }
  local hash = w:hash()
  for x = 40, 150, 3 do w:set_modifier(rock, { at = { x, -1, 96 } }) end
  assert(water.ledger(w).displaced > 20)
  w:set_spline_point(road, 2, { 70, -3, 70 })
  w:set_spline_point(road, 2, { 20, -3, 20 })
  w:set_modifier(rock, { at = { 10, 3, 10 } })
  check.equal(w:hash(), hash)

  w:set_modifier(rock, { at = { 96, -2, 96 } })
  w:flow(1)
  w:remove_modifier(rock)
  water.settle(w, 60)
  check.near(water.ledger(w).held, filled, 0.05)
end)
