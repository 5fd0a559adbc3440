if vim.g.loaded_kodex then
  return
end
vim.g.loaded_kodex = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("kodex needs Neovim 0.11 or later.", vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command("Kodex", function(call)
  require("kodex").run(call)
end, {
  nargs = "*",
  range = true,
  desc = "Write, confirm, review and search the notes on your code",
  complete = function(typed, line)
    return require("kodex").complete(typed, line)
  end,
})

vim.api.nvim_create_autocmd({ "LspAttach", "LspDetach" }, {
  group = vim.api.nvim_create_augroup("kodex", {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "kodex" then
      local signs = require("kodex.signs")
      local act = event.event == "LspAttach" and signs.attach or signs.detach
      act(event.buf, client)
    end
  end,
})

if vim.g.kodex_enable ~= false and vim.g.kodex_enable ~= 0 then
  vim.lsp.enable("kodex")
end
