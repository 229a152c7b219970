-- Weight layers: many at once, and adding, renaming, removing, exporting and importing them.
local check = require "support.check"

local COUNT = 32

local function with_materials()
  local w = check.flat()
  for i = 1, COUNT do w:add_material{ name = "paint" .. i, color = { 8 * i - 1, 90, 200 - 6 * i } } end
  return w
end

-- A stripe of each, two vertices wide, and a soft patch of sand over some.
local function striped()
  local w = with_materials()
  for i = 1, COUNT do
    w:paint{ material = "paint" .. i, path = { { 2 * i - 1.5, 0 }, { 2 * i - 1.5, 64 } }, radius = 0.9,
             falloff = 0, spacing = 0.5 }
  end
  w:paint{ material = "sand", path = { { 32, 50 } }, radius = 9, strength = 0.4 }
  return w
end

check.case("32 materials are painted, dug, hit and saved", function()
  local w = striped()
  w:save(check.path("stripes.karst"))
  w = karst.open(check.path("stripes.karst"))
  for i = 1, COUNT do
    local name, x = "paint" .. i, 2 * i - 1.5
    check.equal(w:weights(2 * i - 1, 10), { [name] = 255 })
    check.equal(w:raycast{ from = { x, 5, 10 }, dir = { 0, -1, 0 } }.material, name)
    check.equal(next(w:dig{ at = { x, 0.1, 20 }, radius = 0.35 }.materials), name)
  end
end)

check.case("layers are exported and imported bit for bit", function()
  local w, other, files = striped(), with_materials(), {}
  local names = { "grass", "sand" }
  for i = 1, COUNT do names[#names + 1] = "paint" .. i end
  for _, name in ipairs(names) do
    files[name] = check.path(name .. ".png")
    w:export(files[name], { weights = { name } })
  end
  other:import_paint{ weights = files }
  check.equal(other:hash(), w:hash())
end)

check.case("a layer is renamed and removed", function()
  local w = striped()
  local first = w:hash()
  w:set_material("paint3", { name = "moss" })
  check.equal(w:weights(5, 10), { moss = 255 })
  check.fails("paint3", w.paint, w, { material = "paint3", path = { { 5, 5 } } })
  w:remove_material("moss", "rock")
  check.equal(w:weights(5, 10), { rock = 255 })
  w:undo()
  w:undo()
  check.equal(w:hash(), first)
end)
