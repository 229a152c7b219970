-- The files of format 2 hold what save/fixtures/make-2.lua put there.
local check = require "support.check"

local fixtures = arg[0]:gsub("lua/format_2%.lua$", "save/fixtures/")
local function kept_hash(name) return check.read(fixtures .. "format-2/hashes.txt"):match(name .. " (%x+)") end

local function named(list, name)
  for _, item in ipairs(list) do if item.name == name then return item end end
end

local function check_world(w)
  check.equal(w:hash(), kept_hash "world")
  check.equal(w:place(), { crs = 'LOCAL_CS["yard"]', transform = { 500, 1, 0, 900, 0, -1 } })
  local sky, fern = w:sky(), named(w:plant_kinds(), "fern")
  check.equal({ sky.sun_from, sky.haze }, { 100, 2 })
  check.equal({ fern.max_water, fern.collision_radius, fern.collision_height }, { 0.5, 0.2, 1 })
  local sand = named(w:materials(), "sand")
  check.equal({ sand.texture, sand.normal_map, sand.height_channel }, { "sand.png", "n.png", "alpha" })

  local paint, plants = table.unpack(w:rules())
  check.equal({ w:rule(paint).material, w:rule(paint).max_water_distance }, { "sand", 2 })
  check.equal({ w:rule(plants).kind, w:rule(plants).density }, { "bush", 0.2 })
  local roads = w:splines()
  local tunnel, river = w:spline(roads[#roads - 1]), w:spline(roads[#roads])
  check.equal({ tunnel.tunnel_under, tunnel.bridges, river.flow }, { 3, { 2 }, 0.3 })
  check.equal(w:is_solid{ 5, -5.5, 60 }, false, "the tunnel")

  -- The hand's dig lies on the modifier, and removed ids are not given again.
  local pyramid = w:modifiers()[1]
  check.equal(w:modifier(pyramid).name, "Pyramid")
  check.equal({ w:is_solid{ 56.5, 20.25, 56.5 }, w:is_solid{ 56.15, 21, 56.15 } }, { true, false })
  w:remove_modifier(pyramid)
  check.equal(w:is_solid{ 56.5, 20.25, 56.5 }, false)
  check.equal(w:add_modifier{ at = { 50, 0, 50 } }, pyramid + 1)
end

check.case("the world", function() check_world(karst.open(fixtures .. "format-2/world.karst")) end)

check.case("its change file, on a base of format 1", function()
  local w = karst.open(fixtures .. "format-1/world.karst")
  w:load_changes(fixtures .. "format-2/world.karst-changes")
  check_world(w)
end)

check.case("the file that has pages and was saved in place", function()
  local path = fixtures .. "format-2/paged.karst"
  karst.check(path)
  for _, tag in ipairs{ "BNDS", "BR01", "CHGT", "CWGT", "CHOL", "CSTM" } do assert(check.read(path):find(tag), tag) end
  for _, memory in ipairs{ 0, 1 << 16 } do
    local w = karst.open(path, { memory = memory })
    check.equal(w:hash(), kept_hash "paged")
    check.near({ w:height(1024, 1024), w:height(1025, 1024), w:height(7, 7) }, { 8, -4, 0 }, 1e-9)
    check.equal(w:weights(512, 512).snow, 255)
    check.equal({ w:is_solid{ 100, -1, 100 }, w:is_solid{ 2000, -1, 2000 }, w:is_solid{ 256, -1, 256 }, w:is_solid{ 9, -1, 9 } },
      { false, false, false, true })
    check.equal({ w:plant_count(), #w:data("ballast") }, { 1, 8 << 20 })
  end
end)
