-- Where water goes, and how much of it a place holds.
local check, water = require "support.check", require "support.water"

check.case("water runs down the fall line, whichever way a slope faces", function()
  for _, heading in ipairs{ 5, 10, 27, 38, 112, 200, 305 } do
    local c, s = math.cos(math.rad(heading)), math.sin(math.rad(heading))
    local w = water.ground(49, 49, function(x, z) return -0.2 * ((x - 24) * c + (z - 24) * s) end)
    w:set_water_settings{ rim = "open" }
    w:add_spring{ at = { 24, 0.1, 24 }, rate = 0.2 }
    w:flow(45)
    local sum, total = 0, 0
    for b = heading - 50, heading + 50, 0.5 do
      local u = w:water_under{ 24 + 20 * math.cos(math.rad(b)), 30, 24 + 20 * math.sin(math.rad(b)) }
      if u then sum, total = sum + b * u.depth, total + u.depth end
    end
    check.near(sum / total, heading, 3, "the heading")
  end
end)

check.case("a steady spring gives a steady river at any angle and slope, which then sleeps", function()
  for _, case in ipairs{ { 45, 0.12 }, { 0, 0.03 }, { 20, 0.06 }, { 70, 0.01 } } do
    local c, s = math.cos(math.rad(case[1])), math.sin(math.rad(case[1]))
    local w = water.ground(65, 65, function(x, z)
      local along, aside = (x - 10) * c + (z - 10) * s, (z - 10) * c - (x - 10) * s
      return 9 - case[2] * along + math.min(2.5, aside ^ 2 / 6) + math.max(-3 - along, 0)
    end)
    w:set_water_settings{ rim = "open" }
    w:add_spring{ at = { 10, 9.1, 10 }, rate = 6 }
    water.settle(w, 200)
    local function depth(along) return w:water_under{ 10 + along * c, 30, 10 + along * s }.depth end
    for along = 15, 45 do check.near(depth(along) / depth(along - 3), 1, 0.08) end

    -- Asleep, it changes nothing but its ledger.
    local hash, was = w:hash(), water.ledger(w)
    w:tick_water(3000)
    check.equal(w:hash(), hash)
    check.near(water.ledger(w).escaped - was.escaped, 600, 0.01)
    w:remove_source(1)
    w:flow(10)
    assert(water.ledger(w).held < was.held - 20)
  end
end)

check.case("a pit 2 m wide holds its volume wherever it lies", function()
  for i = 0, 23 do
    local w, x, z = check.flat(), 16 + i % 6 / 10, 16 + i % 4 / 8
    w:dig{ at = { x, 0, z }, size = { 2, 4, 2 }, turn = { 0, i < 12 and 0 or i * 4 - 45, 0 } }
    w:dig{ shape = "cylinder", at = { x + 9, -2, z }, to = { x + 9, 1, z }, radius = 1 }
    check.near(w:fill_basin{ at = { x, -1, z }, level = -0.5 }, 6, 0.3)
    check.near(w:fill_basin{ at = { x + 9, -1, z }, level = -0.5 } / math.pi, 1.5, 0.075)
  end
end)

check.case("the level in a flooded dead end does not swing", function()
  local w = check.flat()
  w:dig{ at = { 20, 0, 32 }, size = { 16, 8, 16 } }
  w:fill_basin{ at = { 20, -1, 32 }, level = -0.2 }
  w:dig{ at = { 12, -2.7, 32 }, to = { 5, -2.7, 32 }, radius = 1.2 }
  w:flow(20)
  for _ = 1, 150 do
    w:tick_water(2)
    check.near(w:water_level{ 6, -2.7, 32 }, w:water_level{ 20, -2, 32 }, 0.1)
  end
end)

