local check = require "support.check"

-- A pit of 4 by 4 m, whose floor is at y = -3.
local function pit()
  local w = check.flat()
  w:dig{ at = { 22.25, -1, 22.25 }, size = { 4, 4, 4 } }
  return w
end
local inside = { 22, -2.9, 22 }

check.case("pouring, filling and removing say what they moved", function()
  local w = pit()
  check.equal(w:pour{ at = inside, volume = 16 }, 16)
  check.near(w:water_level(inside), -2, 0.01)
  check.near(w:water_depth(inside), 1, 0.01)
  check.equal(w:water_velocity(inside), { 0, 0, 0 })
  check.equal(w:water_level{ 22, -1, 22 }, nil)
  check.near(w:water_under{ 22, 9, 22 }, { level = -2, depth = 1, velocity = { 0, 0, 0 }, sea = false }, 0.01)
  check.near(w:water_layers(22, 22), { { bottom = -3, top = -2, flooded = false, sea = false } }, 0.01)
  check.near(w:fill_basin{ at = inside, level = -1 }, 16, 0.1)
  check.near(w:water_volume{ min = { 0, -1.5, 0 }, max = { 64, 0, 64 } }, 8, 1e-6)
  check.equal(w:remove_water{ at = inside, volume = 4 }, 4)
  check.near(w:clear_water{ min = { 0, -2, 0 }, max = { 64, 0, 64 } }, 12, 1e-6)
  check.near(w:remove_water{ at = inside }, 16, 0.1)
  local ledger = w:water_ledger()
  check.equal(ledger.removed, ledger.poured)
  check.equal(ledger.held, 0)
end)

check.case("sources are listed, changed and removed", function()
  local w = pit()
  w:pour{ at = inside, volume = 20 }
  local spring = w:add_spring{ at = inside, rate = 2 }
  w:flow(5)
  local drain = w:add_drain{ at = inside, rate = 1, level = -2.9 }
  w:set_source(spring, { rate = 0.5 })
  check.equal(w:sources(), {
    { id = spring, kind = "spring", at = inside, rate = 0.5, level = math.huge },
    { id = drain, kind = "drain", at = inside, rate = 1, level = -2.9 },
  })
  w:flow(4)
  check.near(w:water_volume(), 28, 1e-3)
  w:remove_source(spring)
  check.equal(#w:sources(), 1)
  check.fails("id 1", w.set_source, w, spring, { rate = 1 })
end)

check.case("a flow is one undo step, and a tick is none", function()
  local w = pit()
  w:add_spring{ at = inside, rate = 3 }
  local before = w:hash()
  w:flow(2)
  w:tick_water(29)
  w:tick_water()
  check.near(w:water_volume(), 9, 1e-3)
  assert(w:undo())
  check.equal(w:hash(), before)
end)

check.case("settings change one at a time", function()
  local w = pit()
  local dry = w:hash()
  w:set_water_settings{ sea_level = 1 }
  w:set_water_settings{ rim = "open" }
  check.equal(w:water_settings(),
    { sea = true, sea_level = 1, sea_inland = false, rim = "open", column_cells = 2 })
  check.near(w:water_depth(inside), 4, 0.01)
  w:set_water_settings{ sea = false }
  check.equal(w:water_level(inside), nil)
  w:reset_water()
  check.equal(w:hash(), dry)
end)

check.case("mistakes are named", function()
  local w = pit()
  check.fails("volume", w.pour, w, { at = inside })
  check.fails("litres", w.pour, w, { at = inside, volume = 1, litres = 2 })
  check.fails("in the ground", w.pour, w, { at = { 5, -5, 5 }, volume = 1 })
  check.fails("seconds", w.flow, w, -1)
  check.fails("rate", w.add_spring, w, { at = inside })
  check.fails("kind", w.add_spring, w, { at = inside, rate = 1, kind = "drain" })
  check.fails("rim", w.set_water_settings, w, { rim = "ajar" })
  check.fails("point", w.water_level, w, { 1, 2 })
end)
