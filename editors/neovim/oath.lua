-- Put this file in ~/.config/nvim/plugin/. It needs Neovim 0.8 or later, and `oath` on the PATH.
vim.filetype.add({ extension = { oath = 'oath' } })
vim.api.nvim_create_autocmd('FileType', {
  pattern = 'oath',
  callback = function()
    vim.bo.commentstring = '; %s'
    vim.bo.lisp = true
    vim.lsp.start({ name = 'oath', cmd = { 'oath', 'lsp' } })
  end,
})
