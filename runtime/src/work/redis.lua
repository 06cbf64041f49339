-- One step on the record of some work. Every step does no harm if it runs twice.
--
-- The record is the hash PREFIX:work:ID. Three sorted sets hold the ids that count, by expiry: PREFIX:all,
-- PREFIX:caller:CALLER and, for work that an equal call can join, PREFIX:call:DIGEST.
--
--   step      ARGV[4] onwards                  answer
--   add       head, state, if_lost             1, or 0 if there is no room
--   save      head, state, if_lost, reply      as `read`, without the reply
--   find      (ARGV[3] is the digest)          the id of the oldest that was handed off, or nil
--   hand_off                                   nil
--   read      owner                            status, state, reply, age, cancelled, answers; or nil
--   answer    owner, then keys and responses   nil
--   cancel    owner                            nil
--   release   owner, milliseconds to linger    nil
--
-- The head is JSON, with the fields of `Head` in redis.rs. The status is working, ended, lost or cancelled, and only
-- the first ever changes.
local prefix, step, id = ARGV[1], ARGV[2], ARGV[3]
local work = prefix .. ':work:' .. id
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function field(name)
  return redis.call('HGET', work, name)
end

local function indexes(caller, call)
  local names = { prefix .. ':all', prefix .. ':caller:' .. caller }
  if call ~= '' then
    names[3] = prefix .. ':call:' .. call
  end
  return names
end

local function count(index)
  return redis.call('ZCOUNT', index, now, '+inf')
end

-- The reader who first sees that the lease has run out says so for good, so that no two replicas tell different stories.
local function check_lease()
  if field('status') == 'working' and tonumber(field('lease_until')) < now then
    redis.call('HSET', work, 'status', 'lost')
  end
end

local function write(head)
  if not field('status') then
    redis.call('HSET', work, 'format', 1, 'owner', head.owner, 'caller', head.caller, 'call', head.call,
      'began', now - head.age, 'handed_off_at', now + head.hand_off_in, 'if_lost', ARGV[6])
  end
  redis.call('HSET', work, 'status', head.status, 'state', ARGV[5], 'reply', ARGV[7] or '',
    'lease_until', now + head.lease)
  local lifetime = head.result_lifetime + (head.status == 'working' and head.lease or 0)
  redis.call('PEXPIRE', work, lifetime)
  for _, index in ipairs(indexes(head.caller, head.call)) do
    redis.call('ZREMRANGEBYSCORE', index, '-inf', now)
    redis.call('ZADD', index, now + lifetime, id)
    if redis.call('PTTL', index) < lifetime then
      redis.call('PEXPIRE', index, lifetime)
    end
  end
end

local function read(reply)
  local answers = {}
  for _, name in ipairs(redis.call('HKEYS', work)) do
    if name:sub(1, 7) == 'answer:' then
      table.insert(answers, name:sub(8))
      table.insert(answers, field(name))
    end
  end
  local began = tonumber(field('began')) or now
  return { field('status') or 'lost', field('state') or '', reply, math.max(now - began, 0),
    redis.call('HEXISTS', work, 'cancelled'), answers }
end

if step == 'add' then
  local head = cjson.decode(ARGV[4])
  if not field('status') then
    local all, own = unpack(indexes(head.caller, head.call))
    if count(all) >= head.most or count(own) >= head.most_per_caller then
      return 0
    end
    write(head)
  end
  return 1
elseif step == 'save' then
  -- A lease that has run out is renewed, as long as no reader has seen it so. A record that is missing was lost by
  -- Redis, and is written anew.
  local status = field('status')
  if not status or (status == 'working' and not field('released')) then
    write(cjson.decode(ARGV[4]))
  end
  return read('')
elseif step == 'find' then
  local oldest, oldest_began = false, math.huge
  for _, found in ipairs(redis.call('ZRANGEBYSCORE', prefix .. ':call:' .. id, now, '+inf')) do
    local handed_off_at, began = unpack(redis.call('HMGET', prefix .. ':work:' .. found, 'handed_off_at', 'began'))
    if handed_off_at and tonumber(handed_off_at) <= now and tonumber(began) < oldest_began then
      oldest, oldest_began = found, tonumber(began)
    end
  end
  return oldest
elseif step == 'hand_off' then
  if field('status') then
    redis.call('HSET', work, 'handed_off_at', now)
  end
  return false
end

if field('owner') ~= ARGV[4] then
  return false
end
check_lease()
if step == 'read' then
  return read(field(field('status') == 'lost' and 'if_lost' or 'reply'))
elseif step == 'answer' then
  for at = 5, #ARGV, 2 do
    redis.call('HSETNX', work, 'answer:' .. ARGV[at], ARGV[at + 1])
  end
elseif step == 'cancel' then
  redis.call('HSET', work, 'cancelled', 1)
else
  for _, index in ipairs(indexes(field('caller'), field('call'))) do
    redis.call('ZREM', index, id)
  end
  redis.call('HSET', work, 'released', 1)
  -- Other calls may still be waiting for this result. A lost record stays, to stop its replica if that comes back.
  if field('status') ~= 'lost' then
    redis.call('PEXPIRE', work, ARGV[5])
  end
end
return false
