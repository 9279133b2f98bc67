vim.filetype.add({ extension = { rule = "rule" } })
vim.lsp.config("rulec", { cmd = { "rulec", "lsp" }, filetypes = { "rule" }, root_markers = { ".git" } })
vim.lsp.enable("rulec")
vim.lsp.inlay_hint.enable()
