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

check.case("the Lua example runs", function()
  check.write(check.path("example.lua"), page("lua.md"):match("```lua\n(.-)```"))
  shell.ok("karst run example.lua")
  check.equal(shell.files(), "example.lua\nhills.karst\ntunnel.glb\n")
end)

check.case("the first examples of digging and the generator run", function()
  for _, name in ipairs{ "digging.md", "generator.md" } do
    check.write(check.path("example.lua"), page(name):match("```lua\n(.-)```") .. "assert(w:info().edits)")
    shell.ok("karst run example.lua")
  end
end)
