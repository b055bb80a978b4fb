-- Trains a profile of Lua on other work than mixed.lua's: a report from a made-up log, and edit distances.
local function distance(from, to)
  local above = {}
  for j = 0, #to do above[j] = j end
  for i = 1, #from do
    local row = { [0] = i }
    for j = 1, #to do
      row[j] = math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (from:byte(i) == to:byte(j) and 0 or 1))
    end
    above = row
  end
  return above[#to]
end

local users = {}
for i = 1, 40000 do
  local line = string.format("user%d /page/%o.html %.2f", i * i % 97, i * 31 % 1009, math.sqrt(i))
  local name, page, seconds = line:match("^(%w+) (%S+) ([%d.]+)$")
  users[name] = users[name] or { minutes = 0.0, pages = {} }
  users[name].minutes = users[name].minutes + tonumber(seconds) / 60
  table.insert(users[name].pages, (page:gsub("%.html$", "")))
end

local total = 0.0
for name, user in pairs(users) do
  table.sort(user.pages, function(a, b) return #a < #b or #a == #b and a < b end)
  for i = 1, 100 do total = total + distance(name, user.pages[i]) * user.minutes end
end
print(math.floor(total / 1000))
