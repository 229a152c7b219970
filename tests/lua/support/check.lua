-- Assertions for the Lua tests:  local check = require "support.check"
-- A failure raises an error at the caller's line, which ends the test.
local check = {}

local function show(value)
  if type(value) == "string" then return ("%q"):format(value) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for key, item in pairs(value) do parts[#parts + 1] = tostring(key) .. "=" .. show(item) end
  table.sort(parts)
  return "{" .. table.concat(parts, ", ") .. "}"
end

local function same(a, b, tolerance)
  if type(a) == "number" and type(b) == "number" then return a == b or math.abs(a - b) <= tolerance end
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for key, item in pairs(a) do if not same(item, b[key], tolerance) then return false end end
  for key in pairs(b) do if a[key] == nil then return false end end
  return true
end

local function fail(what, message) error((what and what .. ": " or "") .. message, 3) end

-- Tables are compared by their contents.
function check.equal(got, want, what)
  if not same(got, want, 0) then fail(what, ("got %s, want %s"):format(show(got), show(want))) end
end

-- Numbers, or tables of them.
function check.near(got, want, tolerance, what)
  if not same(got, want, tolerance) then
    fail(what, ("got %s, want %s within %g"):format(show(got), show(want), tolerance))
  end
end

-- call(...) must raise an error that holds `words`.
function check.fails(words, call, ...)
  local ok, message = pcall(call, ...)
  if ok then fail(nil, ("no error, want one with %q"):format(words)) end
  if not tostring(message):find(words, 1, true) then
    fail(nil, ("got the error %q, want one with %q"):format(message, words))
  end
end

-- Runs one named case.
function check.case(name, body)
  body()
  print("ok " .. name)
end

-- 65 vertices a side, 1 m apart, with ground at exactly y = 0 and a floor at -64 m.
function check.flat()
  return karst.new{ preset = "flat", size = 65, spacing = 1, range = { -32, 32 - 1 / 1024 } }
end

-- A path in the test's empty folder.
function check.path(name) return assert(arg[1], "name an empty folder") .. "/" .. name end

function check.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

function check.write(path, bytes)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(bytes))
end

-- A path in $KARST_TEST_DATA. If the file is absent, the rest of the test is skipped.
function check.data(name)
  local folder = os.getenv("KARST_TEST_DATA")
  local file <close> = folder and io.open(folder .. "/" .. name, "rb")
  if file then return folder .. "/" .. name end
  print("skipped: set KARST_TEST_DATA to a folder that holds " .. name)
  os.exit(0, true)
end

return check
