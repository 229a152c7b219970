-- Splines with a flow, and how rivers sleep and wake.
local check, water = require "support.check", require "support.water"

local function valley() return water.ground(129, 49, function(x, z) return 3 - x / 50 + math.abs(z - 24) / 10 end) end
local points = { { 6, 2.8, 20 }, { 50, 1.9, 28 }, { 90, 1.1, 20 }, { 122, 0.4, 24 } }
local function river()
  local w = valley()
  return w, w:add_spline{ points = points, width = 7, falloff = 3, depth = 1.5, flow = 4 }
end

local function discharge(w, x)
  local sum = 0
  for z = 0, 48, 0.5 do
    local u = w:water_under{ x, 9, z }
    if u then sum = sum + u.velocity[1] * u.depth * 0.5 end
  end
  return sum
end

check.case("a spline with a flow is a sleeping river from the start", function()
  local w, id = river()
  check.equal(w:spline(id).flow, 4)
  local hash = w:hash()
  check.equal(water.ledger(w).awake_columns, 0)
  for x = 20, 110, 30 do check.near(discharge(w, x), 4, 0.2) end
  w:tick_water(300)
  check.equal(w:hash(), hash)
  check.near(water.ledger(w).springs, 40, 0.01)
  w:dig{ at = { 50, -8, 28 }, radius = 2 } -- It cannot feel a cave.
  check.equal(water.ledger(w).awake_columns, 0)
end)

check.case("a river that is woken runs on much as it was laid, and sleeps again", function()
  local w = river()
  local held, depth = water.ledger(w).held, w:water_under{ 90, 9, 20 }.depth
  w:dig{ at = { 50, 0.4, 28 }, radius = 0.5 }
  assert(water.settle(w, 400) > 0)
  check.near(water.ledger(w).held / held, 1, 0.03)
  check.near(w:water_under{ 90, 9, 20 }.depth, depth, 0.08)
  check.near(discharge(w, 80), 4, 0.1)
end)

check.case("a dam backs a river up, and dries it below", function()
  local w = river()
  w:fill{ at = { 70, 2, 24 }, size = { 2, 8, 48 } }
  local above = water.between(w, 0, 70)
  w:flow(60)
  check.near(water.between(w, 0, 70), above + 240, 2)
  assert(discharge(w, 80) < 0.2)
end)

check.case("a river's water goes with its spline", function()
  local w, id = river()
  local hash = w:hash()
  w:set_spline_point(id, 2, { 50, 1.9, 14 })
  check.equal(w:water_under{ 50, 9, 28 }, nil)
  assert(w:water_under{ 50, 9, 14 }.depth > 0.3 and water.ledger(w).awake_columns == 0)
  w:set_spline_point(id, 2, points[2])
  check.equal(w:hash(), hash)
  w:save(check.path("river.karst"))
  w = karst.open(check.path("river.karst"))
  w:pour{ at = { 3, 9, 45 }, volume = 0.001 }
  w:remove_spline(id)
  w:flow(5)
  assert(water.ledger(w).held < 0.01)
  check.fails("flow", w.add_spline, w, { points = points, closed = true, flow = 1 })
end)

check.case("a river whose line climbs stays within its banks", function()
  local w = water.ground(129, 49, function(x) return 9 - math.abs(x - 50) / 6 end)
  w:add_spline{ points = { { 10, 2.3, 24 }, { 50, 9, 24 }, { 120, -2.7, 24 } }, width = 4, depth = 1.3, flow = 3 }
  for x = 12, 118, 6 do assert(w:water_under{ x, 30, 24 }.depth < 1.7) end
end)

-- A straight bed, 400 m long, that falls by 2%.
local function long_valley()
  return water.ground(401, 25, function(x, z)
    return 4 - x / 50 + math.min(2, (z - 12) ^ 2 / 8) + math.max(4 - x, 0)
  end)
end

local long = long_valley()
long:set_water_settings{ rim = "open" }
long:add_spring{ at = { 8, 5, 12 }, rate = 3 }

check.case("a river sleeps from its spring down, while its front runs on", function()
  local most = water.settle(long, 600)
  local wet = 0
  for x = 2, 400, 4 do
    for z = 2, 24, 4 do wet = wet + (long:water_under{ x, 9, z } and 64 or 0) end
  end
  assert(most < 2 * wet) -- With the dry tiles on each side, all of it would be over that.
  for x = 30, 390, 60 do check.near(discharge(long, x), 3, 0.06) end
end)

