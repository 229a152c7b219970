-- A setting only sets plants aside. Hand work destroys them.
local check = require "support.check"

local function hill_with_cave()
  local w = karst.new{ size = 129 }
  w:add_layer{ name = "Hill" }
  w:sculpt{ tool = "raise", path = { { 64, 64 } }, radius = 50, amount = 20 }
  w:dig{ at = { 10, 5, 64 }, to = { 118, 5, 64 }, radius = 3 }
  w:dig{ at = { 64, 20, 50 }, radius = 4 }
  w:fill{ at = { 40, 10, 40 }, radius = 5, material = "rock" }
  check.equal(w:scatter{ kind = "boulder", count = 60, floors = "covered" }, 60)
  w:scatter{ kind = "bush", count = 3000 }
  return w
end

local function road_through_bushes()
  local w = karst.new{ preset = "hills", size = 129 }
  w:scatter{ kind = "bush", count = 3000 }
  local all = w:plants()
  return w, w:add_spline{ points = { { 4, 20 }, { 64, 20 }, { 124, 20 } } }, all
end

check.case("any run of a layer's settings that ends where it began gives the same world", function()
  local w = hill_with_cave()
  local hash, plants = w:hash(), w:plants()
  w:set_layer("Hill", { hidden = true })
  check.equal(w:plant_count{ kind = "boulder" }, 0)
  w:save(check.path("hidden.karst"))
  w = karst.open(check.path("hidden.karst"))
  w:set_layer("Hill", { hidden = false })
  check.equal(w:hash(), hash)

  -- In small steps the hill's surface passes through the cave's floor.
  for step = 200, -20, -1 do w:set_layer("Hill", { strength = step / 200 }) end
  w:set_layer("Hill", { strength = 1 })
  check.equal(w:plants(), plants)
  check.equal(w:hash(), hash)
end)

check.case("a road gives back the plants that it passes over", function()
  local w, road, all = road_through_bushes()
  local hash, start = w:hash(), w:spline(road).points[2]
  assert(w:plant_count() < 2900)
  for z = 25, 100, 5 do w:set_spline_point(road, 2, { 64, z }) end
  w:set_spline_point(road, 2, start)
  check.equal(w:hash(), hash)
  w:remove_spline(road)
  check.equal(w:plants(), all)
end)