check.case("nor does that of a long one which has just filled, from a pond or from the sea", function()
  for _, from_sea in ipairs{ false, true } do
    local w = water.ground(97, 33, function(x) return math.max(-4, math.min(2, x - 26)) end)
    w:dig{ at = { 55, -12, 16 }, size = { 70, 2, 2 } }
    w:dig{ at = { 85, -12, 16 }, size = { 12, 2, 20 } }
    if from_sea then w:set_water_settings{ sea_level = 0 } else w:fill_basin{ at = { 5, -1, 16 }, level = 0 } end
    w:dig{ shape = "cylinder", at = { 21, -3, 16 }, to = { 21, -12, 16 }, radius = 1 }
    local highest, seconds = -99, 0
    repeat
      w:tick_water(30)
      seconds = seconds + 1
      highest = math.max(highest, (w:water_level{ 88, -12.9, 10 } or -99) - w:water_level{ 5, -3.9, 16 })
    until seconds == 300 or w:water_ledger().awake_columns == 0
    check.near(w:water_level{ 88, -12.9, 10 }, w:water_level{ 5, -3.9, 16 }, 0.05)
    assert(highest < 0.5 and seconds < 300)
  end
end)

check.case("a waterfall holds water, which falls", function()
  local w = check.flat()
  w:dig{ at = { 25.5, 0, 31.25 }, size = { 11, 2, 2 } }
  w:dig{ at = { 35.25, -4, 31 }, size = { 10, 10, 10 } }
  w:add_spring{ at = { 22, 0, 31 }, rate = 0.5 }
  w:flow(20)
  check.near(w:water_velocity{ 30.5, -5, 31 }[2], -math.sqrt(2 * 9.81 * 4.1), 0.3)
  check.equal(w:water_level{ 33, -5, 31 }, nil)
end)

local function sea()
  local w = check.flat()
  w:set_water_settings{ sea_level = 4 }
  return w
end

check.case("a cellar in a quay stays dry until it is opened to the sea", function()
  local w = sea()
  w:fill{ at = { 32, 2, 32 }, size = { 20, 8, 20 } }
  w:dig{ at = { 32, 5, 32 }, size = { 6, 6, 6 } }
  w:flow(5)
  check.equal(w:water_depth{ 32, 3, 32 }, nil)
  w:dig{ at = { 32, 3, 32 }, to = { 45, 3, 32 }, radius = 0.8 }
  w:flow(90)
  check.near(w:water_level{ 31, 2.5, 31 }, 4, 0.05)
  water.ledger(w)
end)

check.case("a cofferdam can be pumped out, and the sea around it stays", function()
  local w = sea()
  for i, at in ipairs{ { 12, 32 }, { 52, 32 }, { 32, 12 }, { 32, 52 } } do
    assert(w:water_under{ 32, 9, 32 }.sea)
    w:fill{ at = { at[1], 2, at[2] }, size = i < 3 and { 2, 6, 42 } or { 42, 6, 2 } }
  end
  assert(not w:water_under{ 32, 9, 32 }.sea)
  check.near(w:remove_water{ at = { 32, 1, 32 } }, 38 * 38 * 4, 60)
  w:flow(5)
  check.equal(w:water_depth{ 20, 0.1, 40 }, nil)
  assert(w:water_under{ 5, 9, 32 }.sea)
  w:set_water_settings{ sea_level = 4.5 }
  w:flow(2)
  assert(water.ledger(w).held < 1)
end)

check.case("a basin that would spill down to the rim is refused at its lip", function()
  local w = water.ground(65, 65, function(x) return x / 8 end)
  w:dig{ at = { 32, 4, 32 }, radius = 4 }
  local hash = w:hash()
  check.fails("m high at x = 28", w.fill_basin, w, { at = { 32, 1, 32 }, level = 3.7 })
  check.equal(w:hash(), hash)
  assert(w:fill_basin{ at = { 32, 1, 32 }, level = 3.3 } < 134)
  local plain = check.flat()
  plain:dig{ at = { 32, 0, 32 }, radius = 4 }
  check.fails("lip", plain.fill_basin, plain, { at = { 32, -2, 32 }, level = 0.1 })
end)

check.case("a lake that leans on a closed rim fills, after a dry run and within a cap", function()
  local w = water.ground(65, 65, function(x, z) return math.sqrt((x - 8) ^ 2 + (z - 32) ^ 2) / 4 - 5 end)
  local hash, at = w:hash(), { 10, 0, 32 }
  local volume = w:fill_basin{ at = at, level = 0, dry_run = true }
  check.fails("max_volume", w.fill_basin, w, { at = at, level = 0, max_volume = volume - 1 })
  check.equal(w:hash(), hash)
  check.near(w:fill_basin{ at = at, level = 0, max_volume = volume + 1 }, volume, 0.01)
  check.near(w:water_depth{ 0, -1, 32 }, 3, 0.01)
end)