check.case("a dig wakes only the stretch around it, however the time is divided", function()
  local w, was = long:copy(), water.ledger(long)
  w:dig{ at = { 200, 0, 12 }, radius = 0.75 }
  local twin = w:copy()
  assert(water.ledger(w).awake_columns <= 12 * 64)
  w:tick_water(1800)
  for _ = 1, 600 do twin:tick_water(3) end
  check.equal(twin:hash(), w:hash())
  check.equal(water.ledger(twin), water.ledger(w))
  check.equal(water.ledger(w).awake_columns, 0)
  check.near(water.ledger(w).springs - was.springs, 180, 0.01)
  check.near(water.ledger(w).held / was.held, 1, 0.01)

  -- Time has stood still for the rest.
  for _, x in ipairs{ 20, 160, 300, 390 } do
    check.equal(w:water_under{ x, 9, 12 }, long:water_under{ x, 9, 12 })
  end
end)

check.case("what a shaft takes from a river is missing below it, and nowhere above", function()
  local w = long:copy()
  w:dig{ at = { 300, -10, 12 }, size = { 12, 4, 8 } }
  w:add_drain{ at = { 300, -11.9, 12 }, rate = 50 }
  w:dig{ shape = "cylinder", at = { 300, 1, 13 }, to = { 300, -9, 13 }, radius = 0.6 }
  water.settle(w, 400)
  local was = water.ledger(w)
  w:tick_water(300)
  local taken, escaped = (water.ledger(w).drains - was.drains) / 10, (water.ledger(w).escaped - was.escaped) / 10
  assert(taken > 0.5)
  check.near(taken + escaped, 3, 0.001)
  check.near(discharge(w, 380), escaped, 0.15)
  check.equal(w:water_under{ 240, 9, 12 }, long:water_under{ 240, 9, 12 })
end)

check.case("a river sleeps above a lake that it fills, and through one that overflows", function()
  local w = water.ground(161, 33, function(x, z)
    local bed = 4 - x / 50 + math.min(2, (z - 16) ^ 2 / 8) + math.max(4 - x, 0)
    return math.min(bed, math.max(0, math.sqrt((x - 110) ^ 2 + (z - 16) ^ 2) - 10))
  end)
  w:set_water_settings{ rim = "open" }
  w:add_spring{ at = { 8, 5, 16 }, rate = 2 }
  w:flow(200)
  local above = w:water_under{ 30, 9, 16 }
  check.near(water.ledger(w).held, 400, 0.01)
  water.settle(w, 900)
  check.equal(w:water_under{ 30, 9, 16 }, above)
  check.near(discharge(w, 145), 2, 0.05)

  -- Without its spring it all runs dry, but for the lake.
  w:remove_source(1)
  w:flow(600)
  assert(discharge(w, 60) < 0.01 and discharge(w, 145) < 0.1)
  water.ledger(w)
end)

check.case("a river holds the lake in which it ends, whichever was there first", function()
  for _, lake_first in ipairs{ true, false } do
    local w = water.ground(97, 49, function(x, z)
      return math.min(3 - x / 30, math.max(-3, math.sqrt((x - 70) ^ 2 + (z - 24) ^ 2) / 2 - 8))
    end)
    local lake = { at = { 70, -2, 24 }, level = -0.5 }
    if lake_first then w:fill_basin(lake) end
    w:add_spline{ points = { { 6, 2.8, 24 }, { 50, 1.3, 24 }, { 66, -2, 24 } }, width = 4, depth = 1, flow = 1 }
    if not lake_first then w:fill_basin(lake) end
    w:dig{ at = { 66, -3, 24 }, radius = 1 }
    water.settle(w, 300)
    check.near(w:water_level(lake.at), -0.5, 0.03)
  end
end)

check.case("rivers that are dug, dammed and joined keep the ledger, however the time is divided", function()
  for seed = 1, tonumber(os.getenv "SEEDS" or 2) do
    math.randomseed(seed)
    local w = river()
    w:set_water_settings{ rim = "open", sea = seed % 2 == 0, sea_level = 0.8 }
    for _ = 1, 16 do
      local x, choice = math.random(8, 120), math.random(8)
      local at, steps = { x, w:height(x, 24), math.random(18, 30) }, math.random(150)
      if choice == 1 then w:fill{ at = at, size = { 1, 4, math.random(3, 30) } }
      elseif choice == 2 then w:dig{ at = at, radius = math.random() * 3 + 0.5 }
      elseif choice == 3 then w:dig{ at = at, to = { x + 9, at[2] - 3, at[3] }, radius = 1 }
      elseif choice == 4 then w:pour{ at = { x, 9, at[3] }, volume = math.random(30) }
      elseif choice == 5 then w:add_spring{ at = { x, 9, at[3] }, rate = 0.5 }
      elseif choice == 6 then w:add_spline{ points = { { x, 5, 44 }, at }, width = 3, depth = 1, flow = 1 } end
      w:save(check.path("rivers.karst"))
      local twin = karst.open(check.path("rivers.karst"))
      local displaced = water.ledger(w).displaced
      w:tick_water(3 * steps)
      for _ = 1, 3 do twin:tick_water(steps) end
      check.equal(twin:hash(), w:hash())
      check.equal(water.ledger(twin), water.ledger(w))
      check.near(water.ledger(w).displaced, displaced, 1e-3)
    end
  end
end)
