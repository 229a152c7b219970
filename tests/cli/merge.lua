-- karst merge and karst diff, by themselves and as the drivers of real git.
local check, shell = require "support.check", require "support.shell"

local function edit(from, to, change)
  local w = karst.open(check.path(from))
  change(w)
  w:save(check.path(to))
end
local function dig(x) return function(w) w:dig { at = { x, 0, 20 }, radius = 2 } end end
local function fill(x) return function(w) w:fill { at = { x, 0, 20 }, radius = 2 } end end
local function solid(file, x, y) return karst.open(check.path(file)):is_solid { x, y, 20 } end

check.flat():save(check.path "base.karst")

check.case("the exit status tells conflicts from failures", function()
  edit("base.karst", "a.karst", dig(10))
  edit("base.karst", "b.karst", dig(40))
  edit("base.karst", "c.karst", fill(10))
  check.equal(shell.ok "karst merge base.karst a.karst b.karst -o ab.karst", "")
  assert(not solid("ab.karst", 10, -1) and not solid("ab.karst", 40, -1))

  local status, out = shell.run "karst merge base.karst a.karst c.karst -o ac.karst"
  assert(status == 1 and out:find "^conflict 1: volume edits at x 7%.%d to 12%.%d, y %-2%.%d to 2%.%d, z 17%.%d to 22%.%d; kept ours\n$", out)
  assert(not solid("ac.karst", 10, -1))
  status, out = shell.run "karst merge base.karst a.karst c.karst -o ca.karst --except 1"
  assert(status == 1 and out:find "kept theirs" and solid("ca.karst", 10, 1))

  shell.fails(2, "missing.karst", "karst merge base.karst a.karst missing.karst -o x.karst")
  shell.fails(2, "would overwrite the input", "karst merge base.karst a.karst b.karst -o b.karst")
  shell.fails(2, "--except", "karst merge base.karst a.karst c.karst -o x.karst --except one")
  karst.new { preset = "hills", size = 129 }:save(check.path "other.karst")
  shell.fails(2, "theirs is another map than the base", "karst merge base.karst a.karst other.karst -o x.karst")
  assert(not shell.files():find "x.karst")
  assert(shell.run "karst merge base.karst a.karst other.karst -o x.karst --force" < 2 and shell.files():find "x.karst")
  assert(shell.ok("karst diff base.karst a.karst"):find "^ground dug at x ")
  check.equal(shell.ok "karst diff a.karst a.karst", "")
end)

check.case("git merges two branches, with the manual's lines", function()
  local page = check.read(arg[0]:gsub("tests/cli/merge.lua$", "docs/merging.md"))
  local function git(line)
    return ([[export PATH="${KARST%%/*}:$PATH" HOME="$PWD" GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_NAME=a
      export GIT_AUTHOR_EMAIL=a@example.com GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a@example.com; cd repo && %s]]):format(line)
  end
  local function commit(branch, change)
    shell.ok(git("git checkout -q -B " .. branch .. " start"))
    edit("repo/w.karst", "repo/w.karst", change)
    shell.ok(git("git commit -qam " .. branch))
  end
  shell.ok "mkdir repo && cp base.karst repo/w.karst"
  shell.ok(git("git init -q && " .. assert(page:match "```[a-z]*\n(echo [^`]*)\n```")))
  shell.ok(git "git add -A && git commit -qm start && git tag start")
  commit("pile", fill(10))
  commit("east", dig(40))
  commit("west", dig(10))

  shell.ok(git "git merge -q --no-edit east")
  assert(not solid("repo/w.karst", 10, -1) and not solid("repo/w.karst", 40, -1))
  check.equal(shell.ok(git "git status --porcelain"), "")
  assert(shell.ok(git "git diff HEAD^ HEAD"):find "^diff %-%-karst w.karst\nground dug at x 3%d")
  assert(shell.ok(git "git show --ext-diff start"):find "world added")

  local status, out = shell.run(git "git merge pile")
  assert(status == 1 and out:find "conflict 1: volume edits", out)
  check.equal(shell.ok(git "git status --porcelain"), "UU w.karst\n")
  assert(shell.ok(git "git diff --cached"):lower():find "unmerged")
  assert(not solid("repo/w.karst", 10, -1))
end)
