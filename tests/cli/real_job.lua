-- The main job on real ground: import, tunnel through a ridge, save, reopen, export and render.
local check, shell = require "support.check", require "support.shell"
local stl = require "support.stl"

local RADIUS = 1.5

-- The tunnel runs east from `west` to `east`, both in the open.
local function tunnel_through(name, flags, west, east, y, z)
  shell.ok(("karst import %s -o w.karst %s"):format(shell.quote(check.data(name)), flags))
  shell.ok("karst export w.karst -o before.r16")
  local w = karst.open(check.path("w.karst"))
  local view = { from = { west, y, z }, dir = { 1, 0, 0 }, max = east - west }
  local mouth = assert(w:raycast(view)).at[1]
  w:dig{ at = { west, y, z }, to = { east, y, z }, radius = RADIUS }
  w:save(check.path("w.karst"))

  w = karst.open(check.path("w.karst"))
  local middle = (west + east) / 2
  check.equal(w:raycast(view), nil)
  check.near(w:raycast{ from = { middle, y, z }, dir = { 0, 1, 0 } }.distance, RADIUS, 0.05)
  shell.ok("karst check w.karst && karst export w.karst -o after.r16 && cmp before.r16 after.r16")

  shell.ok(("karst export w.karst -o mouth.stl --solid --eye %f,%f,%f --region %f,%f,%f,%f")
    :format(mouth, y, z, mouth - 6, z - 6, mouth + 6, z + 6))
  local solid = stl.read(check.path("mouth.stl"))
  assert(#solid > 1000 and #stl.open_edges(solid) == 0)

  -- Looking along the tunnel, the far end is daylight and the wall beside it is darker.
  shell.ok(("karst render w.karst -o inside.png --size 33 --quality low --fov 60 --eye %f,%f,%f --target %f,%f,%f")
    :format(middle, y, z, east, y, z))
  local green = shell.info("inside.png --encoding plain --channel green --probe 16,16 --probe 2,16").probes
  assert(green[1] > green[2])
  return w
end

check.case("SRTM ground gets a tunnel, and is not mirrored", function()
  local w = tunnel_through("N42E001.hgt", "", 55740, 55910, 1370, 21476)
  local bytes, spacing = check.read(check.data("N42E001.hgt")), w:info().spacing
  for _, place in ipairs{ { 0, 0 }, { 1200, 0 }, { 0, 1200 }, { 815, 232 } } do
    local metres = string.unpack(">i2", bytes, 2 * (1201 * place[2] + place[1]) + 1)
    check.near(w:height(place[1] * spacing[1], place[2] * spacing[2]), metres, 1e-6)
  end
end)

check.case("RAW ground gets a tunnel, whose patches fit their mask", function()
  tunnel_through("mountains_1024_le.raw", "--range 0:200", 760, 830, 152, 716)
  shell.ok("cmp after.r16 " .. shell.quote(check.data("mountains_1024_le.raw")))

  shell.ok("karst export w.karst -o patch.stl --mask mask.r8")
  local mask, perimeter, rim = check.read(check.path("mask.r8")), 0, 0
  local function hole(x, z) return mask:byte(1023 * z + x + 1) == 255 end
  for z = 700, 730 do
    for x = 740, 850 do
      perimeter = perimeter + (hole(x, z) ~= hole(x + 1, z) and 1 or 0) + (hole(x, z) ~= hole(x, z + 1) and 1 or 0)
    end
  end
  for _, edge in ipairs(stl.open_edges(stl.read(check.path("patch.stl")))) do
    rim = rim + math.abs(edge[4] - edge[1]) + math.abs(edge[6] - edge[3])
  end
  check.near(rim, perimeter, 0.01)
  assert(hole(775, 716) and hole(815, 716) and not hole(796, 716)) -- The crest stays the engine's.
end)
