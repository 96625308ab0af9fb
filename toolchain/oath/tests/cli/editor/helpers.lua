-- What the tests do in Neovim. It runs before each of them, with the shipped settings.

-- Neovim 0.7 has all that the settings need, under older names.
vim.g.do_filetype_lua = 1
vim.lsp.start = vim.lsp.start or function(config)
  local running = vim.lsp.get_active_clients()[1]
  config.flags = { debounce_text_changes = 0 }
  vim.lsp.buf_attach_client(0, running and running.id or vim.lsp.start_client(config))
end
dofile(os.getenv('SETTINGS'))

-- The limit only turns a hang into a failure.
local PATIENCE = 120000

function Until(what, condition)
  if not vim.wait(PATIENCE, condition, 20) then
    error('gave up waiting for ' .. what .. ': ' .. vim.inspect(vim.diagnostic.get()))
  end
end

function Equal(found, wanted)
  assert(vim.deep_equal(found, wanted), vim.inspect(found) .. ' is not ' .. vim.inspect(wanted))
end

function Holds(text, part)
  assert(text:find(part, 1, true), 'no `' .. part .. '` in ' .. text)
end

function Client()
  return (vim.lsp.get_clients or vim.lsp.get_active_clients)()[1]
end

function Open(file)
  vim.cmd('edit ' .. vim.fn.fnameescape(file))
  vim.bo.filetype = 'oath'
  Until('the server', function() return Client() and Client().initialized end)
end

function Text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n')
end

-- Puts the cursor at the first `text`, and returns its line and byte from 0.
function Find(text)
  for line, content in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, true)) do
    local start = content:find(text, 1, true)
    if start then
      vim.api.nvim_win_set_cursor(0, { line, start - 1 })
      return line - 1, start - 1
    end
  end
  error('no `' .. text .. '` in ' .. Text())
end

function Replace(old, new)
  local line, byte = Find(old)
  vim.api.nvim_buf_set_text(0, line, byte, line, byte + #old, { new })
end

-- Waits for a diagnostic that starts at `text` and says `words`.
function Marked(text, words)
  local line, byte = Find(text)
  local found
  Until(words .. ' at ' .. text, function()
    for _, it in ipairs(vim.diagnostic.get(0)) do
      if it.lnum == line and it.col == byte and it.message:find(words, 1, true) then found = it end
    end
    return found ~= nil
  end)
  return found
end

function Ask(method, text, more)
  Find(text)
  local params = vim.lsp.util.make_position_params(0, 'utf-16')
  params.range = { start = params.position, ['end'] = params.position }
  params = vim.tbl_extend('force', params, more or {})
  local reply = vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, PATIENCE)[Client().id]
  assert(not reply.error, vim.inspect(reply.error))
  return reply.result
end

-- Waits until the hover at `text` says `words`.
function Hover(text, words)
  local said = ''
  Until('a hover with ' .. words, function()
    local hover = Ask('hover', text)
    said = hover and hover.contents.value or ''
    return said:find(words, 1, true) ~= nil
  end)
  return said
end

-- Where a location is, as Neovim reads it: the file's name, the line and the text from there on.
function Spot(location)
  local item = vim.lsp.util.locations_to_items({ location }, 'utf-16')[1]
  return vim.fn.fnamemodify(item.filename, ':t') .. ':' .. item.lnum .. ' ' .. item.text:sub(item.col)
end

function Act(text, title)
  for _, action in ipairs(Ask('codeAction', text, { context = { diagnostics = {} } })) do
    if action.title:find(title, 1, true) then
      return vim.lsp.util.apply_workspace_edit(action.edit, 'utf-16')
    end
  end
  error('no action ' .. title)
end
