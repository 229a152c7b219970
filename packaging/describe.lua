-- Writes the man page and the shell completions from what the command's --help says.
-- Run: karst run describe.lua PATH_OF_KARST TEMPLATE_FOLDER OUTPUT_FOLDER
local program, templates, output = arg[1], arg[2], arg[3]

---@class Option
---@field flag string
---@field short string|nil
---@field form string What its value looks like; empty for a switch.
---@field choices string|nil The values that it takes, with spaces between.
---@field help string

---@class Command
---@field name string
---@field summary string
---@field synopsis string
---@field options Option[]

---@param words string
---@return string
local function ask(words)
  local pipe = assert(io.popen(('"%s" %s'):format(program, words)))
  local text = pipe:read("a")
  assert(pipe:close(), "karst " .. words .. " failed")
  return text
end

---@param help string
---@return Option[]
local function read_options(help)
  local options = {}
  -- The text of a long flag stands on the next line.
  for line in help:gsub("\n    +", "  "):gmatch("\n  (%-%-[^\n]*)") do
    local flag, form, text = line:match("^(%S+) ?(%S*) +(%S.*)$")
    assert(flag, "cannot read this line of help: " .. line)
    local listed = form:match("^[%l%d|_-]+$") and form:gsub("|", " ") or nil
    options[#options + 1] =
      { flag = flag, short = text:match("(%-%l) for short"), form = form, choices = listed, help = text }
  end
  return options
end

---@return Command[]
local function read_commands()
  local commands = {}
  for name, summary in ask("--help"):gmatch("\n  (%l+) +([^\n]+)") do
    local help = ask(name .. " --help")
    commands[#commands + 1] = {
      name = name,
      summary = summary,
      synopsis = assert(help:match("^usage: ([^\n]+)")),
      options = read_options(help),
    }
  end
  assert(#commands > 0, "karst --help lists no commands")
  return commands
end

---@param name string
---@param values table<string, string>
---@return string
local function from_template(name, values)
  local file <close> = assert(io.open(templates .. "/" .. name))
  return (file:read("a"):gsub("@(%u+)@", values))
end

---@param option Option
---@return boolean
local function takes_path(option)
  return option.form:find("FILE") ~= nil or option.form:find("FOLDER") ~= nil
end

---@param text string
---@return string
local function roff(text)
  return "\\&" .. text:gsub("\\", "\\e"):gsub("%-", "\\-")
end

---@param commands Command[]
---@return string
local function man_page(commands)
  local lines = {}
  for _, command in ipairs(commands) do
    local synopsis = roff(command.synopsis):gsub("   or   ", "\n.br\n")
    local summary = roff((command.summary:gsub("^%l", string.upper)))
    lines[#lines + 1] = (".SS %s\n\\fB%s\\fR\n.PP\n%s."):format(command.name, synopsis, summary)
    for _, option in ipairs(command.options) do
      if option.flag ~= "--help" and option.flag ~= "--threads" then
        lines[#lines + 1] =
          (".TP\n\\fB%s\\fR \\fI%s\\fR\n%s"):format(roff(option.flag), roff(option.form), roff(option.help))
      end
    end
  end
  local version = ask("--version"):match("[^\n]+")
  return from_template("karst.1.in", { VERSION = version, COMMANDS = table.concat(lines, "\n") })
end

---@param commands Command[]
---@return string
local function bash(commands)
  local names, flags, values = {}, {}, {}
  for _, command in ipairs(commands) do
    local own = {}
    for _, option in ipairs(command.options) do
      own[#own + 1] = option.flag
      if option.form ~= "" and not takes_path(option) then
        values[#values + 1] = ("      '%s %s') words='%s' ;;"):format(command.name, option.flag, option.choices or "")
      end
    end
    names[#names + 1] = command.name
    flags[#flags + 1] = ("      %s) words='%s' ;;"):format(command.name, table.concat(own, " "))
  end
  return from_template("karst.bash.in",
    { NAMES = table.concat(names, " "), FLAGS = table.concat(flags, "\n"), VALUES = table.concat(values, "\n") })
end

---@param text string
---@return string
local function quoted(text)
  return "'" .. text:gsub("'", "'\\''") .. "'"
end

---@param commands Command[]
---@return string
local function zsh(commands)
  local names, cases = {}, {}
  for _, command in ipairs(commands) do
    local specs = {}
    for _, option in ipairs(command.options) do
      local action = option.choices and "(" .. option.choices .. ")" or takes_path(option) and "_files" or " "
      local value = option.form == "" and "" or (":%s:%s"):format(option.form:gsub(":", "\\:"), action)
      local rest = "[" .. option.help:gsub("[][:]", "\\%0") .. "]" .. value
      specs[#specs + 1] = quoted(option.flag .. (value == "" and "" or "=") .. rest)
      specs[#specs + 1] = option.short and quoted(option.short .. rest)
    end
    names[#names + 1] = quoted(command.name .. ":" .. command.summary)
    cases[#cases + 1] = ("  %s) _arguments %s '*:file:_files' ;;"):format(command.name, table.concat(specs, " \\\n    "))
  end
  return ([[
#compdef karst
local -a names=(%s)
if (( CURRENT == 2 )); then
  _describe command names
  return
fi
shift words
(( CURRENT-- ))
case $words[1] in
%s
esac
]]):format(table.concat(names, "\n  "), table.concat(cases, "\n"))
end

---@param commands Command[]
---@return string
local function fish(commands)
  local lines = {}
  for _, command in ipairs(commands) do
    lines[#lines + 1] =
      ("complete -c karst -n __fish_use_subcommand -f -a %s -d %s\n"):format(command.name, quoted(command.summary))
    for _, option in ipairs(command.options) do
      local value = option.form == "" and "" or takes_path(option) and " -r" or " -x"
      lines[#lines + 1] = ("complete -c karst -n '__fish_seen_subcommand_from %s' -l %s%s%s%s -d %s\n"):format(
        command.name, option.flag:sub(3), option.short and " -s " .. option.short:sub(2) or "", value,
        option.choices and " -a " .. quoted(option.choices) or "", quoted(option.help))
    end
  end
  return table.concat(lines)
end

local commands = read_commands()
for name, write in pairs{ ["karst.1"] = man_page, ["karst.bash"] = bash, _karst = zsh, ["karst.fish"] = fish } do
  local text = write(commands)
  local file = assert(io.open(output .. "/" .. name, "w"))
  assert(file:write(text))
  assert(file:close())
end
