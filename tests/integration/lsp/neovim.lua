-- Edits a var file without saving, waits for the diagnostic, and applies its quick fix.
local function wait_until(description, condition)
  assert(vim.wait(60000, condition, 10), "timed out waiting for " .. description)
end

local function get_current_line()
  return vim.api.nvim_get_current_line()
end

local function run_test()
  vim.cmd.edit(vim.fn.fnameescape("my envs/prod.tfvars"))
  wait_until("the server", function() return #vim.lsp.get_clients({ bufnr = 0, name = "poolint" }) == 1 end)
  vim.cmd("%substitute/NoSchedule/NO_SCHEDULE/")
  wait_until("a diagnostic", function() return #vim.diagnostic.get(0) == 1 end)
  local diagnostic = vim.diagnostic.get(0)[1]
  io.write(("%s on `%s`\n"):format(diagnostic.code, get_current_line():sub(diagnostic.col + 1, diagnostic.end_col)))
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
  wait_until("the fix", function() return #vim.diagnostic.get(0) == 0 end)
  io.write(("%s\nunsaved: %s\n"):format(get_current_line(), vim.bo.modified))
end

vim.schedule(function()
  local ok, error_message = pcall(run_test)
  io.write(ok and "" or error_message)
  vim.cmd(ok and "quitall!" or "cquit!")
end)
