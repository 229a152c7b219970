-- Makes up the next step for a world, as a line of Lua. Calls in capitals are those of play.lua.
local common = require "common"
local src, pick = common.src, common.pick

local R = math.random
local function U(a, b) local v = a + (b - a) * R() return R(4) == 1 and math.floor(v + .5) + .0 or math.floor(v * 100) / 100 end
local function maybe(v, n) if R(n or 3) == 1 then return v end end
local function rep(v, n) local t = {} for i = 1, n do t[i] = v end return t end

local function next_line(w, inner)
  local info = w:info()
  local b = info.bounds
  local function xz() return { U(b.min[1] - 1, b.max[1] + 1), U(b.min[3] - 1, b.max[3] + 1) } end
  local function p3(lo, hi) local p = xz() return { p[1], math.floor(100 * (w:height(p[1], p[2]) or 0)) / 100 + U(lo or -5, hi or 1), p[2] } end
  local function near(p, d) return { p[1] + U(-d, d), p[2] + U(-d / 3, d / 3), p[3] + U(-d, d) } end
  local function path() local t = {} for i = 1, R(3) do t[i] = xz() end return t end
  local function names(list, f) local t = {} for _, m in ipairs(list) do if not f or f(m) then t[#t + 1] = m.name end end return t end
  local function nat() return pick(names(w:materials(), function(m) return not m.built end)) end
  local function mat() return pick(names(w:materials())) end
  local function kind() return pick(names(w:plant_kinds())) or "pine" end
  local function layer() return pick(names(w:layers())) end
  local function shape(t)
    t.at = p3() t.radius = U(.6, 4)
    local k = R(5)
    if k <= 2 then t.to = near(t.at, 10) t.radius = U(.6, 2.5) t.shape = k == 2 and "cylinder" or nil
    elseif k == 3 then t.size = { U(1, 8), U(1, 5), U(1, 8) } t.radius = nil t.turn = maybe({ U(0, 90), U(0, 90), 0 }, 2) end
    return t
  end
  local function comps(out) local c = w:components() return { R(c.x - out, c.x + c.width - 1 + out), R(c.z - out, c.z + c.height - 1 + out) } end
  local function rect() local v = info.vertices local a, c = R(math.min(6, v.width - 1)), R(math.min(6, v.height - 1))
    return { v.x + R(0, v.width - 1 - a), v.z + R(0, v.height - 1 - c), a, c }, a * c end
  local function call(name, ...) local a = table.pack(...) for i = 1, a.n do a[i] = src(a[i]) end return "w:" .. name .. "(" .. table.concat(a, ",") .. ")" end
  local function pts() local t = {} for i = 1, R(2, 4) do t[i] = p3(-2, 2) end return t end
  local ops = {
    { 8, function() return call("dig", shape { work = maybe(U(1, 30), 4), detach = maybe(U(1, 200)), only = maybe({ mat(), mat() }, 8) }) end },
    { 1.5, function() return call("settle", shape { repose = U(20, 50), detach = maybe(50) }) end },
    { 1.5, function() local p = p3(3, 5)
      return ("w:group('fall',function() %s for _, p in ipairs(w:detach{detach=60}.pieces) do w:place_piece(p,%s) end end)"):format(
        call("fill", { at = p, to = near(p, 2), radius = 1, material = mat() }), src { at = p3(0, 1), rotation = { maybe(U(-1, 1)) or 0, U(-1, 1), 0, 1 } }) end },
    { 5, function() return call("fill", shape { material = mat(), volume = maybe(U(1, 30), 4) }) end },
    { 4, function() local k = pick { "flatten_volume", "smooth_volume", "paint_volume", "restore_volume" }
      return call(k, shape { material = k == "paint_volume" and mat() or nil }) end },
    { 3, function() local p = p3(-2, 2) return call(pick { "place_blocks", "place_blocks", "remove_blocks" }, { at = p, to = near(p, 4), block = pick { .5, 1, 2 } }) end },
    { 1, function() local p = p3() return ("w:paste_volume(w:copy_volume%s,%s)"):format(src { min = p, max = { p[1] + 4, p[2] + 4, p[3] + 3 } }, src { at = p3(), turns = R(0, 3), mode = pick { "all", "ground", "air" } }) end },
    { 8, function() local tool = pick { "raise", "lower", "raise", "lower", "smooth", "flatten", "thermal", "hydraulic", "noise", "erase" }
      return call("sculpt", { tool = tool, path = path(), radius = U(2, 12), amount = (tool == "raise" or tool == "lower" or tool == "noise") and U(.1, 1.5) or nil, clear_volume = maybe(true, 5) }) end },
    { 1, function() return R(5) == 1 and "w:clear_tint()"
      or call("paint", { tool = "tint", brush = "all", strength = U(0, 1), color = { R(0, 255), R(0, 255), R(0, 255) } }) end },
    { 1, function() return call("set_sky", { sun_from = U(0, 360), haze = U(0, 4) }) end },
    { 1, function() return R(4) == 1 and "w:clear_erosion()"
      or call("sculpt", { tool = "hydraulic", brush = "all", feature_size = U(4, 80), rain = U(0, 20), iterations = R(1, 12) }) end },
    { 2, function() local tool = pick { "ramp", "mirror", "paste" }
      return call("sculpt", { tool = tool, path = { xz(), xz() }, source_rect = tool == "paste" and rect() or nil, clear_volume = maybe(true, 5) }) end },
    { 2, function() return call("sculpt", { tool = "holes", path = { xz() }, radius = U(1, 5), invert = maybe(true) }) end },
    { 1, function() return R(2) == 1 and "w:clear_mask()" or call("sculpt", { tool = "mask", path = path(), radius = 14 }) end },
    { 4, function() local tool = pick { "paint", "paint", "erase", "smooth", "noise", "rule" }
      return call("paint", { tool = tool, material = nat(), path = path(), radius = U(2, 12), strength = U(.2, 1), min_slope = tool == "rule" and 10 or nil }) end },
    { 1, function() local r, n = rect() local k = R(3)
      if k == 1 then return ("w:write_heights(%s,rep(w:read_base_heights(%s)[1],%d))"):format(src(r), src(r), n) end
      if k == 2 then return ("w:write_weights(%s,{[%q]=rep(200,%d)})"):format(src(r), nat(), n) end
      return "w:paint_default()" end },
    { 2, function() return b.max[1] - b.min[1] < 64 and b.max[3] - b.min[3] < 64 and call("add_components", comps(1)) or call("add_components", comps(0)) end },
    { 2, function() local c, g = comps(0), w:components()
      if R(3) == 1 and g.width > 2 then c = { pick { g.x, g.x + g.width - 1 }, g.z, 1, g.height } end
      if R(5) == 1 and g.height > 2 then c = { g.x, pick { g.z, g.z + g.height - 1 }, g.width, 1 } end
      return call("delete_components", c) end },
    { 2, function() if R(2) == 1 then return "w:clear_selection()" end local c = comps(0) return call("select_components", c) end },
    { 1, function() return call("set_component_size", pick { 7, 15 }, R(2)) end },
    { 1, function() return call("resample", R(17, 80), R(17, 80)) end },
    { 1, function() return call("set_range", U(-60, -6), U(5, 90)) end },
    { .3, function() return call("set_origin", U(-50, 50), U(-50, 50)) end },
    { 2, function() return call("add_layer", { name = "L" .. R(9) }) end },
    { 4, function() local k = R(8)
      if k <= 3 then return call("set_layer", layer(), pick { { strength = U(-1.5, 2) }, { hidden = R(2) == 1 }, { locked = R(4) == 1 } }) end
      if k == 4 then return call("move_layer", layer(), R(#w:layers())) end
      return call(pick { "activate_layer", "clear_layer", "remove_layer", "merge_layer", "merge_layer" }, layer()) end },
    { 2, function() return call("add_spline", { points = pts(), width = U(1, 5), falloff = U(0, 5), depth = maybe(1), flow = maybe(U(.2, 3), 5), material = maybe(nat(), 2), closed = maybe(true, 6), keep_plants_off = R(2) == 1,
      tunnel_under = maybe(U(1, 3), 2), bridges = maybe({ 1 }, 6) }) end },
    { 2, function() local id, k = pick(w:splines()) or 1, R(4)
      if k == 1 then return call("remove_spline", id) elseif k == 2 then return call("set_spline", id, { width = U(1, 6), raise = R(3) > 1 })
      elseif k == 3 then return call("set_spline_point", id, R(2), p3(-2, 2)) end
      return call("bore", { points = pts(), radius = U(1, 2) }) end },
    { 3, function() local k = R(4)
      local t = k <= 2 and shape {} or k == 3 and { shape = pick { "passage", "chamber", "boulder", "spire" }, at = p3(), seed = R(9), cover = maybe(nat()) }
        or { at = p3(), vertices = { { 0, 0, 0 }, { 0, 0, 5 }, { 5, 0, 0 }, { 0, 5, 0 } }, triangles = { { 1, 3, 2 }, { 1, 2, 4 }, { 2, 3, 4 }, { 3, 1, 4 } } }
      t.mode, t.material, t.scale = pick { "carve", "add" }, maybe(mat(), 2), maybe { U(.6, 1.5), 1, U(.6, 1.5) }
      return call("add_modifier", t) end },
    { 3, function() local id, k = pick(w:modifiers()) or 1, R(6)
      if k <= 2 then return call(k == 1 and "remove_modifier" or "apply_modifier", id) end
      return call("set_modifier", id, pick { { at = p3() }, { turn = { U(0, 90), U(0, 90), 0 } }, { hidden = R(2) == 1 }, { mode = pick { "carve", "add" } } }) end },
    { 4, function() return call("scatter", { kind = kind(), count = R(20, 80), seed = R(99), floors = pick { "open", "all", "covered" } }) end },
    { 2, function() local k = R(4)
      if k == 1 then return call("paint_plants", { kind = kind(), at = p3(), radius = 6, density = .5 })
      elseif k == 2 then return call("erase_plants", { path = path(), radius = 5 })
      elseif k == 3 then return call("add_plant", { kind = kind(), at = p3() }) end
      local p = pick(w:plants()) return call("remove_plant", p and p.id or 1) end },
    { 1, function() if R(3) == 1 then return call("paint_plants", { kinds = { kind(), kind() }, at = p3(), radius = 6, density = .3 }) end
      local p = pick(w:plants()) return call("move_plant", p and p.id or 1, { at = maybe(p3()), scale = maybe(U(.5, 2)), turn = maybe(U(0, 360)) }) end },
    { .5, function() return R(2) == 1 and call("add_plant_kind", { name = "k" .. R(3), material = nat(), max_slope = 70, max_water = maybe(U(0, 3)) }) or call("remove_plant_kind", kind()) end },
    { 1.5, function() local k = R(4)
      if k == 1 then return call("add_material", { name = "m" .. R(4), blended = R(3) > 1 })
      elseif k == 2 then return call("remove_material", nat(), maybe(nat(), 2))
      elseif k == 3 then return call("set_material", nat(), pick { { hardness = U(.5, 5) }, { diggable = R(2) == 1 }, { blended = R(2) == 1 } }) end
      return call("set_strata", { layers = { { material = nat(), to = U(1, 4) }, { material = nat() } } }) end },
    { 5, function() local id, k = pick(w:rules()), R(12)
      if k == 1 then return "w:paint_default_rules()" elseif k == 2 then return "w:update_shores()" end
      if id and k == 3 then return call("remove_rule", id) end
      local r = pick { { min_slope = U(0, 30) }, { max_height = p3(0, 1)[2], height_blend = 1 }, { min_curvature = 0, curvature_radius = U(1, 6) },
        { min_noise = .5, noise_size = 9 }, { max_water_distance = U(1, 9) }, { min_road_distance = U(1, 6) }, { min_flow = .2 },
        { min_wear = .01 }, { max_deposit = .01 }, { hidden = R(2) == 1 }, { order = R(-1, 1), strength = U(.2, 1) } }
      if id and k <= 6 then return call("set_rule", id, r) end
      if R(2) == 1 then r.material = nat() else r.kind, r.density = kind(), U(.02, .2) end
      return call("add_rule", r) end },
    { 4, function() return call("pour", { at = p3(-1, 2), volume = U(1, 60) }) end },
    { 1, function() local p = p3(0, 1) return call("fill_basin", { at = p, level = p[2] + .3 }) end },
    { 1, function() local p = p3(0, .3) return R(2) == 1 and call("remove_water", { at = p }) or call("clear_water", { min = { p[1] - 6, -99, p[3] - 6 }, max = { p[1] + 6, 99, p[3] + 6 } }) end },
    { 1.5, function() local s = pick(w:sources())
      if s and R(3) == 1 then return call("remove_source", s.id) end
      return call(pick { "add_spring", "add_drain" }, { at = p3(-1, 1), rate = U(.1, 3) }) end },
    { 1.5, function() return R(8) == 1 and "w:reset_water()" or call("set_water_settings", pick { { sea_level = p3(-1, 0)[2] }, { sea = false }, { rim = "open" }, { rim = "closed" }, { sea_inland = true }, { column_cells = 4 } }) end },
    { 3, function() return call("flow", U(.1, 2)) end },
    { .5, function() return call("set_data", "d" .. R(3), (maybe("x" .. R(99), 2))) end },
    { 1, function() return call("generate", { seed = R(9), features = { { kind = pick { "chamber", "boulder", "vein", "hill", "overhang" }, at = p3() } } }) end },
    { 1, function() if R(4) == 1 then return call("remove_ore", nat()) end
      return call("generate", { seed = R(9), features = { { kind = "ore", material = nat(), density = U(.02, .3), min_depth = U(0, 3) } } }) end },
    { .3, function() return call("generate", { seed = R(9), features = { { kind = "caves", at = p3(), radius = 6, width = 2, min_depth = 1, max_depth = 5, entrances = 0 } } }) end },
  }
  if not inner then
    for _, op in ipairs {
      { 3, function() return ("w:group('g',function() %s %s %s end)"):format(next_line(w, true), next_line(w, true), R(2) == 1 and "error('stop')" or "") end },
      { 4, function() return "UNDO(" .. R(4) .. ")" end }, { 2, function() return "REDO(" .. R(3) .. ")" end },
      { 1, function() return "GROUND_UNDO()" end }, { 1, function() return call("tick_water", R(20)) end },
      { 1.5, function() return "REOPEN()" end }, { 1.5, function() return "CHANGES()" end }, { .5, function() return "MARK()" end },
      { 1.5, function() return ("MERGE(%q,function(w) %s end,function(w) %s end)"):format(pick { "ours", "theirs" }, next_line(w, true), next_line(w, true)) end },
      { .5, function() return "QUICKLOAD(" .. tostring(R(2) == 1) .. ")" end }, { .5, function() return "REVERT()" end },
      { 1.5, function() local edit = next_line(w, true) -- `flow` would finish the steps first.
        return edit:match("^w:flow") and edit or ("BACKGROUND(%d,function(w) %s end)"):format(R(12), edit) end },
      { 3, function() return call("auto_detach", pick { 0, 30, 200 }) end }, { 2, function() return "IN_PLACE()" end }, { 2.5, function() return ("JOIN(%s)"):format(R(2) == 1) end },
      { 3, function() local tool = pick { "dig", "dig", "fill", "smooth_volume", "settle" }
        return ("SUBMIT(%s,%q)"):format(src(shape { tool = tool, material = mat() }), pick { "accept", "accept", "refuse", "amend" }) end },
    } do ops[#ops + 1] = op end
  end
  local total = 0
  for _, op in ipairs(ops) do total = total + op[1] end
  local r = R() * total
  for _, op in ipairs(ops) do r = r - op[1] if r <= 0 then return op[2]() end end
end

return { next_line = next_line, rep = rep }
