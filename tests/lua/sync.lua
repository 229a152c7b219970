-- A server and a replica from a script.
local check = require "support.check"

local function exchange(server, player, replica, answer)
  for _ = 1, 10 do
    for _, data in ipairs(replica:update(0.1)) do server:receive(player, data) end
    for request in function() return server:next_request() end do answer(request) end
    for _, packet in ipairs(server:update(0.1)) do replica:receive(packet.data) end
  end
end

check.case("a dig shows at once, and is kept, changed or taken back", function()
  local w, shown = check.flat(), check.flat()
  local server, replica = w:server(w), shown:replica(shown)
  local player = server:add_player()
  for tag = 1, 3 do check.equal(replica:submit{ at = { 10 * tag, 0, 10 }, radius = 1, tag = tag }, tag) end
  replica:submit{ tool = "smooth_volume", at = { 10, 0, 10 }, radius = 1 }
  check.equal(shown:is_solid{ 20, -0.5, 10 }, false)
  exchange(server, player, replica, function(request)
    check.equal(request.player, player)
    request.command.at[3] = 20
    if request.command.tag == 1 then server:accept() elseif request.command.tag == 2 then server:refuse() else server:amend(request.command) end
  end)
  check.equal({ shown:is_solid{ 10, -0.5, 10 }, shown:is_solid{ 20, -0.5, 10 }, shown:is_solid{ 30, -0.5, 10 }, shown:is_solid{ 30, -0.5, 20 } },
    { false, true, true, false })
  check.equal(shown:hash(), w:hash())

  local verdicts, dug = {}, 0
  for outcome in function() return replica:next_outcome() end do
    verdicts[outcome.id] = outcome.verdict
    for _, volume in pairs(outcome.materials) do dug = dug - volume end
  end
  check.equal(verdicts, { "done", "refused", "done", "forbidden" })
  check.near(dug, 4 / 3 * math.pi, 0.4, "two half balls")
  check.equal(replica:status().connection, "live")
  check.equal(server:status(player).materials, replica:status().materials)
  server:remove_player(player)
  check.equal(server:status(player), nil)
end)

check.case("a piece reaches the player, and the ends keep their worlds alive", function()
  local w = check.flat()
  w:fill{ at = { 30, 0, 30 }, to = { 30, 5, 30 }, radius = 0.6 }
  local server, replica = w:copy():server(w, { tools = { "dig" } }), w:copy():replica(w, { viewer = { 30, 2, 30 } })
  collectgarbage()
  local player, piece = server:add_player(), server:run{ at = { 30, 1.5, 30 }, radius = 1.2, detach = 50 }.pieces[1]
  local id = server:add_piece(piece, piece.center)
  server:move_piece(id, { 1, 2, 3 }, { 0, 0, 0, 1 })
  exchange(server, player, replica, error)
  local event = replica:next_piece()
  check.equal({ event.id, event.kind, event.at, event.piece.volume }, { id, "added", { 1, 2, 3 }, piece.volume })
  server:remove_piece(id)
  exchange(server, player, replica, error)
  check.equal(replica:next_piece().kind, "removed")
end)

check.case("mistakes are named", function()
  local w = check.flat()
  local server = w:server(w)
  check.fails("must be a volume tool", w.server, w, w, { tools = { "blast" } })
  check.fails("must be a packet", server.receive, server, server:add_player(), 5)
  check.equal(server:receive(1, "noise"), false)
  check.fails("with a colon", server.add_player, w)
  do local _ <close> = server end
  check.fails("open karst.server", server.add_player, server)
end)
