-- Runs the karst command, which $KARST names, in the test's empty folder.
local check = require "support.check"
local shell = {}

function shell.quote(text) return "'" .. text:gsub("'", [['\'']]) .. "'" end

-- Returns the exit status, standard output and standard error. `karst` in the line is the command.
function shell.run(line)
  local _, how, status = os.execute(([[cd %s && karst() { "$KARST" "$@"; } && { %s
    } >.out 2>.err]]):format(shell.quote(arg[1]), line))
  assert(how == "exit", line .. " was ended by a signal")
  return status, check.read(check.path(".out")), check.read(check.path(".err"))
end

function shell.ok(line)
  local status, out, err = shell.run(line)
  if status ~= 0 then error(("%s: exit %d: %s"):format(line, status, err), 2) end
  return out, err
end

-- The line must end with `want`, print nothing, and give one line with `words` besides its notes.
function shell.fails(want, words, line)
  local status, out, err = shell.run(line)
  local message = ("\n" .. err):gsub("\nnote: [^\n]*", "")
  if status ~= want or out ~= "" or not message:find(words, 1, true) or not message:find("^\n[^\n]+\n$") then
    error(("%s: exit %d, %q, %q; want exit %d and %q"):format(line, status, out, err, want, words), 2)
  end
end

-- The object that `karst info --json` prints, with false for null.
function shell.info(arguments)
  local text = shell.ok("karst info --json " .. arguments)
  text = text:gsub("%[", "{"):gsub("%]", "}"):gsub('("[%w_]+"):', "[%1]="):gsub("null", "false")
  return assert(load("return " .. text))()
end

function shell.files() return shell.ok("ls") end

return shell
