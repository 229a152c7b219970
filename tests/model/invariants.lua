-- What must hold for any world, and ways to look at one so that two can be compared.
local common = require "common"
local dir, fail, did, src, slurp, grid = common.folder, common.fail, common.did, common.src, common.slurp, common.grid
local tolerance = tonumber(os.getenv("PLANT_CELLS") or 3)

local function observe(w)
  karst.limit_colliders(0) karst.limit_colliders(1 << 28)
  local o = { hash = w:hash(), plants = src(w:plants()), ledger = src(w:water_ledger()), heights = table.concat(w:read_heights(), " ") }
  local rays, water = {}, {}
  grid(w, 4, function(x, z) rays[#rays + 1] = src(w:raycast { from = { x, 200, z }, dir = { 0, -1, 0 } }) end)
  grid(w, 12, function(x, z) water[#water + 1] = src(w:water_layers(x, z)) end)
  o.rays, o.water = table.concat(rays), table.concat(water)
  o.mesh = pcall(w.export, w, dir .. "/m.glb") and slurp(dir .. "/m.glb") or "refused"
  return o
end

-- What is derived from the stored state: the bounds of the heights, and the coarser levels of the bricks.
local function derived(w)
  local info = w:info()
  local o = { bounds = src { info.bounds, info.edits } }
  for _, level in ipairs { 1, 3 } do
    o["level" .. level] = pcall(w.export, w, dir .. "/m.stl", { level = level }) and slurp(dir .. "/m.stl") or "refused"
  end
  local rays = {}
  grid(w, 3, function(x, z) rays[#rays + 1] = src(w:raycast { from = { x, 200, z }, dir = { 0, -1, 0 } }) end)
  o.rays = table.concat(rays)
  return o
end

-- A cheap look at all that a game reads: heights, plants, hits and a far mesh.
local function glance(w)
  local seen = { table.concat(w:read_heights(), " "), src(w:plants()), pcall(w.export, w, dir .. "/m.stl", { level = 2 }) and slurp(dir .. "/m.stl") or "" }
  grid(w, 2, function(x, z) seen[#seen + 1] = src(w:raycast { from = { x, 200, z }, dir = { 0, -1, 0 } }) end)
  return table.concat(seen)
end

local function check_closed(w, step)
  if not pcall(w.export, w, dir .. "/m.stl", { solid = true, level = ({ 1, 2, 2, 0 })[step % 4 + 1] }) then return end
  local s, sum = slurp(dir .. "/m.stl"), 0
  for at = 97, #s, 50 do -- the directed edges of a closed mesh cancel
    local a1, a2, b1, b2, c1, c2 = string.unpack("<i8i4i8i4i8i4", s, at)
    local a, b, c = a1 * 0x9E3779B97F4A7C15 + a2, b1 * 0x9E3779B97F4A7C15 + b2, c1 * 0x9E3779B97F4A7C15 + c2
    local p, q, r = (a ~ a >> 29) * 0x2545F4914F6CDD1D, (b ~ b >> 29) * 0x2545F4914F6CDD1D, (c ~ c >> 29) * 0x2545F4914F6CDD1D
    sum = sum + (a * q - b * p) + (b * r - c * q) + (c * p - a * r)
  end
  did "closed"
  if sum ~= 0 then fail("closed", "a solid export has open edges") end
end

-- Hiding a rule drops all that it made, so showing it again applies it afresh.
local function check_rules(w)
  local c = w:copy()
  for _, id in ipairs(w:rules()) do c:set_rule(id, { hidden = true }) end
  for _, id in ipairs(w:rules()) do c:set_rule(id, { hidden = w:rule(id).hidden }) did "rules" end
  if c:hash() ~= w:hash() then fail("rules", "applying the rules afresh gave another hash") end
  local extra = { pcall(c.add_rule, c, { kind = "bush", density = .1 }) }
  if extra[1] then c:remove_rule(extra[2]) end
  extra = { pcall(c.add_rule, c, { material = "rock", min_slope = 10 }) }
  if extra[1] then c:remove_rule(extra[2]) end
  if c:hash() ~= w:hash() then fail("unruled", "adding a rule and removing it gave another hash") end
end

local function check_state(w, step)
  check_rules(w)
  local l, cell = w:water_ledger(), w:info().cell
  local net = l.poured + l.springs + l.from_sea - l.removed - l.drains - l.to_sea - l.escaped - l.displaced
  if math.abs(net - l.held) > 1e-6 or l.held < 0 then fail("ledger", "held %.9g, entries less exits %.9g", l.held, net) end
  if math.abs(w:water_volume() - l.held) > 1e-6 then fail("volume", "held %.9g, water_volume %.9g", l.held, w:water_volume()) end
  did "ledger"
  local all = w:plants()
  if #all ~= w:plant_count() then fail("count", "%d plants listed, %d counted", #all, w:plant_count()) end
  local stride = #all // 100 + 1 -- a sample of a crowd, which shifts from step to step
  for i = 1 + step % stride, #all, stride do
    local p = all[i]
    local at = { p.at[1], p.at[2] - p.offset, p.at[3] }
    if not w:closest_point { at = at, max = tolerance * cell } then
      local hit = w:closest_point { at = at, max = 50 }
      fail(hit and hit.inside and "buried" or "floats", "plant at %s is %.2f m from any ground", src(at), hit and hit.distance or 99)
    end
  end
  did("plants on ground", #all // stride)
  if l.held > 0 then grid(w, 10, function(x, z)
    x, z = math.floor(x / cell / 2) * cell * 2 + cell, math.floor(z / cell / 2) * cell * 2 + cell
    for _, s in ipairs(w:water_layers(x, z)) do
      did "water on ground"
      if not s.sea and s.top - s.bottom > 2 * cell then
        local hit = w:closest_point { at = { x, (s.top + s.bottom) / 2, z }, max = 40 }
        if hit and hit.inside and hit.distance > 2 * cell then fail("wetrock", "water at %g,%g lies %.2f m inside the ground", x, z, hit.distance) end
      end
      if not s.sea and not w:closest_point { at = { x, s.bottom, z }, max = 8 * cell } then fail("waterbed", "water at %g,%g has its bottom at %.2f, off the ground", x, z, s.bottom) end
    end
  end) end
  local blended = {}
  for _, m in ipairs(w:materials()) do blended[m.name] = m.blended end
  grid(w, 4, function(x, z)
    local sum = 0
    for k, v in pairs(w:weights(x, z)) do if blended[k] then sum = sum + v end end
    if sum ~= 255 then fail("weights", "blended weights at %g,%g sum to %d", x, z, sum) end
  end)
  did("weights", 16)
end

-- Combining the layers afresh must give what the edits left piece by piece.
local function check_stack(w)
  local c = w:copy()
  local v = c:info().vertices
  local function look() local t = { table.concat(c:read_heights(), " "), src(c:plants()) }
    for _, m in ipairs(c:materials()) do if not m.built then t[#t + 1] = table.concat(c:read_weights(v, m.name), " ") end end
    return table.concat(t, "\n") end
  if #c:layers() < 2 and #c:splines() == 0 then return end
  if #c:rules() > 0 then c:reset_water() c:update_shores() end -- moving the ground moves the water, and its shores
  local was = look()
  c:clear_selection()
  for i, l in ipairs(c:layers()) do if i > 1 then c:set_layer(l.name, { hidden = not l.hidden }) c:set_layer(l.name, { hidden = l.hidden }) end end
  for _, id in ipairs(c:splines()) do local s = c:spline(id) c:set_spline(id, { raise = not s.raise }) c:set_spline(id, { raise = s.raise }) end
  did "stack"
  if look() ~= was then fail("stack", "toggling each layer and spline twice changed the ground or the plants") end
end

-- A road that is moved away and back, or added and removed, leaves no trace.
local function check_roads(w)
  local c = w:copy()
  c:clear_selection()
  c:update_shores() -- Ticks and undoing the ground alone leave them behind, and an edit catches up.
  local was = c:hash()
  local function unchanged(what) did "roads" if c:hash() ~= was then fail("roads", "%s gave another hash", what) end end
  for _, id in ipairs(c:splines()) do
    local road = c:spline(id)
    local at = road.points[1].at
    c:set_spline_point(id, 1, { at[1] + 9, at[2] - 4, at[3] + 7 }) c:set_spline_point(id, 1, at)
    unchanged "moving a road away and back"
    road.points[1].at, road.tunnel_under = { at[1] - 5, at[2] - 3, at[3] }, 2
    local other = c:copy()
    other:remove_spline(other:add_spline(road))
    if table.concat(other:read_heights(), " ") ~= table.concat(c:read_heights(), " ") then fail("roads", "adding and removing a road changed the ground") end
  end
end

-- A modifier that is moved away and back, or added and removed, leaves no trace.
local function check_modifiers(w)
  local c = w:copy()
  c:clear_selection()
  c:update_shores() -- Ticks and undoing the ground alone leave them behind, and an edit catches up.
  local was = c:hash()
  for _, id in ipairs(c:modifiers()) do
    local at = c:modifier(id).at
    c:set_modifier(id, { at = { at[1] + 3, at[2] + 1, at[3] - 2 } }) c:set_modifier(id, { at = at })
    c:remove_modifier(c:add_modifier { at = at, radius = 3, mode = id % 2 == 0 and "add" or "carve", material = c:materials()[1].name })
    did "modifier"
    if c:hash() ~= was then fail("modifier", "moving modifier %d away and back, and adding and removing one, changed the hash", id) end
  end
end

-- The heights and paint of the components that are not selected, while some are.
local confined = {}
for k in ("sculpt paint write_heights write_weights paint_default paint_default_rules generate clear_layer remove_layer add_spline set_spline set_spline_point remove_spline"):gmatch("%S+") do confined[k] = true end
local function unselected(w)
  local g, t, any = w:components(), {}, false
  for x = g.x, g.x + g.width - 1 do for z = g.z, g.z + g.height - 1 do
    local c = w:component(x, z)
    if c.selected then any = true elseif not c.deleted then t[#t + 1] = c.vertices end
  end end
  if not any then return end
  local first = w:materials()[1].name
  w = w:copy() -- the selection does not confine rules
  for _, id in ipairs(w:rules()) do w:remove_rule(id) end
  for i, v in ipairs(t) do t[i] = table.concat(w:read_heights(v), " ") .. table.concat(w:read_weights(v, first), " ") end
  return table.concat(t, "/")
end

-- A tunnel's cutting follows the hill, wherever that is edited.
local function has_tunnels(w)
  for _, id in ipairs(w:splines()) do if w:spline(id).tunnel_under > 0 then return true end end
end

local function lowest(w)
  local r, low = w:info().range, 65535
  for _, v in ipairs(w:read_heights()) do low = math.min(low, v) end
  return r[1] + low * (r[2] - r[1]) / 65535
end

return {
  observe = observe, derived = derived, glance = glance, confined = confined, unselected = unselected, has_tunnels = has_tunnels, lowest = lowest,
  closed = check_closed, state = check_state, stack = check_stack, roads = check_roads, modifiers = check_modifiers,
}
