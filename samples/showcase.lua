-- Makes the three worlds of the README's pictures, with built-in art alone, and draws them.
-- Run: karst run samples/showcase.lua FOLDER [PICTURE_WIDTH [valley|forest|cave]]
local folder, width, only = arg[1] or ".", math.tointeger(arg[2] or 1440), arg[3]
local scenes = {}

-- Three kilometres of eroded mountains around a lake.
function scenes.valley()
  local w = karst.new{ preset = "flat", size = 1025, spacing = 3, range = { -200, 1400 } }
  local features = { { kind = "noise", height = 70, scale = 700, octaves = 6, sharpness = 0.8 } }
  for _, peak in ipairs{ { 650, 1500, 750, 520 }, { 800, 550, 800, 700 }, { 1700, 250, 700, 620 },
                         { 2500, 800, 800, 760 }, { 2650, 1800, 700, 430 }, { 700, 2600, 700, 260 },
                         { 1700, 3050, 700, 200 } } do
    features[#features + 1] = { kind = "hill", at = { peak[1], 0, peak[2] }, radius = peak[3],
                                height = peak[4], roughness = 70, scale = 330, octaves = 6 }
  end
  w:generate{ seed = 4, features = features }
  w:sculpt{ tool = "hydraulic", brush = "all", feature_size = 260, iterations = 20 }
  w:generate{ seed = 9, features = { { kind = "noise", height = 9, scale = 170, octaves = 5 } } }
  w:set_water_settings{ sea_level = 60, sea_inland = true }

  w:paint_default_rules() -- For its grass; the rules below take the place of its others.
  for _, id in ipairs(w:rules()) do w:remove_rule(id) end
  w:add_material{ name = "scree", color = { 140, 132, 120 } }
  w:add_rule{ material = "scree", min_flow = 0.4, min_slope = 26, min_height = 200, height_blend = 50 }
  w:add_rule{ material = "rock", min_slope = 43, slope_blend = 10 }
  w:add_rule{ material = "rock", min_height = 470, height_blend = 160, min_slope = 24, slope_blend = 10 }
  w:add_rule{ material = "snow", min_height = 560, height_blend = 200, max_slope = 38, slope_blend = 14 }
  w:add_rule{ material = "scree", max_height = 60.3, height_blend = 1 }

  w:set_plant_kind("pine", { min_scale = 0.9, max_scale = 2, spacing = 4, max_slope = 42 })
  w:add_plant_kind{ name = "birch", look = "birch", spacing = 5, max_slope = 25, max_scale = 1.5 }
  w:add_rule{ kind = "pine", density = 0.03, min_height = 61, max_height = 400, height_blend = 30,
              min_noise = 0.42, noise_size = 330, noise_blend = 0.15 }
  w:add_rule{ kind = "birch", density = 0.003, min_height = 61, max_height = 130, height_blend = 8,
              min_noise = 0.3, noise_size = 330 }
  local slope = { 2000, 1900, 2450, 2450 } -- Before the eye.
  w:set_plant_kind("boulder", { min_scale = 0.7, max_scale = 2.6, min_offset = -0.6, max_offset = -0.2 })
  w:set_plant_kind("bush", { min_scale = 1, max_scale = 2.4 })
  w:add_rule{ kind = "pine", density = 0.002, min_height = 61, region = slope, min_noise = 0.45, noise_size = 50 }
  w:add_rule{ kind = "bush", density = 0.012, min_height = 61, region = slope, min_noise = 0.5, noise_size = 30 }
  w:add_rule{ kind = "boulder", density = 0.005, region = slope, min_noise = 0.55, noise_size = 40, seed = 3 }
  w:set_sky{ sun_from = 195, sun_height = 14, haze = 1.3, clouds = 0.4 }
  return w, { eye = { 2420, 250, 2400 }, target = { 1050, 190, 1740 }, fov = 44 }
end

-- A path through a mixed wood, against the sun.
function scenes.forest()
  local w = karst.new{ preset = "flat", size = 513, spacing = 0.5 }
  w:generate{ seed = 2, features = {
    { kind = "noise", height = 2.2, scale = 45, octaves = 5 },
    { kind = "hill", at = { 170, 0, 120 }, radius = 45, height = 12, roughness = 2, scale = 14 },
    { kind = "hill", at = { 80, 0, 110 }, radius = 40, height = 7, roughness = 2, scale = 14 },
    { kind = "boulder", at = { 137, 1, 156 }, size = { 6, 6, 8 }, turn = { 10, 20, 15 }, roughness = 1.2, scale = 2.5, octaves = 4, ledges = 0.35, cover = "grass" },
    { kind = "boulder", at = { 141, 2.5, 149 }, size = { 9, 9, 8 }, turn = { 0, 50, -12 }, roughness = 1.4, scale = 3, octaves = 4, ledges = 0.4, cover = "grass" },
  } }
  local path = { { 127, 180 }, { 128, 168 }, { 129, 160 }, { 126, 151 }, { 122, 142 }, { 124, 128 }, { 130, 110 } }
  w:paint{ material = "soil", path = path, radius = 2, falloff = 0.9 }

  w:set_plant_kind("pine", { min_scale = 1, max_scale = 2.2, spacing = 5 })
  w:set_plant_kind("boulder", { min_scale = 0.3, max_scale = 1.1 })
  w:add_plant_kind{ name = "oak", look = "oak", spacing = 9 }
  w:add_plant_kind{ name = "birch", look = "birch", spacing = 3.5 }
  w:add_plant_kind{ name = "fern", look = "fern", spacing = 0.8, lean = 0.6, max_scale = 1.4 }
  w:scatter{ kind = "oak", density = 0.002, seed = 1 }
  w:scatter{ kind = "pine", density = 0.008, seed = 2 }
  w:scatter{ kind = "birch", density = 0.012, seed = 3 }
  w:erase_plants{ path = path, radius = 4.5, falloff = 0 }
  w:scatter{ kind = "bush", density = 0.008, seed = 4 }
  w:scatter{ kind = "boulder", density = 0.01, seed = 5 }
  w:scatter{ kind = "fern", density = 0.15, seed = 6, region = { 90, 110, 165, 180 } }
  w:erase_plants{ path = path, radius = 1.8, falloff = 0 }
  w:set_sky{ sun_from = 310, sun_height = 33, haze = 11, clouds = 0.45 }
  return w, { eye = { 127.9, w:height(127.9, 170) + 1.6, 170 }, target = { 129.5, w:height(129.5, 150) + 3, 150 }, fov = 55 }
