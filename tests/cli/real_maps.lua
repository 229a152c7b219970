local check, shell = require "support.check", require "support.shell"

check.case("info gives the values of expected.tsv", function()
  local rows = 0
  for line in io.lines(check.data("expected.tsv")) do
    local cells = {}
    for cell in line:gmatch("[^\t]+") do cells[#cells + 1] = tonumber(cell) or cell end
    if cells[1] ~= "file" then
      local flags, want = " --encoding " .. cells[2], { table.unpack(cells, 3, 11) }
      for i = 12, #cells do
        local column, row, value = cells[i]:match("(%d+):(%d+):(.*)")
        flags, want[#want + 1] = ("%s --probe %s,%s"):format(flags, column, row), tonumber(value) or false
      end
      local info = shell.info(shell.quote(check.data(cells[1])) .. flags)
      local got = { info.width, info.height, info.min, info.max, info.mean, info.nodata_count, info.cell_x,
        info.cell_y, info.cell_unit, table.unpack(info.probes) }
      for i, value in ipairs(want) do
        check.near(got[i], value, 1e-6 * math.abs(tonumber(value) or 0), cells[1] .. ", value " .. i)
      end
      rows = rows + 1
    end
  end
  assert(rows > 20)
end)

check.case("a tunnel leaves the heights bit for bit", function()
  local raw = check.data("mountains_1024_le.raw")
  shell.ok("karst import " .. shell.quote(raw) .. " -o m.karst --range 0:200")
  local w = karst.open(check.path("m.karst"))
  local inside = { 481, w:height(481, 573) - 10, 573 }
  assert(w:is_solid(inside))
  w:dig{ at = { 440, inside[2], 573 }, to = { 520, inside[2], 573 }, radius = 3 }
  w:save(check.path("m.karst"))
  assert(not karst.open(check.path("m.karst")):is_solid(inside))
  local _, notes = shell.ok("karst export m.karst -o m.raw")
  assert(notes:find("volume edits") and check.read(check.path("m.raw")) == check.read(raw))
end)
