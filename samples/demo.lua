-- Makes the cave hill, digs a tunnel into it, and leaves a world, a mesh and a picture.
-- Run: karst run samples/demo.lua FOLDER [PICTURE_WIDTH]
local folder, width = arg[1] or ".", math.tointeger(arg[2] or 1280)

local w = karst.new{ preset = "caves" }
local bounds = w:info().bounds
local x, z = bounds.max[1] / 2, bounds.max[3] / 2
local meadow = w:height(x, z + 40)

-- Aim at the second cliff from the south-east, and dig from there down into the hill.
local mouth = w:raycast{ from = { x + 30, meadow + 13, z + 40 }, dir = { -24, 0, -40 } }.at
local dug = w:dig{ at = mouth, to = { x, meadow + 7, z }, radius = 2 }
print(("Dug out %.0f cubic metres."):format(dug.volume))

-- A pond in the meadow, and something green.
w:dig{ at = { x - 3, meadow + 5.5, z + 35 }, to = { x + 3, meadow + 5.5, z + 38 }, radius = 7 }
w:pour{ at = { x, meadow - 0.8, z + 36.5 }, volume = 30 }
w:scatter{ kind = "pine", count = 60, seed = 1, region = { 0, 0, 2 * x, z + 12 } }
w:scatter{ kind = "bush", count = 160, seed = 2 }

local name = folder .. "/cave-hill"
w:save(name .. ".karst")
w:export(name .. ".glb")
w:render(name .. ".png", {
  eye = { x + 20, meadow + 19, z + 70 },
  target = { x + 5, meadow + 8, z + 10 },
  size = { width, width * 5 // 8 },
})
print(("Wrote %s.karst, .glb and .png."):format(name))
