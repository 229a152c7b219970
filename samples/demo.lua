-- Makes the cave hill, digs a tunnel into it, and leaves a world, a mesh and a picture.
-- Run: karst run samples/demo.lua FOLDER [PICTURE_WIDTH]
local folder, width = arg[1] or ".", math.tointeger(arg[2] or 1280)

local w = karst.new{ preset = "caves" }
local bounds = w:info().bounds
local x, middle, south = bounds.max[1] / 2, bounds.max[3] / 2, bounds.max[3]

-- Walk north from the rim until the hillside is high enough to hold a tunnel.
local floor, mouth = w:height(x, south) + 3, south
while mouth > middle and w:height(x, mouth) < floor do mouth = mouth - 1 end

local tunnel = w:dig{ at = { x, floor + 2.5, mouth + 2 }, to = { x, floor + 1, middle }, radius = 2.5 }
local hall = w:dig{ at = { x, floor + 2.5, middle }, radius = 5 }
print(("Dug out %.0f cubic metres."):format(tunnel.volume + hall.volume))

local name = folder .. "/cave-hill"
w:save(name .. ".karst")
w:export(name .. ".glb")
w:render(name .. ".png", {
  eye = { x + 22, floor + 16, mouth + 42 },
  target = { x, floor + 5, mouth - 12 },
  size = { width, width * 5 // 8 },
})
print(("Wrote %s.karst, .glb and .png."):format(name))