end

-- A chamber with a pool, lit through a hole in its roof.
function scenes.cave()
  local w = karst.new{ preset = "flat", size = 129 }
  w:set_strata{ surface = 0.3, layers = { { material = "rock" } } }
  w:set_material("rock", { color = { 172, 156, 136 }, texture_m = 5 })
  w:add_material{ name = "gravel", color = { 140, 134, 120 } }
  local features = {
    { kind = "chamber", at = { 64, -14, 60 }, size = { 34, 22, 44 }, floor = 5, roughness = 2.4, scale = 6, octaves = 4, gain = 0.6, ledges = 0.9, cover = "gravel" },
    { kind = "passage", at = { 70, -15, 44 }, to = { 80, -15, 20 }, radius = 5, floor = 4.6, roughness = 1.2, ledges = 0.4, cover = "gravel" },
    { kind = "passage", at = { 59, -7, 55 }, to = { 54, 3, 52 }, radius = 3.4, roughness = 1.2, scale = 4, ledges = 0.4 },
    { kind = "chamber", at = { 66, -18.5, 66 }, size = { 17, 5, 20 }, roughness = 0.7, cover = "gravel" },
    { kind = "boulder", at = { 65, -19.5, 57 }, size = { 11, 4, 8 }, roughness = 0.8, scale = 3, cover = "grass" },
    { kind = "boulder", at = { 58, -19, 71 }, size = { 4, 3.4, 5 }, roughness = 0.6, scale = 2 },
  }
  -- Slabs that jut from the walls, then columns, and stalactites with their stalagmites.
  for i = 1, 22 do
    local angle, y = 2 * math.pi * (i * 0.618 % 1), -19 + 9 * (i * 0.7549 % 1)
    local x, z = 64 + 16 * math.cos(angle), 60 + 21 * math.sin(angle)
    if z < 68 and (x < 66 or z > 47) then
      features[#features + 1] = { kind = "overhang", at = { x, y, z }, size = { 7, 2.2, 7 }, turn = { 9, 40 * i, 12 },
                                  roughness = 0.7, scale = 2.5, ledges = 0.2 }
    end
  end
  for _, at in ipairs{ { 54.5, 63 }, { 74, 58 }, { 61, 45 } } do
    for _, y in ipairs{ -20.5, -3 } do
      features[#features + 1] = { kind = "spire", at = { at[1], y, at[2] }, to = { at[1] + 0.3, -13, at[2] },
                                  radius = 2, taper = 0.35, roughness = 0.4, scale = 2, ledges = 0.15 }
    end
  end
  for i = 1, 46 do
    local x, z = 52 + 25 * (i * 0.7549 % 1), 46 + 26 * (i * 0.5698 % 1)
    local roof = -14 + 11 * math.sqrt(math.max(1 - ((x - 64) / 17) ^ 2 - ((z - 60) / 22) ^ 2, 0))
    if (x - 58) ^ 2 + (z - 55) ^ 2 > 40 then
      features[#features + 1] = { kind = "spire", at = { x, roof + 1.5, z }, to = { x, roof - 2 - 3.5 * (i * 0.382 % 1), z },
                                  radius = 1, taper = 0.2, roughness = 0.2, scale = 2 }
      if math.abs(x - 65) > 7.5 then
        features[#features + 1] = { kind = "spire", at = { x, -20, z }, to = { x, -17.8 + 2.6 * (i * 0.382 % 1), z },
                                    radius = 0.9, taper = 0.25, roughness = 0.2, scale = 1.5 }
      end
    end
  end
  w:generate{ seed = 5, features = features }
  w:fill_basin{ at = { 66, -19.8, 67 }, level = -19.25 }

  w:add_plant_kind{ name = "fern", look = "fern", spacing = 0.7, lean = 0.6, max_scale = 1.6 }
  w:set_plant_kind("boulder", { min_scale = 0.25, max_scale = 1 })
  w:scatter{ kind = "fern", count = 45, seed = 1, floors = "all", region = { min = { 60, -20, 53 }, max = { 70, -15, 60 } } }
  w:scatter{ kind = "boulder", count = 70, seed = 2, floors = "covered", region = { min = { 46, -22, 38 }, max = { 82, -18.5, 80 } } }
  w:set_sky{ sun_from = 290, sun_height = 63 }
  return w, { eye = { 65, -17, 78 }, target = { 63, -13.5, 55 }, fov = 56, lamp = 0.16 }
end

for _, name in ipairs{ "valley", "forest", "cave" } do
  if not only or only == name then
    local w, view = scenes[name]()
    w:save(folder .. "/" .. name .. ".karst", { force = true })
    view.size = { width, width * 9 // 16 }
    w:render(folder .. "/" .. name .. ".png", view)
    print(("Wrote %s/%s.karst and .png, from %s."):format(folder, name, table.concat(view.eye, ",")))
  end
end
