-- Spends one call of one caller, exactly as `Quota::bounded` and `Quota::spend` in gcra.rs do.
-- Times are in microseconds. The key holds when the caller will have all its calls back. Returns the wait, or nothing.
local interval, burst = tonumber(ARGV[1]), tonumber(ARGV[2])
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]

local function store(refilled_at)
  redis.call('SET', KEYS[1], string.format('%.0f', refilled_at), 'PX', math.ceil((refilled_at - now) / 1000) + 1)
end

local stored = tonumber(redis.call('GET', KEYS[1])) or now
if stored > now + burst then
  stored = now + burst
  store(stored)
end
local refilled_at = math.max(stored, now) + interval
local ahead = refilled_at - now
if ahead > burst then
  return ahead - burst
end
store(refilled_at)
return false
