--- The subcommands of :Kodex that work on one note.
local servers = require("kodex.server")
local tell = servers.tell

---@type table<string, fun(server: kodex.Server, text: string, call: table)>
local M = {}

local STALE = { changed = true, unlikely = true, missing = true }

local function choose(items, prompt, describe, on_choice)
  vim.ui.select(items, { prompt = prompt, format_item = describe }, function(item)
    if item then
      on_choice(item)
    end
  end)
end

local function titled(note)
  return note.title
end

local function saying(message)
  return function()
    tell(message)
  end
end

--- The note on this line of the review list; else the one at the cursor, asking among several.
---@param on_note fun(note: { uuid: string, position: lsp.Position? }, mark: table)
local function with_note(server, on_note, prefers_stale)
  local entry = vim.bo.buftype == "quickfix" and vim.fn.getqflist()[vim.fn.line(".")]
  if entry and type(entry.user_data) == "table" and entry.user_data.uuid then
    return on_note({ uuid = entry.user_data.uuid }, entry.user_data)
  end
  server:marks(function(marks)
    local here = servers.on_line(marks, "extent")
    local stale = vim.tbl_filter(function(mark)
      return STALE[mark.condition]
    end, here)
    here = prefers_stale and #stale > 0 and stale or here
    local function use(mark)
      on_note({ uuid = mark.uuid, position = mark.range.start }, mark)
    end
    if #marks == 0 then
      tell("This file has no notes.")
    elseif #here == 1 then
      use(here[1])
    else
      choose(#here > 0 and here or marks, "Which note?", titled, use)
    end
  end)
end

--- `typed` if there is any; else one of `offered`, or a name that the user gives.
local function with_place(typed, prompt, offered, on_place)
  if typed ~= "" then
    return on_place(typed)
  end
  local function ask()
    vim.ui.input({ prompt = prompt .. ": " }, function(name)
      if name and vim.trim(name) ~= "" then
        on_place(vim.trim(name))
      end
    end)
  end
  if #offered == 0 then
    return ask()
  end
  choose(vim.list_extend(offered, { {} }), prompt, function(place)
    return place.address and ("%s (%s)"):format(place.address, place.detail) or "Another place…"
  end, function(place)
    if place.address then
      on_place(place.address)
    else
      ask()
    end
  end)
end

function M.validate(server, reason)
  with_note(server, function(note)
    note.note = reason
    server:execute("kodex.validate", note, function(result)
      tell(result.hint or "The note is confirmed.")
    end)
  end, true)
end

function M.diff(server)
  with_note(server, function(note)
    server:execute("kodex.showDiff", note)
  end, true)
end

function M.dismiss(server)
  with_note(server, function(note)
    server:call("complete_review", { uuid = note.uuid }, saying("It is off the review list."))
  end, true)
end

function M.edit(server)
  with_note(server, function(note)
    server:execute("kodex.edit", note)
  end)
end

function M.share(server)
  with_note(server, function(note)
    server:call("share_knowledge", { uuids = { note.uuid } }, function(result)
      local file = result.succeeded[1]
      tell(file.warning or ("Shared. Commit %s for the team to get it."):format(file.path))
    end)
  end)
end

local undoings = {}

local function remove(server, tool, arguments, undo_tool, undo_arguments, verb)
  with_note(server, function(note, mark)
    local uuid = { uuid = note.uuid }
    server:call(tool, vim.tbl_extend("error", uuid, arguments), function()
      table.insert(undoings, function()
        local back = saying(("“%s” is back."):format(mark.title))
        server:call(undo_tool, vim.tbl_extend("error", uuid, undo_arguments), back)
      end)
      tell(("%s “%s”. :Kodex undo brings it back."):format(verb, mark.title))
    end)
  end)
end

function M.retire(server, reason)
  local active = { status = "active" }
  remove(server, "mark_obsolete", { reason = reason }, "update_knowledge", active, "Retired")
end

function M.delete(server)
  remove(server, "forget", {}, "unforget", {}, "Deleted")
end

function M.undo()
  local undo = table.remove(undoings) or saying("No note has been retired or deleted.")
  undo()
end

--- A lost note's code may now be in another file, so any in the project is offered.
local function with_lost_note(server, on_note)
  server:list("get_review_queue", {}, function(items)
    local lost = vim.tbl_filter(function(item)
      return vim.iter(item.anchors):any(function(anchor)
        return anchor.state == "missing"
      end)
    end, items)
    local function use(item)
      on_note({ uuid = item.knowledge_uuid }, item)
    end
    if #lost == 0 then
      with_note(server, on_note)
    elseif #lost == 1 then
      use(lost[1])
    else
      choose(lost, "Which lost note?", titled, use)
    end
  end)
end

--- With no place typed, the cursor may be on the code that a lost note is to move to.
local function with_moving_note(server, has_place, on_note)
  if vim.bo.buftype == "quickfix" then
    return with_note(server, on_note)
  end
  server:marks(function(marks)
    local is_at_cursor = vim.iter(servers.on_line(marks, "extent")):any(function(mark)
      return has_place or mark.condition == "missing"
    end)
    if is_at_cursor then
      with_note(server, on_note, true)
    else
      with_lost_note(server, on_note)
    end
  end)
end

--- A note from a list may have lost several anchors, and they move one at a time.
local function with_moving_anchor(server, has_place, on_anchor)
  with_moving_note(server, has_place, function(note, mark)
    if mark.anchor then
      return on_anchor(note, mark, mark.anchor)
    end
    server:call("get_knowledge", { uuid = note.uuid }, function(whole)
      local lost = vim.tbl_filter(function(anchor)
        return anchor.state == "missing"
      end, whole.anchors)
      local names = vim.tbl_map(function(anchor)
        local file, name = anchor.source_file, anchor.qualified_name
        return name and name ~= file and (file .. "::" .. name) or file
      end, #lost > 0 and lost or whole.anchors)
      if #names < 2 then
        return on_anchor(note, mark, nil)
      end
      choose(names, "Which anchor moves?", tostring, function(name)
        on_anchor(note, mark, name)
      end)
    end)
  end)
end

function M.reanchor(server, target, call)
  local here = vim.lsp.buf_is_attached(0, server.client.id) and server:selection(call)
  with_moving_anchor(server, target ~= "", function(note, mark, anchor)
    local asked = { uuid = note.uuid, anchor = anchor }
    local function move(place)
      local done = saying(("“%s” is now on %s."):format(mark.title, place))
      server:execute("kodex.reanchor", vim.tbl_extend("error", asked, { target = place }), done)
    end
    local function offer(places)
      with_place(target, ("Re-anchor “%s” to"):format(mark.title), places, move)
    end
    local wanted = vim.tbl_extend("error", asked, { purpose = "anchor" })
    server:execute("kodex.suggest", wanted, function(found)
      if not here then
        return offer(found.places)
      end
      server:execute("kodex.subjects", here, function(result)
        local place = { address = result.subjects[1].address, detail = "here" }
        table.insert(found.places, call.range > 0 and 1 or #found.places + 1, place)
        offer(found.places)
      end)
    end)
  end)
end

function M.prove(server, test)
  with_note(server, function(note)
    server:execute("kodex.suggest", { uuid = note.uuid, purpose = "test" }, function(found)
      with_place(test, "The test that proves it", found.places, function(place)
        local done = saying(("The note is proved by %s."):format(place))
        server:execute("kodex.addProof", { uuid = note.uuid, target = place }, done)
      end)
    end)
  end)
end

local RULES = {
  { title = "Its code may be used only from", rule = "only_from", asks = true },
  { title = "Its code may not be used at all", rule = "only_from" },
  { title = "Its code changes together with", rule = "changes_together", asks = true },
  { title = "It is no rule any longer" },
}

function M.rule(server, target)
  with_note(server, function(note)
    choose(RULES, "Rule", titled, function(kind)
      local function set(place)
        choose({ "required", "advisory" }, "How strict is the rule?", tostring, function(level)
          local rule = { uuid = note.uuid, rule = kind.rule, target = place, enforce = level }
          server:execute("kodex.addRule", rule, function(result)
            local count = result.broken_count
            local broken = count and (" Uses that break it now: %d."):format(count) or ""
            tell("The rule is set." .. broken)
          end)
        end)
      end
      if kind.asks then
        with_place(target, kind.title, {}, set)
      elseif kind.rule then
        set(nil)
      else
        local lifted = { uuid = note.uuid, unrestricted = true, changes_together = false }
        server:call("update_knowledge", lifted, saying("The rule is lifted."))
      end
    end)
  end)
end

return M
