-- Plays lines of Lua on a world, and checks it after each.
local common, edits, check, session = require "common", require "edits", require "invariants", require "session"
local dir, fail, did = common.folder, common.fail, common.did

local M = { steps = 0, refused = 0, reasons = {} }

local function same(what, a, b)
  for k in pairs(a) do if a[k] ~= b[k] then fail(what .. "-" .. k, "%s differs after %s", k, what) end end
  did(what)
end

-- The steps that are not one call of the world. `s` is the state of a game:
--   w        the world, and `mark` an earlier copy of it
--   twin     a world read from a file, which repeats each call until an undo or the like
--   session  a player who is connected, and `gone` one who was
--   record   each undo step's hashes before and after, and `at` the number of steps
--   thorough false while a game is played again in little memory: its hashes are compared instead
local function commands(s)
  local w, env = s.w, setmetatable({ rep = edits.rep }, { __index = _G })
  local function reach(what, step)
    did(what)
    if s.record[step][what] ~= w:hash() then fail(what, "%s gave %s, not %s", what, w:hash(), s.record[step][what]) end
  end
  -- Going to another state derives only what differs. Opening a file derives everything.
  local function jumped(what)
    s.twin = nil
    if not s.thorough then return end
    w:save(dir .. "/d.karst")
    same(what .. "-derived", check.derived(w), check.derived(karst.open(dir .. "/d.karst")))
  end
  local function adopt(twin)
    twin:confine() twin:auto_detach(s.auto_detach)
    s.twin = twin
    return twin
  end

  function env.UNDO(n) for _ = 1, n do if w:undo() then reach("undo", s.at) s.at = s.at - 1 end end jumped "undo" end
  function env.REDO(n) for _ = 1, n do if w:redo() then s.at = s.at + 1 reach("redo", s.at) end end jumped "redo" end
  function env.GROUND_UNDO() if w:undo { ground_only = true } then s.at = s.at - 1 end jumped "undo" end
  function env.MARK() s.mark = w:copy() end
  function env.REVERT()
    local was = w:hash()
    w:revert(s.mark)
    if w:hash() ~= s.mark:hash() then fail("revert", "revert gave another hash") end
    s:note(was) jumped "revert"
  end
  function env.MERGE(prefer, ...) -- Theirs has these edits since the mark.
    local was, theirs = w:hash(), s.mark:copy()
    for _, edit in ipairs { ... } do pcall(edit, theirs) end
    local ok, why = pcall(w.merge, w, s.mark, theirs, { prefer = prefer, force = true })
    if not ok then return fail("merge", "%s", why) end
    s:note(was) jumped "merge"
    if s.thorough then check.stack(w) end
  end
  function env.QUICKLOAD(ground)
    local was = w:hash()
    s.mark:save(dir .. "/b.karst", { ground_only = ground }) w:load(dir .. "/b.karst", { ground_only = ground })
    if not ground and w:hash() ~= s.mark:hash() then fail("load", "load gave another hash") end
    s:note(was) jumped "load"
  end

  function env.BACKGROUND(steps, edit) -- The edit comes while water's steps run on a worker.
    local was = w:hash()
    w:start_water(steps) pcall(edit, w) s:note(was) w:finish_water()
    s.twin = nil
  end

  function env.REOPEN()
    w:save(dir .. "/w.karst") karst.check(dir .. "/w.karst")
    local twin = adopt(karst.open(dir .. "/w.karst"))
    if not s.thorough then return end
    same("reopen", check.observe(w), check.observe(twin))
    check.closed(w, s.step) check.stack(w) check.roads(w) check.modifiers(w)
  end
  function env.IN_PLACE()
    w:save_in_place() karst.check(dir .. "/live.karst")
    did "in place"
    if adopt(karst.open(dir .. "/live.karst")):hash() ~= w:hash() then fail("in-place", "saving in place gave another hash") end
  end
  function env.CHANGES()
    w:save_changes(dir .. "/c.karst", s.mark) s.mark:save(dir .. "/b.karst")
    local twin = karst.open(dir .. "/b.karst")
    twin:load_changes(dir .. "/c.karst")
    did "changes"
    if adopt(twin):hash() ~= w:hash() then fail("changes", "a change file gave another hash") end
    w:save_changes(dir .. "/c.karst", s.mark, { ground_only = true })
    local dry, want = s.mark:copy(), w:copy()
    local ok, why = pcall(dry.load_changes, dry, dir .. "/c.karst", { ground_only = true })
    if not ok then return fail("dry-load", "%s", why) end
    if s.thorough then check.state(dry, s.step) end
    dry:reset_water() want:reset_water() dry:update_shores() want:update_shores()
    if dry:hash() ~= want:hash() then fail("dry-changes", "a ground-only change file gave other ground") end
  end

  function env.LEAVE()
    if s.session and s.session:settle() then s.gone = s.session end
    s.session = nil
  end
  function env.JOIN(again) -- The map is the mark, or the world as it is if that has another layout.
    env.LEAVE()
    s.session = again and s.gone and session.open(w, s.gone.map, s.gone.shown) or session.open(w, s.mark) or assert(session.open(w, w:copy()))
    s.gone = nil
  end
  function env.SUBMIT(command, answer)
    if not s.session then env.JOIN(true) end
    local was = w:hash()
    if not s.session:submit(command, answer) then s.session = nil end
    s.twin = nil
    s:note(was)
  end
  return env