check.case("they come back on ground that was sculpted meanwhile", function()
  local w, road, all = road_through_bushes()
  w:sculpt{ tool = "raise", brush = "all", amount = 5 }
  w:remove_spline(road)
  check.equal(w:plant_count(), #all)
  for _, plant in ipairs(w:plants()) do
    check.near(plant.at[2], w:height(plant.at[1], plant.at[3]), 0.01)
  end
end)

check.case("what was dug, erased or removed under a road stays gone", function()
  local spot = { 60, 18, 68, 22 }
  for _, destroy in ipairs{
    function(w)
      w:dig{ at = { 64, w:height(64, 20), 20 }, size = { 12, 30, 12 } }
      w:restore_volume{ at = { 64, w:height(64, 20), 20 }, radius = 30 }
    end,
    function(w) w:erase_plants{ path = { { 64, 20 } }, radius = 6 } end,
    function(w) w:clear_plants{ region = spot } end,
    function(w) w:remove_plant_kind("bush") w:add_plant_kind{ name = "fern" } end,
  } do
    local w, road = road_through_bushes()
    local spared = w:copy()
    destroy(w)
    w:remove_spline(road)
    spared:remove_spline(road)
    check.equal(w:plant_count{ region = spot }, 0)
    assert(spared:plant_count{ region = spot } > 0)
  end
end)

check.case("open ground is one floor, also where it crosses a brick's border beside an edit", function()
  local w = karst.new{ size = 33 }
  for _ = 1, 4 do w:sculpt{ tool = "lower", path = { { 16, 16 } }, radius = 3, falloff = 1, amount = 0.55 } end
  w:sculpt{ tool = "noise", brush = "all", amount = 1, size = 2 }
  w:fill{ at = { 16, 3, 16 }, size = { 30, 1, 30 } } -- A roof, well clear of the ground.
  w:set_plant_kind("bush", { max_slope = 90, spacing = 0 })
  w:scatter{ kind = "bush", density = 60, floors = "covered", region = { 4, 4, 28, 28 } }
  local taken = {}
  for _, plant in ipairs(w:plants()) do
    local place = plant.at[1] .. "," .. plant.at[3]
    assert(not taken[place], "two floors under the roof at " .. place)
    taken[place] = true
  end
  assert(w:plant_count() > 30000)
end)

check.case("a kind grows in the water that its rule allows", function()
  local w = karst.new{ size = 65 }
  w:sculpt{ tool = "lower", path = { { 32, 32 } }, radius = 24, amount = 4 }
  local sea = w:copy()
  w:fill_basin{ at = { 32, -3, 32 }, level = -0.5 }
  sea:set_water_settings{ sea_level = -0.5, sea_inland = true }
  for _, world in ipairs{ w, sea } do
    world:add_plant_kind{ name = "reed", min_water = 0.5, max_water = 1.5, max_slope = 90 }
    check.equal(world:scatter{ kind = "pine", count = 80 }, 80)
    world:paint_plants{ kind = "bush", path = { { 32, 32 } }, radius = 30, density = 0.3 }
    check.equal(world:scatter{ kind = "reed", count = 40 }, 40)
    for _, plant in ipairs(world:plants()) do
      local depth = -0.5 - plant.at[2]
      if plant.kind == "reed" then check.near(depth, 1, 0.52) else assert(depth < 0.2, depth) end
    end
  end
  check.fails("min_water is 2", w.set_plant_kind, w, "reed", { min_water = 2 })
end)

check.case("a count is reached however small the habitat", function()
  local w = karst.new{ size = 4033 }
  w:paint{ material = "sand", path = { { 700, 700 } }, radius = 25, falloff = 0 }
  w:dig{ at = { 100, -10, 100 }, to = { 200, -10, 100 }, radius = 3 }
  w:sculpt{ tool = "raise", path = { { 3000, 2000 } }, radius = 40, amount = 12 }
  w:add_plant_kind{ name = "beach", material = "sand" }
  w:add_plant_kind{ name = "summit", min_height = 11.9 }
  w:add_plant_kind{ name = "slope", min_slope = 20, max_slope = 90 }
  w:add_plant_kind{ name = "nowhere", min_height = 100 }
  for kind, middle in pairs{ beach = { 700, 700 }, summit = { 3000, 2000 }, slope = { 3000, 2000 } } do
    check.equal(w:scatter{ kind = kind, count = 100 }, 100, kind)
    for _, plant in ipairs(w:plants{ kind = kind }) do
      check.near({ plant.at[1], plant.at[3] }, middle, 40, kind)
    end
  end
  check.equal(w:scatter{ kind = "boulder", count = 50, floors = "covered" }, 50)
  check.equal(w:scatter{ kind = "nowhere", count = 50 }, 0)

  -- Discs of 1 m that are dropped at random until none fits cover 54.7% of the ground.
  local most = 0.547 * 25 ^ 2 / 0.5 ^ 2
  check.near(100 + w:scatter{ kind = "beach", count = 5000 }, most, 0.12 * most)
end)

check.case("a cave just under a crease seats the plants on it at once, and not at some later edit", function()
  local w = karst.new{ preset = "flat", size = 67, spacing = 0.5, cell = 0.5, origin = { -16, -16 }, range = { -40, 90 } }
  w:scatter{ kind = "pine", count = 61, seed = 89 }
  w:resample(62, 40)
  local bed = w:add_spline{ points = { { -4.17, -1.75, 2 }, { 4.24, 1.89, -8.68 }, { 17.93, -1.03, -5.95 }, { 9.4, -2, -7 } },
    width = 5, falloff = 1.79, depth = 1, keep_plants_off = false }
  w:sculpt{ tool = "lower", path = { { 17, -0.64 }, { 8.85, -13.66 }, { -9.32, 0.83 } }, radius = 7, amount = 1 }
  w:add_modifier{ at = { 9.77, -9.19, -14.24 }, radius = 3.26 }
  local before = w:plants()
  w:set_spline(bed, { raise = false })
  w:set_spline(bed, { raise = true })
  check.equal(w:plants(), before)
end)
