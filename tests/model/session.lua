-- A server on a world and one player's replica, over a network that loses, repeats and reorders packets.
local common = require "common"
local fail, did, grid = common.fail, common.did, common.grid

local session = {}
session.__index = session

-- The world's layout must stay the map's, and its game data and focus stay on the server.
local function shared_hash(w)
  local c = w:copy()
  c:clear_selection()
  for _, name in ipairs(c:data_names()) do c:set_data(name, nil) end
  c:reset_water() c:update_shores()
  return c:hash()
end

-- `shown` is what the player had before, if they come back. Returns nil if the map does not fit the world.
function session.open(w, map, shown)
  shown = shown or map:copy()
  local served, server = pcall(w.server, w, map, { detach = 40, max_radius = 20, budget = 1e7, tools = { "dig", "fill", "smooth_volume", "settle" } })
  local joined, replica = pcall(shown.replica, shown, map)
  if not (served and joined) then return nil end
  return setmetatable({ w = w, map = map, shown = shown, server = server, replica = replica, player = server:add_player(), dice = 1, late = {} }, session)
end

-- It has dice of its own, so that a replay meets the same losses.
function session:carry(deliver)
  self.dice = (self.dice * 1103515245 + 12345) % 2147483648
  local roll = (self.dice >> 8) % 20
  if roll > 1 then deliver() end
  if roll == 1 or roll == 2 then self.late[#self.late + 1] = deliver end
end

-- A tenth of a second. False once an edit has changed the layout, which ends a session.
function session:tick()
  local late = self.late
  self.late = {}
  for _, data in ipairs(self.replica:update(.1)) do self:carry(function() self.server:receive(self.player, data) end) end
  local ok, packets = pcall(self.server.update, self.server, .1)
  if not ok then
    if not tostring(packets):find("map") then fail("server", "%s", packets) end
    return false
  end
  for _, packet in ipairs(packets) do self:carry(function() self.replica:receive(packet.data) end) end
  for _, deliver in ipairs(late) do deliver() end
  return true
end

-- The player uses a tool, and the game answers. False if the session ended meanwhile.
function session:submit(command, answer)
  if not self:tick() then return false end
  if not pcall(self.replica.submit, self.replica, command) then return true end
  local report
  for _ = 1, 200 do
    if not self:tick() then return false end
    local request = self.server:next_request()
    if request then
      if answer == "amend" then request.command.at[2] = request.command.at[2] - 1 end
      report = select(2, pcall(self.server[answer], self.server, request.command))
    end
    local outcome = self.replica:next_outcome()
    if outcome then
      did "outcome"
      local want = type(report) == "table" and report.materials or {}
      if (outcome.verdict == "done") ~= (type(report) == "table") then fail("verdict", "the player was told %s", outcome.verdict) end
      for name, volume in pairs(#(type(report) == "table" and report.pieces or {}) == 0 and want or {}) do
        if math.abs((outcome.materials[name] or 0) - volume) > 1e-3 then fail("yield", "the player's %s is not the server's", name) end
      end
      return true
    end
  end
  fail("outcome", "a command got no answer in 20 s")
end

-- Once the server is left alone, the replica has its ground and plants, and its levels within 5 cm.
function session:settle()
  local quiet = 0
  for _ = 1, 600 do
    if not self:tick() then return false end
    local status = self.replica:status()
    quiet = status.ready == math.huge and status.pending == 0 and quiet + 1 or 0
    if quiet >= 30 then break end
  end
  did "replica"
  if shared_hash(self.shown) ~= shared_hash(self.w) then fail("replica", "the replica has other ground: %s", common.src(self.shown:diff(self.w)):sub(1, 300)) end
  grid(self.w, 10, function(x, z)
    local theirs = self.shown:water_layers(x, z)
    for _, layer in ipairs(self.w:water_layers(x, z)) do
      local found = layer.sea or layer.top - layer.bottom < .1
      for _, other in ipairs(theirs) do found = found or math.abs(other.top - layer.top) <= .05 end
      did "replica's water"
      if not found then fail("level", "the replica lacks the level %.2f at %g,%g", layer.top, x, z) end
    end
  end)
  return true
end

return session
