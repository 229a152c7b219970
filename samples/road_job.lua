-- A level designer's day: hand work on a layer, a road, a tunnel and a forest, and then the
-- changes of mind that must not cost any of them.
--
--     karst run samples/road_job.lua FOLDER [SIZE] [pictures]
--
-- SIZE counts vertices; at the default of 4033 the road is 3 km long, the tunnel 200 m, and there
-- are 200,000 trees. It checks its own result, and writes road_job.karst and any pictures to FOLDER.
local folder = assert(arg[1], "name a folder")
local SIZE = math.tointeger(arg[2] or 4033)
local SCALE = (SIZE - 1) / 4032
local RANGE = { -100, 412 }
local TREES = math.floor(200000 * SCALE * SCALE)
local TUNNEL = math.max(200 * SCALE, 50)
local HILL = { 3350 * SCALE - TUNNEL / 2, 2000 * SCALE }
local ROAD_WIDTH, BORE = 8, 3.5

---@param name string
---@param work fun()
local function step(name, work)
  local began = os.clock()
  work()
  print(("%-28s %6.2f s of CPU"):format(name, os.clock() - began))
end

---@param seed integer of the fine detail
---@return userdata world
local function survey(seed)
  local land = karst.new{ preset = "flat", size = SIZE, spacing = 1, range = RANGE }
  land:sculpt{ tool = "noise", brush = "all", amount = 70 * SCALE, size = 1100 * SCALE, octaves = 3, seed = 4 }
  land:sculpt{ tool = "noise", brush = "all", amount = 2, size = 70, octaves = 2, seed = seed }
  return land
end

local w, road, portal, floor
step("make the base", function() w = survey(1) end)
w:clear_history()
local first_hash = w:hash()

step("sculpt and erode on a layer", function()
  w:add_layer{ name = "Hand work" }
  w:sculpt{ path = { HILL }, radius = 0.55 * TUNNEL, falloff = 0.9, amount = 0.22 * TUNNEL }
  local ridge = { HILL[1] - 0.3 * TUNNEL, HILL[2] - 1.7 * TUNNEL }
  w:sculpt{ path = { HILL, ridge }, radius = 0.5 * TUNNEL, falloff = 1, amount = 0.02 * TUNNEL }
  w:sculpt{ path = { ridge }, radius = 1.3 * TUNNEL, falloff = 1, amount = 0.55 * TUNNEL }
  w:sculpt{ tool = "noise", path = { ridge }, radius = 1.5 * TUNNEL, amount = 0.06 * TUNNEL, size = 0.4 * TUNNEL }
  w:sculpt{ tool = "hydraulic", path = { ridge }, radius = 2.6 * TUNNEL, falloff = 0.2, iterations = 30 }
  w:sculpt{ tool = "thermal", path = { ridge }, radius = 2.6 * TUNNEL, talus = 42 }
  w:paint{ tool = "rule", material = "rock", path = { ridge }, radius = 2.6 * TUNNEL, min_slope = 38 }
end)

