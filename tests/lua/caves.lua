-- Caves by rule can be walked, also where they are dense and the hill over them is steep.
local check = require "support.check"

check.case("paths join the floors of dense caves under a steep hill", function()
  local w = karst.new{ size = 65 }
  w:generate{ seed = 1, features = {
    { kind = "hill", at = { 32, 0, 32 }, radius = 30, height = 26, roughness = 1, scale = 15 },
    { kind = "caves", density = 0.12, width = 3, min_depth = 3, max_depth = 22, entrances = 0 },
  } }

  -- The floors with room to stand on all sides, under a grid of places.
  local floors = {}
  for x = 7, 57, 2.5 do
    for z = 7, 57, 2.5 do
      for y = w:height(x, z) - 4, w:height(x, z) - 22, -2 do
        local at = { x, y, z }
        local floor = not w:is_solid(at) and w:raycast{ from = at, dir = { 0, -1, 0 }, max = 2 }
        local roomy = floor and floor.normal[2] > 0.8
        for side = 0, roomy and 7 or -1 do
          local dir = { math.cos(side * math.pi / 4), 0.3, math.sin(side * math.pi / 4) }
          roomy = roomy and not w:raycast{ from = { x, floor.at[2] + 0.5, z }, dir = dir, max = 1 }
        end
        if roomy then floors[#floors + 1] = floor.at end
      end
    end
  end

  local nav <close> = w:navigation{}
  nav:set_anchors{ { at = { 32, 0, 32 }, radius = 50 } }
  nav:update(w)
  nav:wait()
  local reached = 0
  for _, floor in ipairs(floors) do
    if nav:find_path{ from = floors[#floors // 2], to = floor } then reached = reached + 1 end
  end
  assert(#floors > 80 and reached >= 0.97 * #floors, ("%d of %d"):format(reached, #floors))
end)
