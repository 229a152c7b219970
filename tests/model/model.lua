-- karst run model.lua FOLDER FIRST_SEED SEEDS [STEPS]
-- Mixes every kind of edit at random, with undo, saves, merges and a connected player, and checks invariants.
-- Each seed is then played again with room for a few pages, and must pass through the same worlds.
-- A step is a line of Lua, so a failure is shrunk by dropping lines, and written to FOLDER/fail-KIND-SEED.lua.
-- Replay it with:  karst run model.lua FOLDER replay FILE
-- Environment: SKIP=kind,kind ignores those invariants; SHRINK=n shrinks n failures of each kind (1);
-- SECONDS_CPU=n stops after that much CPU time; PLANT_CELLS=n is how far a plant may be from the mesh (3);
-- MEMORY=bytes is that room (512 KiB); REASONS=1 lists why calls were refused.
local common, play = require "common", require "play"
local pick = common.pick

-- Only a file of a megabyte has pages, so most worlds get that much ballast.
local function first_line(seed)
  local options = { preset = pick { "hills", "flat" }, size = pick { 22, 31, 33, 67 }, seed = seed, section_quads = pick { 7, 15 },
    cell = pick { .25, .5, .5 }, range = { -40, 90 }, origin = pick { { 0, 0 }, { -16, -16 }, { -1000.3, 77.7 }, { 150000, -90000 } } }
  options.spacing = options.size == 67 and .5 or nil
  local line = "karst.new" .. common.src(options)
  return math.random(4) == 1 and line or ("(function(w) w:set_data('ballast',('.'):rep(1<<20)) return w end)(%s)"):format(line)
end

-- Returns the failure, or nil and the last hash.
local function run(lines, steps, whole_only)
  local why, whole = play.run(lines, 1 << 29, true, steps)
  if why or whole_only then return why end
  local paged_why, paged = play.run(lines, tonumber(os.getenv("MEMORY") or 1 << 19), false)
  if paged_why then paged_why.paged = true return paged_why end
  for step = 2, #lines + 1 do
    common.did "paged"
    if paged[step] ~= whole[step] then return { kind = "paged", paged = true, text = "paging gave another world", step = math.min(step, #lines) } end
  end
  return nil, whole[#lines]
end

local function shrink(lines, why)
  common.counting = false
  local chunk, start = math.max(1, #lines // 3), os.clock()
  while os.clock() - start < 12 do
    local i, dropped = 2, false
    while i <= #lines and os.clock() - start < 12 do
      local try = table.move(lines, 1, i - 1, 1, {})
      table.move(lines, i + chunk, #lines, i, try)
      local got = run(try, nil, not why.paged)
      if got and got.kind == why.kind then lines, why, dropped = table.move(try, 1, got.step, 1, {}), got, true else i = i + chunk end
    end
    if chunk == 1 and not dropped then break end
    chunk = math.max(1, chunk // 2)
  end
  common.counting = true
  return lines, why
end

if arg[2] == "replay" then
  local lines = {}
  for l in io.lines(arg[3]) do if not l:match("^%-%-") then lines[#lines + 1] = l end end
  local why = run(lines)
  print(why and why.kind .. " at line " .. why.step .. ": " .. why.text or "holds")
  os.exit(not why, true)
end

local failures, shrunk, seeds, digest = 0, {}, 0, 0
for seed = tonumber(arg[2]), tonumber(arg[2]) + tonumber(arg[3]) - 1 do
  if os.clock() > tonumber(os.getenv("SECONDS_CPU") or "1e9") then break end
  math.randomseed(seed)
  local lines = { first_line(seed) }
  local why, hash = run(lines, tonumber(arg[4] or 50))
  seeds = seeds + 1
  for c in (hash or why.kind):gmatch(".") do digest = digest * 31 + c:byte() end
  if why then
    failures, lines = failures + 1, table.move(lines, 1, why.step, 1, {})
    shrunk[why.kind] = (shrunk[why.kind] or 0) + 1
    if shrunk[why.kind] <= tonumber(os.getenv("SHRINK") or 1) then lines, why = shrink(lines, why) end
    local file <close> = assert(io.open(("%s/fail-%s-%d.lua"):format(common.folder, why.kind, seed), "w"))
    file:write("-- ", why.text, "\n", table.concat(lines, "\n"), "\n")
    print(("seed %d %s (%d lines): %s <- %s"):format(seed, why.kind, #lines, why.text, lines[#lines]:sub(1, 60)))
    io.stdout:flush()
  end
  collectgarbage()
end

local held = {}
for what, n in pairs(common.checks) do held[#held + 1] = what .. "=" .. n end
table.sort(held)
print(("%d seeds, %d failed; %d steps, %d refused; digest %x; checks: %s"):format(seeds, failures, play.steps, play.refused, digest, table.concat(held, " ")))
if os.getenv("REASONS") then for reason, n in pairs(play.reasons) do print(n, reason) end end
os.exit(failures == 0, true)
