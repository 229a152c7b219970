-- Steps in the background, with edits between their start and their finish.
local check, water = require "support.check", require "support.water"

local function draining()
  local w = check.flat()
  w:dig{ at = { 20, 0, 32 }, radius = 4 }
  w:dig{ at = { 32, -10, 32 }, radius = 4 }
  w:fill_basin{ at = { 20, -2, 32 }, level = -0.5 }
  w:dig{ at = { 20, -4, 32 }, to = { 30, -9, 32 }, radius = 0.7 }
  return w
end

local edits = {
  function() end,
  function(w, i) w:dig{ at = { 17 + i / 20, -3, 32 }, radius = 1 } end,
  function(w, i) w:pour{ at = { 20, 1, 32 }, volume = i / 10 } end,
  function(w, i) w:dig{ at = { 55, -i / 10, 55 }, radius = 1 } end,
  function(w, i)
    w:fill{ at = { 21, -1, 29 + i / 8 }, radius = 0.6 }
    w:remove_water{ at = { 20, 1, 32 }, volume = 0.5 }
    w:dig{ at = { 24, -1, 30 + i / 8 }, radius = 1 }
  end,
  function(w) w:set_source(w:add_spring{ at = { 20, 1, 32 }, rate = 1 }, { rate = 0.1 }) end,
  function(w, i) w:add_spline{ points = { { 5, 0, i }, { 15, -0.2, i } }, width = 2, depth = 0.5, flow = 0.2 } end,
  function(w, i)
    w:sculpt({ radius = 2 }, function(stroke)
      stroke:move{ 16, 30 + i / 8, time = 0 }
      stroke:tick(0.2)
    end)
  end,
}

check.case("they count as a tick where they were started, whatever is edited meanwhile", function()
  local ticked = draining()
  local started = ticked:copy()
  for i = 1, 28 do
    ticked:tick_water(4)
    started:start_water(4)
    for _, w in ipairs{ ticked, started } do edits[i % #edits + 1](w, i) end
    started:finish_water()
    assert(started:poll_water())
    check.equal(started:hash(), ticked:hash())
    check.equal(water.ledger(started), water.ledger(ticked))
  end
end)

check.case("an undo drops them, unless it only takes back what came after their start", function()
  local w = draining()
  local before = w:hash()
  w:flow(1)
  w:start_water(30)
  w:undo()
  w:finish_water()
  check.equal(w:hash(), before)

  local ticked = w:copy()
  ticked:tick_water(30)
  w:start_water(30)
  w:pour{ at = { 20, 1, 32 }, volume = 5 }
  w:undo()
  w:finish_water()
  check.equal(w:hash(), ticked:hash())
end)

check.case("a tick finishes them first, and a sleeping river's ledger runs on in them", function()
  local w = draining()
  local ticked = w:copy()
  ticked:tick_water(12)
  w:start_water(5)
  w:tick_water(7)
  check.equal(w:hash(), ticked:hash())

  w = check.flat()
  w:add_spline{ points = { { 5, 0, 9 }, { 45, -0.6, 9 } }, width = 4, depth = 1, flow = 1 }
  w:start_water(60)
  w:dig{ at = { 25, -1.2, 9 }, radius = 1 }
  w:finish_water()
  check.near(water.ledger(w).springs, 2, 0.001)
end)
