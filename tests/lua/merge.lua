-- What merges without a word, what is a conflict, and how each is settled.
local check = require "support.check"

-- Gives ours after the merge, its conflicts, the base and theirs.
local function merge(start, mine, others, options)
  local base = check.flat()
  if start then start(base) end
  local ours, theirs = base:copy(), base:copy()
  mine(ours)
  others(theirs)
  local conflicts = ours:merge(base, theirs, options).conflicts
  ours:save(check.path "w.karst")
  karst.check(check.path "w.karst")
  return ours, conflicts, base, theirs
end

local function dig(x, radius) return function(w) w:dig { at = { x, 0, 20 }, radius = radius or 2 } end end
local function fill(x) return function(w) w:fill { at = { x, 0, 20 }, radius = 2, material = "sand" } end end
local function raise(x, by)
  return function(w) w:sculpt { tool = "raise", path = { { x, 20 } }, radius = 4, amount = by } end
end
local function all(...)
  local steps = { ... }
  return function(w) for _, step in ipairs(steps) do step(w) end end
end
local function holds(box, x, z) return box.min[1] < x and x < box.max[1] and box.min[3] < z and z < box.max[3] end

check.case("digs that share a brick, or even samples, give both", function()
  for _, x in ipairs { 11.75, 11 } do
    local w, conflicts, base = merge(nil, dig(10.25, 0.5), dig(x, 0.5))
    all(dig(10.25, 0.5), dig(x, 0.5))(base)
    check.equal({ w:hash(), conflicts }, { base:hash(), {} })
  end
end)

