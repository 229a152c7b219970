-- Worlds whose files have pages, opened under a cap that makes them read those as they are used.
local check = require "support.check"
local FEW_PAGES = { memory = 1 << 20 }

-- Inverts the first byte of the first page of one kind, found by its entry in a directory.
local function damage(path, tag)
  local bytes, at = check.read(path), 0
  while true do
    at = assert(bytes:find(tag, at + 1, true), "the file has no pages of " .. tag)
    local flags, offset = bytes:byte(at + 4), string.unpack("<i8", bytes, at + 48)
    if flags == 0 and offset > 0 and offset < at then
      local inverted = string.char(~bytes:byte(offset + 1) & 255)
      return check.write(path, bytes:sub(1, offset) .. inverted .. bytes:sub(offset + 2))
    end
  end
end

-- From this size on a file also holds what is derived, so that opening it reads no page.
local function large_world()
  local w, row = karst.new{ size = 2049, preset = "flat" }, {}
  for x = 1, 2049 do row[x] = 32768 + x % 2 end
  for z = 0, 2048, 64 do w:write_heights({ 0, z, 2049, 1 }, row) end
  return w
end

check.case("every kind of block can be read from a page", function()
  local path = check.path("all.karst")
  local whole = karst.open((arg[0]:gsub("lua/paging%.lua$", "save/fixtures/format-2/world.karst")), { memory = 0 })
  whole:add_components{ 0, 0, 12, 12 }
  whole:sculpt{ tool = "noise", brush = "all", amount = 1, size = 40 }
  whole:save(path)
  assert(#check.read(path) > 3 * 4096 and check.read(path):sub(65, 128) == ("\0"):rep(64), "it has no pages")
  karst.check(path)
  local paged = karst.open(path, FEW_PAGES)
  for _, w in ipairs{ whole, paged } do
    w:sculpt{ tool = "raise", path = { { 8, 40 } }, radius = 30, amount = 1 }
    w:paint{ material = "sand", path = { { 8, 40 } }, radius = 30 }
    w:remove_spline(w:splines()[1])
  end
  check.equal(paged:hash(), whole:hash())
end)

check.case("damaged plants do not keep a world with plants set aside from opening", function()
  local path, w = check.path("plants.karst"), large_world()
  for i = 1, 5 do w:add_plant{ kind = "pine", at = { 20 * i, 0, 20 } } end
  w:add_spline{ points = { { 15, 0, 20 }, { 25, 0, 20 } }, width = 4, keep_plants_off = true }
  w:save(path)
  damage(path, "PLNT")
  w = karst.open(path, FEW_PAGES)
  check.fails("damaged in a pack of plants", w.plants, w)
end)

check.case("a region's export needs only the edits that lie in it", function()
  local path, w = check.path("caves.karst"), large_world()
  w:dig{ at = { 40, 0, 40 }, radius = 22 }
  w:dig{ at = { 1500, 0, 1500 }, radius = 1 }
  w:save(path)
  damage(path, "BRIK")
  w = karst.open(path, FEW_PAGES)
  local function export(region) w:export(check.path("godot"), { ["for"] = "godot", region = region, texel = 1 }) end
  export { 1480, 1480, 1512, 1512 }
  check.fails("damaged in a pack of volume edits", export, { 8, 8, 72, 72 })
end)

check.case("work is saved in place though a damaged page keeps the waste from being reclaimed", function()
  local path, w = check.path("waste.karst"), large_world()
  w:add_plant{ kind = "pine", at = { 20, 0, 20 } }
  w:save(path)
  w = karst.open(path, FEW_PAGES)
  w:save_in_place()
  damage(path, "PLNT")
  check.write(path, check.read(path) .. ("\0"):rep(5 << 20)) -- As a save that was cut off leaves it.
  w = karst.open(path, FEW_PAGES)
  w:dig{ at = { 1500, 0, 1500 }, radius = 2 }
  w:save_in_place()
  check.equal(karst.open(path, FEW_PAGES):hash(), w:hash())
  check.equal(karst.open(path, FEW_PAGES):is_solid{ 1500, -1, 1500 }, false)
end)