end

-- Each change is one undo step.
local function note(s, was)
  local now = #s.w:history().undo
  if now > s.at + 1 then fail("steps", "one call made %d undo steps", now - s.at) end
  if now == s.at and s.w:hash() ~= was then fail("steps", "a change made no undo step") end
  if now > s.at then s.record[now] = { undo = was, redo = s.w:hash() } end
  s.at = now
end

local function count_refusal(message)
  did "refusal"
  if not common.counting then return end
  local reason = tostring(message):gsub("[-%d.]+", "#"):sub(1, 110)
  M.refused, M.reasons[reason] = M.refused + 1, (M.reasons[reason] or 0) + 1
end

-- One call of the world, which may be refused.
local function call(s, env, line, f)
  local w, was, name = s.w, s.w:hash(), line:match("^w:([%w_]+)")
  local outside = s.thorough and check.confined[name] and (name:match("spline") or not check.has_tunnels(w)) and check.unselected(w)
  local calm = name == "sculpt" and (line:match('"(hydraulic)"') or line:match('"(thermal)"') or line:match('"(smooth)"'))
  local low = s.thorough and calm and #w:splines() == 0 and check.lowest(w)
  local ok, message = pcall(f)
  if low then
    did "bounded"
    if check.lowest(w) < low - 2 then fail(calm, "%s cut %.1f m below the lowest ground", calm, low - check.lowest(w)) end
  end
  if outside then
    did "selection"
    if check.unselected(w) ~= outside then fail("selection", "ground outside the selection changed") end
  end
  if not ok then
    count_refusal(message)
    if w:hash() ~= was or #w:history().undo ~= s.at then fail("refusal", "a failed call changed the world: %s", message) end
  elseif name == "auto_detach" then s.auto_detach = tonumber(line:match("%d+"))
  elseif name ~= "tick_water" then s:note(was) end
  did("pieces of other edits", #w:take_pieces())

  if s.twin then
    env.w = s.twin pcall(f) did "twin"
    if s.twin:hash() ~= w:hash() then fail("twin", "the same call on the reopened world gave another hash") end
  end
end

-- Line 1 makes the world, which is then saved, and opened with `memory` as the cap of all worlds. `steps` more
-- lines are made up. Returns the failure, or nil and a list of what the world was after each line.
function M.run(lines, memory, thorough, steps)
  load("return " .. lines[1])():save(dir .. "/live.karst")
  local w = karst.open(dir .. "/live.karst", { memory = memory })
  local s = { w = w, mark = w:copy(), record = {}, at = 0, step = 1, auto_detach = 0, thorough = thorough, note = note }
  local env, states = commands(s), {}
  local ok, why = pcall(function()
    while lines[s.step + 1] or steps and s.step <= steps do
      s.step = s.step + 1
      if steps then
        lines[s.step] = edits.next_line(w)
        local file <close> = assert(io.open(dir .. "/last.lua", "w")) -- It survives a crash.
        file:write(table.concat(lines, "\n"), "\n")
      end
      local line, was = lines[s.step], w:hash()
      local f = assert(load(line, "=step", "t", env))
      if common.counting then M.steps = M.steps + 1 end
      env.w = w
      if line:sub(1, 2) == "w:" then call(s, env, line, f) else f() end
      if s.session and not s.session:tick() then s.session = nil end
      if thorough and w:hash() ~= was then check.state(w, s.step) end
      states[s.step] = w:hash()
    end
    states[s.step + 1] = check.glance(w)
    env.LEAVE() env.IN_PLACE() env.REOPEN() env.CHANGES() env.UNDO(999) env.REDO(999)
  end)
  if ok then return nil, states end
  if type(why) ~= "table" then why = { kind = "error", text = tostring(why) } end
  why.step = s.step
  return why
end

return M
