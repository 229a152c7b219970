local check, shell = require "support.check", require "support.shell"

local function page(name) return check.read((arg[0]:gsub("tests/cli/manual.lua$", "docs/" .. name))) end

check.case("every flag is in the manual", function()
  local manual, count = page("command-line.md"), 0
  for name in shell.ok("karst --help"):gmatch("\n  (%a+)") do
    for flag in shell.ok("karst " .. name .. " --help"):gmatch("\n  (%-%-[%a-]+)") do
      local short = flag == "--output" or flag == "--execute"
      assert(short or manual:find(flag, 1, true), "the manual lacks " .. flag)
      count = count + 1
    end
  end
  assert(count > 50)
end)
