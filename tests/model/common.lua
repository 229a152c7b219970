-- What the parts of the property test share: failing, counting, and values as Lua source.
local M = { folder = arg[1], checks = {}, counting = true }

local skip = {}
for kind in (os.getenv("SKIP") or ""):gmatch("[^,]+") do skip[kind] = true end

function M.fail(kind, format, ...)
  if not skip[kind] then error({ kind = kind, text = format:format(...) }, 0) end
end

-- Counts a check, so that the summary shows which ones ran.
function M.did(what, times)
  if M.counting then M.checks[what] = (M.checks[what] or 0) + (times or 1) end
end

local function src(v)
  if type(v) == "string" then return ("%q"):format(v) end
  if math.type(v) == "float" then return ("%.14g"):format(v) end
  if type(v) ~= "table" then return tostring(v) end
  local s, keys = {}, {}
  for _, x in ipairs(v) do s[#s + 1] = src(x) end
  for k in pairs(v) do if type(k) == "string" then keys[#keys + 1] = k end end
  table.sort(keys)
  for _, k in ipairs(keys) do s[#s + 1] = k .. "=" .. src(v[k]) end
  return "{" .. table.concat(s, ",") .. "}"
end
M.src = src

function M.slurp(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

function M.pick(list) return list[math.random(math.max(#list, 1))] end

-- Calls f(x, z) at n by n places that lie on no line of the world's grids.
function M.grid(w, n, f)
  local b = w:info().bounds
  for i = 1, n do for j = 1, n do
    f(b.min[1] + (b.max[1] - b.min[1]) * (i - .513) / n, b.min[3] + (b.max[3] - b.min[3]) * (j - .487) / n)
  end end
end

return M
