--- The :Kodex command.
local servers = require("kodex.server")
local signs = require("kodex.signs")
local tell = servers.tell

local M = {}

local function quickfix_entry(item, root)
  local stale = vim.iter(item.anchors):find(function(anchor)
    return anchor.state == "changed" or anchor.state == "missing"
  end)
  local anchor = stale or item.anchors[1]
  local is_quiet = item.kind == "stale"
    and vim.iter(item.anchors):all(function(each)
      return each.state ~= "missing" and (each.state ~= "changed" or each.relevance == "unlikely")
    end)
  return {
    filename = anchor and vim.fs.joinpath(root, anchor.source_file),
    lnum = anchor and anchor.line,
    text = ("%s (%s)"):format(item.title, is_quiet and "probably unaffected" or item.reason),
    user_data = { uuid = item.knowledge_uuid, title = item.title },
  }
end

local function describe(note)
  local anchor = note.anchors[1]
  local place = anchor and (" (%s, %s)"):format(anchor.label, anchor.state) or ""
  return ("[%s] %s%s"):format(note.type, note.title, place)
end

--- Go to a note's code; a note that has none opens by itself.
local function visit(server, note, root)
  local anchor = vim.iter(note.anchors):find(function(candidate)
    return candidate.state == "fresh" or candidate.state == "changed"
  end)
  if not anchor then
    return server:execute("kodex.edit", { uuid = note.uuid })
  end
  local start = { line = math.max(anchor.line - 1, 0), character = 0 }
  local uri = vim.uri_from_fname(vim.fs.joinpath(root, anchor.source_file))
  vim.lsp.util.show_document({ uri = uri, range = { start = start, ["end"] = start } }, "utf-16")
  vim.fn.search("\\V" .. vim.fn.escape(anchor.label, "\\"), "c", anchor.line)
end

---@type table<string, fun(server: kodex.Server, text: string, call: table)>
local subcommands = vim.tbl_extend("error", {}, require("kodex.acts"))

function subcommands.learn(server, title, call)
  local argument = server:selection(call)
  argument.title = title ~= "" and title or nil
  server:execute("kodex.learn", argument, function(result)
    if result.status ~= "draft" then
      tell(("The note is saved, on %s."):format(result.anchors[1].label))
    end
  end)
end

function subcommands.why(server, target, call)
  server:execute("kodex.why", target ~= "" and { target = target } or server:selection(call))
end

function subcommands.next(server)
  signs.jump(server, 1)
end

function subcommands.prev(server)
  signs.jump(server, -1)
end

function subcommands.notes(server)
  server:marks(function(marks)
    local mark = servers.on_line(marks, "range")[1]
    server:execute("kodex.showNotes", { position = mark and mark.range.start or server:cursor() })
  end)
end

function subcommands.review(server)
  server:list("get_review_queue", {}, function(items, root)
    if #items == 0 then
      return tell("No note needs review.")
    end
    local entries = vim.tbl_map(function(item)
      return quickfix_entry(item, root)
    end, items)
    vim.fn.setqflist({}, " ", { title = "kodex review", items = entries })
    vim.cmd.copen()
  end)
end

function subcommands.search(server, query)
  local function offer(notes, root)
    if #notes == 0 then
      return tell("No note matches.")
    end
    vim.ui.select(notes, { prompt = "Notes", format_item = describe }, function(note)
      if note then
        visit(server, note, root)
      end
    end)
  end
  if query == "" then
    server:list("recall", {}, offer)
  else
    server:call("search_knowledge", { query = query, k = 30 }, function(found, root)
      offer(found.items, root)
    end)
  end
end

local function names()
  local all = vim.tbl_keys(subcommands)
  table.sort(all)
  return all
end

---@param call vim.api.keyset.create_user_command.command_args
function M.run(call)
  local name, text = vim.trim(call.args):match("^(%S*)%s*(.*)$")
  if not subcommands[name] then
    local unknown = name == "" and "" or ("There is no :Kodex %s. "):format(name)
    local message = ("%sUse :Kodex with one of %s."):format(unknown, table.concat(names(), ", "))
    return tell(message, vim.log.levels.ERROR)
  end
  local server = servers.current()
  if server then
    subcommands[name](server, text, call)
  end
end

function M.complete(typed, line)
  if line:match("Kodex%s+%S+%s") then
    return {}
  end
  return vim.tbl_filter(function(name)
    return vim.startswith(name, typed)
  end, names())
end

return M
