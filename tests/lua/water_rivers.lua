-- Splines with a flow, and steps in the background.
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
  for x = 20, 110, 30 do check.near(discharge(w, x), 4, 0.5) end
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
  check.near(water.ledger(w).held / held, 1, 0.12)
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

