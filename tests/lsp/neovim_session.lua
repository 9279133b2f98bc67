-- Edits parcel.rule as an author would, and prints what Neovim shows as JSON.
local seen = {}

local function wait(what, condition)
  assert(vim.wait(60000, condition, 10), "no " .. what)
end

local function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(text, "c") > 0, text)
end

vim.cmd.edit("parcel.rule")
wait("finding", function() return #vim.diagnostic.get(0) > 0 end)
local gap = vim.diagnostic.get(0)[1]
seen.finding = { gap.code, vim.fn.getline(gap.lnum + 1):sub(gap.col + 1, gap.end_col) }

go_to("運賃表")
vim.lsp.buf.code_action({ apply = true })
wait("fix", function() return #vim.diagnostic.get(0) == 0 end)
vim.lsp.buf.format({ timeout_ms = 60000 })

wait("hints", function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) == 2 end)
seen.hints = vim.tbl_map(function(hint) return hint.inlay_hint.label end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
table.sort(seen.hints)

go_to([[| \zsabroad]])
wait("token", function() return #(vim.lsp.semantic_tokens.get_at_pos() or {}) > 0 end)
seen.token = vim.lsp.semantic_tokens.get_at_pos()[1].type

go_to([[| \zsweight]])
vim.lsp.buf.hover()
wait("hover", function() return vim.b.lsp_floating_preview end)
seen.hover = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, -1, true)

vim.lsp.buf.rename("𠮷さ")
wait("rename", function() return vim.fn.getline("."):find("𠮷さ") end)
vim.cmd("silent wall")

go_to([[| \zsabroad]])
vim.lsp.buf.definition()
wait("jump", function() return vim.fn.expand("%:t") == "zones.rule" end)
seen.definition = vim.fn.getline(".")

io.stdout:write(vim.json.encode(seen))
