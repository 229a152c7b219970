-- A world's place on the map stays true, whatever is done to the landscape.
local check = require "support.check"

local w = karst.new{ size = 127 }
check.equal(w:place(), nil)
w:sculpt{ tool = "raise", path = { { 90, 40 } }, radius = 10, falloff = 1, amount = 9 }
w:set_place{ crs = "a grid", transform = { 5000, 0, 2, 7000, -2, 0 } }

-- The summit lies at 5000 + 2 * 40, 7000 - 2 * 90 on the map.
local function check_summit(world)
  local t = world:place().transform
  check.near(world:height((t[4] - 6820) / 2, (5080 - t[1]) / 2), 9, 0.3)
end

for _, edit in ipairs{
  function() w:set_origin(-300, 25) end,
  function() w:delete_components{ 0, 0, 1, 2 } end,
  function() w:add_components{ 1, -1 } end,
  function() w:resample(200, 400) end,
  function() w:undo() end,
} do
  edit()
  check_summit(w)
end
w:save(check.path("w.karst"))
check.equal(karst.open(check.path("w.karst")):place(), w:place())
check.fails("onto a line", w.set_place, w, { transform = { 0, 1, 2, 0, 2, 4 } })
check.fails("transform is missing", w.set_place, w)
w:clear_place()
check.equal(w:place(), nil)
