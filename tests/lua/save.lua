local check = require "support.check"

local function edited(height)
  local w = check.flat()
  w:write_heights({ 3, 4, 2, 1 }, { height, 7 })
  return w
end

check.case("a saved world opens equal, with no history", function()
  local w, path = edited(40000), check.path("größe 世界.karst")
  w:save(path)
  karst.check(path)
  local opened = karst.open(path)
  check.equal(opened:hash(), w:hash())
  check.equal(opened:read_heights{ 3, 4, 3, 1 }, { 40000, 7, 32768 })
  assert(not opened:undo())
end)

check.case("loading is one undo step", function()
  local w, path = edited(1), check.path("w.karst")
  edited(2):save(path)
  w:load(path)
  check.equal(w:hash(), edited(2):hash())
  assert(w:undo() and w:hash() == edited(1):hash())
end)

check.case("changes apply to their base alone", function()
  local path, other = check.path("w.karst-changes"), edited(2)
  edited(1):save_changes(path, check.flat())
  check.fails("another base", other.load_changes, other, path)
  check.fails("is a change file", karst.open, path)
  check.fails("is a world, not a change file", other.load_changes, other, check.path("w.karst"))
  check.fails("base must be a world", other.save_changes, other, path)
  other:load_changes(path, { base = check.flat() })
  check.equal(other:hash(), edited(1):hash())
end)

check.case("a game's data is saved", function()
  local w, path = check.flat(), check.path("data.karst")
  w:set_data("player", "a\0b")
  w:set_data("empty", "")
  w:save(path)
  w = karst.open(path)
  check.equal({ w:data_names(), w:data("player"), w:data("empty") }, { { "empty", "player" }, "a\0b", "" })
  w:set_data("player", nil)
  w:set_data("empty", nil)
  assert(w:data("player") == nil and w:hash() == check.flat():hash())
  check.fails("data must be a string", w.set_data, w, "player")
end)

check.case("failures name the file", function()
  local w = check.flat()
  check.fails("absent.karst: no such file", karst.open, check.path("absent.karst"))
  check.fails("absent/w.karst", w.save, w, check.path("absent/w.karst"))
  check.write(check.path("short.karst"), check.read(check.path("w.karst")):sub(1, -2))
  check.fails("short.karst is damaged", karst.open, check.path("short.karst"))
  check.fails("unknown key 'ground'", w.save, w, check.path("x.karst"), { ground = true })
end)

check.case("the ground is saved and loaded without the water", function()
  local w, wet, dry = check.flat(), check.path("wet.karst"), check.path("dry.karst")
  w:dig{ at = { 32, 0, 32 }, radius = 4 }
  local bowl = w:copy()
  w:pour{ at = { 32, -1, 32 }, volume = 20 }
  w:save(wet)
  w:save(dry, { ground_only = true })
  check.equal({ karst.open(wet):hash(), karst.open(dry):hash() }, { w:hash(), bowl:hash() })

  w:save_changes(check.path("dry.karst-changes"), check.flat(), { ground_only = true })
  local client = check.flat()
  client:load_changes(check.path("dry.karst-changes"))
  check.equal(client:hash(), bowl:hash())

  -- The water runs into a deeper pit. Loading the bowl then pushes it back up.
  w:dig{ at = { 32, -5, 32 }, radius = 3 }
  w:pour{ at = { 32, -1, 32 }, volume = 10 }
  w:flow(5)
  local deep, steps = w:hash(), #w:history().undo
  assert(w:water_level{ 32, -7, 32 })
  w:load(wet, { ground_only = true })
  assert(w:is_solid{ 32, -7, 32 } and not w:water_level{ 32, -7, 32 } and w:water_level{ 32, -3.5, 32 })
  check.near(w:water_volume(), 30, 0.001)
  assert(#w:history().undo == steps + 1 and w:undo() and w:hash() == deep)
  w:load(wet)
  check.near(w:water_volume(), 20, 0.001)
end)