step("lay the road", function()
  portal = { HILL[1] - TUNNEL / 2, HILL[2] }
  floor = math.min(w:height(portal[1], portal[2]), w:height(portal[1] + TUNNEL, portal[2])) - 1
  local points = {}
  for i = 0, 11 do
    local x = portal[1] - (12 - i) * 228 * SCALE
    points[#points + 1] = { x, portal[2] + 330 * SCALE * math.sin((12 - i) * 0.55) * (11 - i) / 8 }
  end
  points[#points + 1] = { portal[1], floor, portal[2] }
  road = w:add_spline{ points = points, width = ROAD_WIDTH, falloff = 10, material = "sand", clearance = 2 }
end)

step("bore the tunnel", function()
  w:bore{ points = { { portal[1], floor, portal[2] }, { portal[1] + TUNNEL, floor, portal[2] } }, radius = BORE }
end)

step("scatter the trees", function()
  w:set_plant_kind("pine", { materials = { "grass" } })
  assert(w:scatter{ kind = "pine", count = TREES, seed = 1 } == TREES, "there was no room for the trees")
end)

step("move the road 30 m", function()
  local spline = w:spline(road)
  for i = 1, #spline.points - 2 do
    local at = spline.points[i].at
    spline.points[i].at = { at[1], at[3] + 30 }
  end
  w:set_spline(road, spline)
end)

step("raise the hill", function()
  w:sculpt{ path = { HILL }, radius = 0.4 * TUNNEL, falloff = 1, amount = 10 }
end)

-- What the layer adds to the base, across the hill from north to south.
---@return integer[] steps
local function hand_work()
  local line = { math.floor(HILL[1]), 0, 1, math.floor(HILL[2]) + 1 }
  local ground, base = w:read_heights(line), w:read_base_heights(line)
  for i in ipairs(ground) do ground[i] = ground[i] - base[i] end
  return ground
end

local before, old_base = hand_work(), w:height(5, 5)
step("make a revised base", function() survey(2):export(folder .. "/revised.r16") end)
step("import it", function() w:import_heights(folder .. "/revised.r16", { range = RANGE }) end)

---@return table<integer, number[][]> squares the road's middle line, sorted into squares of 16 m
---@return number metres
local function trace_road()
  local squares, length, last = {}, 0, nil
  for t = 1, #w:spline(road).points, 1 / 1024 do
    local at = w:spline_at(road, t).at
    if last then length = length + math.sqrt((at[1] - last[1]) ^ 2 + (at[3] - last[3]) ^ 2) end
    last = at
    for x = (at[1] - ROAD_WIDTH) // 16, (at[1] + ROAD_WIDTH) // 16 do
      for z = (at[3] - ROAD_WIDTH) // 16, (at[3] + ROAD_WIDTH) // 16 do
        local key = math.tointeger(x * 4096 + z)
        squares[key] = squares[key] or {}
        table.insert(squares[key], at)
      end
    end
  end
  return squares, length
end

step("check", function()
  assert(w:height(5, 5) ~= old_base, "the base did not change")
  local after = hand_work()
  assert(after[#after] > 0 and table.concat(after, " ") == table.concat(before, " "), "hand work was lost")
  for x = portal[1], portal[1] + TUNNEL do
    assert(not w:is_solid{ x, floor + BORE, portal[2] }, "the tunnel is blocked")
  end
  assert(w:is_solid{ HILL[1], floor + 2 * BORE + 1, HILL[2] }, "the tunnel has no roof")
  local squares, length = trace_road()
  local trees = w:plants()
  for _, tree in ipairs(trees) do
    local x, y, z = table.unpack(tree.at)
    y = y - tree.offset
    assert(w:is_solid{ x, y - 0.3, z } and not w:is_solid{ x, y + 0.3, z }, "a tree floats or is buried")
    for _, at in ipairs(squares[math.tointeger(x // 16 * 4096 + z // 16)] or {}) do
      assert((x - at[1]) ^ 2 + (z - at[3]) ^ 2 > (ROAD_WIDTH / 2) ^ 2, "a tree stands on the road")
    end
  end
  assert(#trees < TREES and #trees > 0.85 * TREES, "the road should have taken a few trees")
  print(("%.0f m of road, %.0f m of tunnel, %d of %d trees"):format(length, TUNNEL, #trees, TREES))
end)

step("save", function() w:save(folder .. "/road_job.karst") end)

if arg[3] == "pictures" then
  local x, z = portal[1], portal[2]
  w:render(folder .. "/road.png",
    { eye = { x - 3 * TUNNEL, floor + 1.2 * TUNNEL, z + 2 * TUNNEL }, target = { x, floor, z - 0.5 * TUNNEL } })
  w:render(folder .. "/portal.png", { eye = { x - 30, floor + 9, z + 2 }, target = { x + 20, floor + 5, z } })
end

step("undo everything", function()
  while w:undo() do end
  assert(w:hash() == first_hash, "undo did not give the first hash")
end)