check.case("a dig and a fill are a conflict that goes whole to either side", function()
  local mine, others = all(dig(10), dig(30), dig(50)), all(fill(11), fill(31))
  local w, conflicts = merge(nil, mine, others)
  check.equal(#conflicts, 2)
  assert(holds(conflicts[1], 10.5, 20) and not holds(conflicts[1], 20, 20) and holds(conflicts[2], 30.5, 20))
  check.equal({ conflicts[1].what, conflicts[1].side, conflicts[1].placed }, { "volume edits", "ours", true })
  local want = check.flat()
  mine(want)
  check.equal(w:hash(), want:hash())

  want = check.flat()
  all(dig(10), fill(31), dig(50))(want)
  check.equal(merge(nil, mine, others, { exceptions = { 2 } }):hash(), want:hash())
  check.equal(merge(nil, mine, others, { prefer = "theirs", exceptions = { 1 } }):hash(), want:hash())
  check.fails("not among the 2", merge, nil, mine, others, { exceptions = { 3 } })
end)

check.case("two hills in one place are a conflict, and in two layers they add up", function()
  local w, conflicts, _, theirs = merge(nil, raise(20, 1), raise(22, 3), { prefer = "theirs" })
  check.equal({ #conflicts, conflicts[1].what, w:read_heights() }, { 1, "heights", theirs:read_heights() })
  local function in_layer(name, edit) return all(function(v) v:add_layer { name = name } v:activate_layer(name) end, edit) end
  w, conflicts, _, theirs = merge(nil, in_layer("a", raise(20, 1)), in_layer("b", raise(20, 3)))
  check.equal(conflicts, {})
  check.near(w:height(20, 20), theirs:height(20, 20) * 4 / 3, 0.01)
end)

check.case("a road stays editable over the other's hill", function()
  local w, conflicts, _, theirs = merge(nil, function(v) v:add_spline { points = { { 5, 0.5, 20 }, { 40, 0.5, 20 } } } end, raise(20, 3))
  check.equal(conflicts, {})
  check.near(w:height(20, 20), 0.5, 0.01)
  w:remove_spline(w:splines()[1])
  check.equal(w:read_heights(), theirs:read_heights())
end)

check.case("records merge by field, and a spline by point", function()
  local function start(w) w:add_spline { points = { { 5, 1, 40 }, { 30, 1, 40 }, { 55, 1, 40 } } } end
  local function mine(w) w:set_material("rock", { hardness = 7 }) w:set_spline_point(1, 1, { 5, 1, 50 }) w:set_sky { haze = 3 } end
  local function others(w) w:set_material("rock", { diggable = false }) w:set_spline_point(1, 3, { 55, 1, 30 }) w:set_sky { clouds = 0.9 } end
  local w, conflicts, base = merge(start, mine, others)
  all(mine, others)(base)
  check.equal({ w:hash(), conflicts }, { base:hash(), {} })
  conflicts = select(2, merge(start, mine, function(v) v:set_material("rock", { hardness = 9 }) end))
  check.equal({ #conflicts, conflicts[1].what, conflicts[1].placed }, { 1, 'material "rock"', false })
end)

check.case("removing what the other has used is a conflict", function()
  local function start(w) w:add_material { name = "ore" } end
  local function use(w) w:fill { at = { 10, 0, 20 }, radius = 2, material = "ore" } end
  local function remove(w) w:remove_material "ore" end
  local w, conflicts = merge(start, use, remove)
  assert(#conflicts == 1 and holds(conflicts[1], 10, 20) and w:dig { at = { 10, 1, 20 }, radius = 1 }.materials.ore)
  w = merge(start, use, remove, { prefer = "theirs" })
  assert(w:is_solid { 10, 1, 20 } and #w:materials() == #check.flat():materials())
  w, conflicts = merge(start, dig(10), remove)
  assert(#conflicts == 0 and #w:materials() == #check.flat():materials())
end)

check.case("plants stand on the merged ground", function()
  local w, conflicts, _, theirs = merge(nil, function(v) v:add_plant { kind = "pine", at = { 20, 0, 20 } } end, raise(20, 1))
  check.equal(conflicts, {})
  local plant = w:plants()[1]
  check.near(plant.at[2] - plant.offset, theirs:height(20, 20), 0.1)
end)

check.case("each pond comes from one side, and the ledger balances", function()
  local function pour(x, volume) return function(w) w:pour { at = { x, -1, 20 }, volume = volume } end end
  local function held(w, x) return w:water_volume { min = { x - 4, -9, 0 }, max = { x + 4, 9, 64 } } end
  local pits = all(dig(10, 3), dig(18, 3), dig(40, 3))
  local mine = all(pour(10, 5), pour(40, 10))
  local others = all(pour(18, 7), pour(40, 20), function(w) w:add_spring { at = { 18, -1, 20 }, rate = 1 } end)
  local w, conflicts = merge(pits, mine, others)
  assert(#conflicts == 1 and conflicts[1].what == "water" and holds(conflicts[1], 40, 20))
  check.near({ held(w, 10), held(w, 18), held(w, 40), w:water_ledger().held }, { 5, 7, 10, 22 }, 0.01)
  w:flow(1)
  check.near(held(w, 18), 8, 0.05)
  check.near(held(merge(pits, mine, others, { prefer = "theirs" }), 40), 20, 0.01)

  -- A spring has run for longer on one side, which is nobody's work.
  local function wait(seconds) return function(v) v:flow(seconds) end end
  w, conflicts = merge(all(pits, function(v) v:add_spring { at = { 10, -1, 20 }, rate = 2 } end), wait(1), wait(3))
  check.near({ #conflicts, held(w, 10) }, { 0, 2 }, 0.1)

  -- The other has deepened the pit that ours has filled.
  w, conflicts = merge(pits, function(v) v:dig { at = { 10, -3, 20 }, radius = 2 } end, pour(10, 5))
  w:flow(10)
  assert(#conflicts == 0 and w:water_level { 10, -4.5, 20 } < -3)
  check.near(held(w, 10), 5, 0.01)
end)

check.case("a lake that one side has drained stays so, whoever merges", function()
  local function lake(w)
    w:add_layer { name = "Hollows" }
    w:sculpt { tool = "lower", path = { { 16, 20 } }, radius = 8, amount = 4 }
    w:sculpt { tool = "lower", path = { { 50, 20 } }, radius = 10, amount = 10 }
    w:fill_basin { at = { 16, -2, 20 }, level = -0.5 }
  end
  local function drain(w)
    w:dig { at = { 16, -4, 20 }, to = { 50, -9, 20 }, radius = 1.2 }
    w:flow(8)
  end
  local function road(w) w:add_spline { points = { { 5, 55 }, { 25, 55 } } } end
  local function below(w) return w:water_volume { min = { 32, -20, 0 }, max = { 64, 0, 40 } } end
  local w, conflicts, base, drained = merge(lake, road, drain)
  assert(#conflicts == 0 and below(drained) > 50)
  check.near({ below(w), w:water_volume() }, { below(drained), base:water_volume() }, 0.001)
  check.near(w:water_velocity { 33, -6.6, 20 }, drained:water_velocity { 33, -6.6, 20 }, 0.01)
  assert(w:water_velocity { 33, -6.6, 20 }[1] > 1)
  check.equal(merge(lake, drain, road):water_ledger(), drained:water_ledger())

  local told = {}
  for _, difference in ipairs(drained:diff(base)) do told[difference.what] = true end
  assert(told["water moved"])

  -- A channel in a new layer is hand work, so no second lake waits for that layer to be hidden.
  w = merge(lake, dig(5, 1), function(v)
    v:add_layer { name = "Channel" }
    v:sculpt { tool = "lower", path = { { 20, 20 }, { 45, 20 } }, radius = 3, amount = 1 }
    v:flow(8)
  end)
  w:set_layer("Channel", { hidden = true })
  local ledger = w:water_ledger()
  check.near(ledger.held + ledger.displaced, base:water_volume(), 1)
end)

check.case("a side that has grown the map or changed its range keeps the other's work", function()
  local w, conflicts = merge(nil, function(v) v:add_components { -1, 0 } v:set_range(-64, 64) end, all(dig(10), raise(40, 2)))
  local want = check.flat()
  raise(40, 2)(want)
  assert(#conflicts == 0 and w:info().vertices.x < 0 and not w:is_solid { 10, -1, 20 })
  check.near(w:height(40, 20), want:height(40, 20), 0.01)
end)

local function hills(seed, size) return karst.new { preset = "hills", size = size or 65, seed = seed } end

check.case("another map is refused, and nothing changes", function()
  local base = hills(1)
  local ours = base:copy()
  ours:dig { at = { 10, ours:height(10, 20), 20 }, radius = 2 }
  local before = ours:hash()
  for _, other in ipairs { hills(2), hills(3, 129), check.flat() } do
    check.fails("theirs is another map than the base: it has none", ours.merge, ours, base, other)
    check.fails("ours is another map", other.merge, other, base, ours)
  end
  check.fails("its cells are 0.5 m", ours.merge, ours, base, karst.new { preset = "hills", size = 65, cell = 0.5 })
  check.fails("theirs is another map", ours.merge, ours, check.flat(), hills(3, 129))
  check.equal(ours:hash(), before)

  -- An unchanged side has nothing to lose.
  local unchanged = base:copy()
  unchanged:merge(base, hills(2))
  check.equal(unchanged:hash(), hills(2):hash())

  -- A new heightmap looks the same, and the dig survives it.
  ours:merge(base, hills(2), { force = true })
  assert(ours:height(40, 40) == hills(2):height(40, 40) and not ours:is_solid { 10, base:height(10, 20) - 1, 20 })
end)

check.case("a side that has changed every height is still no other map", function()
  local function everywhere(tool, amount)
    return function(w) w:sculpt { tool = tool, path = { { 32, 32 } }, radius = 60, amount = amount } end
  end
  local function replace(w) w:write_heights(w:info().vertices, hills(2):read_heights()) end
  local function nothing() end
  for _, steps in ipairs {
    { nothing, everywhere("raise", 9) },
    { nothing, everywhere("hydraulic") },
    { nothing, function(w) w:resample(100, 100) end },
    { nothing, function(w) w:set_origin(500, -500) end },
    { nothing, function(w) w:add_layer { name = "Rough" } everywhere("noise", 40)(w) end },
    { function(w) w:dig { at = { 30, w:height(30, 30) - 5, 30 }, radius = 1 } end, replace },
  } do
    local base = hills(1)
    steps[1](base)
    local ours, theirs = base:copy(), base:copy()
    ours:add_material { name = "ore" }
    steps[2](theirs)
    ours:merge(base, theirs)
    assert(theirs:hash() ~= base:hash())
    check.equal(ours:read_heights(), theirs:read_heights())
  end
end)

check.case("a diff says what changed and where", function()
  local base = check.flat()
  local w = base:copy()
  check.equal(w:diff(base), {})
  all(dig(10), dig(12), fill(50), raise(30, 2))(w)
  w:add_material { name = "ore" }
  w:set_material("rock", { hardness = 9 })
  w:add_plant { kind = "pine", at = { 5, 0, 50 } }
  local said = {}
  for _, each in ipairs(w:diff(base)) do said[each.what:gsub(" by up to.*", "")] = each end
  assert(holds(said["ground dug"], 13, 20) and not holds(said["ground dug"], 20, 20))
  assert(holds(said["ground filled"], 50, 20) and holds(said["ground raised"], 30, 20))
  check.near(tonumber(said["ground raised"].what:match "[%d.]+"), w:height(30, 20), 0.01)
  assert(said['material "ore" added'] and said['material "rock" changed: hardness'] and said["plants: 1 added"])
  check.equal(#w:diff(base), 6)
end)
