-- One step on one handle. The handle is a hash; the index is a sorted set of live ids, by expiry.
-- INDEX:caller:HOLDER is the same for the ids that count towards one caller's share, and
-- INDEX:removed has the latest handles to be removed.
--
--   step         ARGV[5] onwards                         answer
--   create       format, value, capacity, holder, share  nil, or if full, the milliseconds to wait
--   was_removed                                          1 if this owner removed it, or 0
--   read                                                 format, revision and value
--   write        revision, value                         1, or 0 if the revision has changed
--   delete       revision, removals to remember          1, or 0 if the revision has changed
--
-- The last three answer nil if the handle is unknown, expired or another owner's.
--
-- Redis does not undo a script that fails midway, and an error reply must mean that the value is as
-- it was. So in `write` and `delete`, one command changes the handle, and it comes last.
--
-- A full Redis refuses a command that takes memory only if it is the script's first write. So
-- `create` and `write` begin with such a command, and are refused. `read` and `delete` begin with
-- PEXPIRE and ZREM, which take none, and still work.
local handle, index = KEYS[1], KEYS[2]
local step, id, owner, lifetime = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
local removed, removal = index .. ':removed', id .. ':' .. owner
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function held_by(holder)
  return index .. ':caller:' .. holder
end

-- The set that a stored handle counts in, or nil if it is gone. Release 0.1 wrote no holder.
local function share_with(key)
  local names = redis.call('HMGET', key, 'holder', 'owner')
  local holder = names[1] or names[2]
  return holder and held_by(holder)
end

-- Adds a member to a sorted set, and keeps the set until the member's expiry at least.
local function list(set, member, expiry)
  redis.call('ZADD', set, expiry, member)
  if redis.call('PTTL', set) < expiry - now then
    redis.call('PEXPIRE', set, expiry - now)
  end
end

local function renew()
  local share = share_with(handle)
  redis.call('PEXPIRE', handle, lifetime)
  list(index, id, now + lifetime)
  list(share, id, now + lifetime)
end

-- Release 0.1 lists a handle only in the index. So once in each lifetime we walk the index, and
-- list every handle in its share. One `create` does a part of that, so as not to hold Redis up.
local function count_older_handles()
  local progress = index .. ':counted'
  local cursor = redis.call('GET', progress) or '0'
  if cursor == 'all' then
    return
  end
  local scan = redis.call('ZSCAN', index, cursor, 'COUNT', 1000)
  local next_cursor, found = scan[1], scan[2]
  for i = 1, #found, 2 do
    local share, expiry = share_with(index .. ':' .. found[i]), tonumber(found[i + 1])
    if share and expiry > now then
      list(share, found[i], expiry)
    end
  end
  redis.call('SET', progress, next_cursor == '0' and 'all' or next_cursor, 'PX', lifetime + 1)
end

-- The milliseconds until a set has fewer than `most` live ids, or 0 if it has already. It may
-- still list expired ones, so it is full if its `most` latest are all live.
local function wait_for_room(set, most)
  if most == 0 then
    return math.max(lifetime, 1)
  elseif redis.call('ZCARD', set) < most then
    return 0
  end
  local expiry = tonumber(redis.call('ZRANGE', set, -most, -most, 'WITHSCORES')[2])
  return math.max(expiry - now, 0)
end

if step == 'create' then
  -- The step may be sent twice, if the first answer was lost.
  if redis.call('EXISTS', handle) == 1 then
    return false
  end
  count_older_handles()
  local holder = ARGV[8]
  local for_store = wait_for_room(index, tonumber(ARGV[7]))
  local for_share = wait_for_room(held_by(holder), tonumber(ARGV[9]))
  if for_store > 0 or for_share > 0 then
    return math.max(for_store, for_share)
  end
  redis.call(
    'HSET', handle,
    'format', ARGV[5], 'owner', owner, 'holder', holder, 'revision', 0, 'value', ARGV[6]
  )
  redis.call('ZREMRANGEBYSCORE', index, '-inf', now)
  redis.call('ZREMRANGEBYSCORE', held_by(holder), '-inf', now)
  renew()
  return false
elseif step == 'was_removed' then
  return redis.call('ZSCORE', removed, removal) and 1 or 0
end

if redis.call('HGET', handle, 'owner') ~= owner then
  return false
elseif step == 'read' then
  local stored = redis.call('HMGET', handle, 'format', 'revision', 'value')
  renew()
  return stored
elseif redis.call('HGET', handle, 'revision') ~= ARGV[5] then
  return 0
elseif step == 'write' then
  redis.call('HSET', handle, 'value', ARGV[6], 'revision', string.format('%.0f', ARGV[5] + 1))
else
  redis.call('ZREM', index, id)
  redis.call('ZREM', share_with(handle), id)
  list(removed, removal, now + lifetime)
  redis.call('ZREMRANGEBYRANK', removed, 0, -ARGV[6] - 1)
  redis.call('DEL', handle)
end
return 1
