-- Reads and measures binary STL files. A triangle is its nine numbers.
local check = require "support.check"
local stl = {}

-- Adds to `triangles`, if given.
function stl.read(path, triangles)
  local bytes = check.read(path)
  triangles = triangles or {}
  for i = 0, string.unpack("<I4", bytes, 81) - 1 do
    triangles[#triangles + 1] = { string.unpack("<fffffffff", bytes, 97 + 50 * i) }
  end
  return triangles
end

-- The edges that no reverse matches.
function stl.open_edges(triangles)
  local balance, open = {}, {}
  for _, t in ipairs(triangles) do
    local corners = {}
    for i = 0, 2 do corners[i] = string.pack("fff", t[3 * i + 1] + 0.0, t[3 * i + 2] + 0.0, t[3 * i + 3] + 0.0) end
    for i = 0, 2 do
      local edge, reverse = corners[i] .. corners[(i + 1) % 3], corners[(i + 1) % 3] .. corners[i]
      local waiting = balance[reverse]
      if waiting then
        balance[reverse] = waiting > 1 and waiting - 1 or nil
      else
        balance[edge] = (balance[edge] or 0) + 1
      end
    end
  end
  for edge in pairs(balance) do open[#open + 1] = { string.unpack("ffffff", edge) } end
  return open
end

local function shadow(t) return ((t[6] - t[3]) * (t[7] - t[1]) - (t[4] - t[1]) * (t[9] - t[3])) / 2 end

-- The area seen from above, less what faces down.
function stl.footprint(triangles)
  local sum = 0
  for _, t in ipairs(triangles) do sum = sum + shadow(t) end
  return sum
end

-- Between the surface and y = 0, which for a closed mesh is what it holds.
function stl.volume(triangles)
  local sum = 0
  for _, t in ipairs(triangles) do sum = sum + shadow(t) * (t[2] + t[5] + t[8]) / 3 end
  return sum
end

return stl
