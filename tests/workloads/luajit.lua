-- Prints the same with LuaJIT's compiler and without. It has hot loops, calls into C, and errors that unwind C frames.
local ffi = require("ffi")
local bit = require("bit")

local hash = 0
for i = 1, 3000000 do
  hash = bit.bxor(bit.rol(hash, 5), i % 7 == 0 and i * 3 or i)
end
print(hash)

local words = {}
for i = 1, 50000 do
  words[i] = string.format("%x:%.3f", i * 7919 % 65521, math.sqrt(i))
end
table.sort(words)
print(words[1], words[25000], #table.concat(words):gsub("%d+", string.reverse))

local caught = 0
for i = 1, 2000 do
  local function fail() error({ code = i }) end
  local ok, problem = pcall(table.sort, { 3, 2, 1 }, fail)
  assert(not ok and problem.code == i)
  caught = caught + coroutine.wrap(function() return select(2, pcall(string.gsub, "a", "a", fail)).code end)()
end
assert(caught == 2000 * 2001 / 2)

ffi.cdef("void qsort(void *, size_t, size_t, int (*)(const int *, const int *)); double hypot(double, double);")
local numbers = ffi.new("int[1000]")
for i = 0, 999 do
  numbers[i] = i * 37 % 1000
end
ffi.C.qsort(numbers, 1000, 4, function(left, right) return left[0] - right[0] end)
for i = 0, 999 do
  assert(numbers[i] == i and ffi.C.hypot(3 * i, 4 * i) == 5 * i)
end
print(2ULL ^ 63 / 3)
