-- One step on the record of some work. Every step does no harm if it runs twice.
--
-- The record is the hash PREFIX:work:ID. Sorted sets hold the ids, by expiry. Work that is running or unclaimed is in
-- PREFIX:all, PREFIX:caller:CALLER and, if an equal call can take it over, PREFIX:call:DIGEST. A claimed result that has
-- a ticket is in PREFIX:claimed.
--
-- ARGV is the prefix, the step, the id, and `Settings` of script.rs as JSON. Then:
--
--   step       ARGV[5] onwards              answer
--   add        head, state, if_lost         0, or the milliseconds until there may be room
--   save       head, state, if_lost, reply  as `read`, without the reply
--   take_over  search                       the id, 'awaited', 'unsure', 'silent' or ''; when Redis began to hold its data;
--                                           and the time
--   spend      token, lifetime              1 if the state that ARGV[3] names had not been used
--   read       owner, waiter                status, state, reply, age, flags, answers; or nil
--   answer     owner, keys and responses    nil
--   leave      owner, waiter, how           nil; `how` is 'abandon', 'hand_off' or ''
--   cancel     owner                        nil
--   claim      owner                        nil
--
-- `Head` and `Search` are in mod.rs. The status is working, ended, lost or cancelled.
local prefix, step, id, settings = ARGV[1], ARGV[2], ARGV[3], cjson.decode(ARGV[4])
local all, claimed, salt_key = prefix .. ':all', prefix .. ':claimed', prefix .. ':salt'
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
-- The value of `handed_off_at` while a call on the work's own replica waits for it.
local NOT_YET = '9000000000000000'
local FLAGS = { 'cancelled', 'ticket', 'incomplete', 'later_write', 'released' }

local function key(of)
  return prefix .. ':work:' .. of
end

local function field(of, name)
  return redis.call('HGET', key(of), name)
end

local function set(of, ...)
  redis.call('HSET', key(of), ...)
end

local function live(index)
  return redis.call('ZRANGEBYSCORE', index, now, '+inf')
end

local function outlast(name, lifetime)
  if redis.call('PTTL', name) < lifetime then
    redis.call('PEXPIRE', name, lifetime)
  end
end

local function index(name, of, lifetime)
  redis.call('ZREMRANGEBYSCORE', name, '-inf', now)
  redis.call('ZADD', name, now + lifetime, of)
  outlast(name, lifetime)
end

local function indexes(of)
  local names = { all, prefix .. ':caller:' .. field(of, 'caller') }
  if field(of, 'call') ~= '' then
    names[3] = prefix .. ':call:' .. field(of, 'call')
  end
  return names
end

-- The fields whose names start in this way, as pairs of the rest of the name and the value.
local function fields_under(of, start)
  local found = {}
  for _, name in ipairs(redis.call('HKEYS', key(of))) do
    if name:sub(1, #start) == start then
      table.insert(found, { name:sub(#start + 1), field(of, name) })
    end
  end
  return found
end

local function has_waiter(of)
  for _, waiter in ipairs(fields_under(of, 'waiter:')) do
    if tonumber(waiter[2]) > now then
      return true
    end
  end
  return false
end

local function is_awaited(of)
  return tonumber(field(of, 'handed_off_at')) > now or has_waiter(of)
end

local function is_asking(of)
  for question in pairs(cjson.decode(field(of, 'state')).questions) do
    if not field(of, 'answer:' .. question) then
      return true
    end
  end
  return false
end

-- A lease also runs out while Redis is away. So the first reader to see that gives the replica a grace, and a later one
-- says for good that the work is lost, so that no two replicas tell different stories.
local function status(of)
  if field(of, 'status') == 'working' and tonumber(field(of, 'lease_until')) < now then
    redis.call('HSETNX', key(of), 'grace_until', now + settings.grace)
    if tonumber(field(of, 'grace_until')) < now then
      set(of, 'status', 'lost')
    end
  end
  return field(of, 'status')
end

local function result_bytes(ids)
  local bytes = 0
  for _, of in ipairs(ids) do
    bytes = bytes + redis.call('HSTRLEN', key(of), 'reply')
  end
  return bytes
end

local function largest_of_the_heaviest()
  local bytes_of, heaviest = {}, nil
  for _, of in ipairs(live(all)) do
    local caller = field(of, 'caller') or ''
    bytes_of[caller] = (bytes_of[caller] or 0) + result_bytes({ of })
    if not heaviest or bytes_of[caller] > bytes_of[heaviest] then
      heaviest = caller
    end
  end
  local largest, most = nil, 0
  for _, of in ipairs(live(prefix .. ':caller:' .. (heaviest or ''))) do
    if result_bytes({ of }) > most then
      largest, most = of, result_bytes({ of })
    end
  end
  return largest
end

-- Claimed results give way first. After that, the caller who has most pays for it.
local function trim()
  local open, collected = live(all), live(claimed)
  local records, bytes = #open + #collected, result_bytes(open) + result_bytes(collected)
  for _, of in ipairs(collected) do
    if records > settings.most or bytes > settings.most_bytes then
      records, bytes = records - 1, bytes - result_bytes({ of })
      redis.call('ZREM', claimed, of)
      redis.call('DEL', key(of))
    end
  end
  while bytes > settings.most_bytes do
    local of = largest_of_the_heaviest()
    if not of or is_awaited(of) then
      return
    end
    bytes = bytes - result_bytes({ of })
    set(of, 'status', 'lost', 'reply', '')
  end
end

-- The milliseconds until one of these may be out of the way.
local function time_to_room(ids)
  local least = nil
  for _, of in ipairs(ids) do
    local wait = field(of, 'status') == 'working' and settings.running_wait or redis.call('PTTL', key(of))
    least = math.min(least or wait, wait)
  end
  return math.max(least or settings.running_wait, 1)
end

local function note_interest(head)
  set(id, 'handed_off_at', head.is_awaited and NOT_YET or now)
  for _, flag in ipairs(head.flags) do
    set(id, flag, 1)
  end
end

local function write(head)
  if not field(id, 'status') then
    local call = ''
    if head.call ~= '' then
      redis.call('SET', salt_key, id, 'NX')
      call = redis.sha1hex(redis.call('GET', salt_key) .. head.call)
    end
    set(id, 'format', 1, 'owner', head.owner, 'caller', head.caller, 'call', call, 'began', now - head.age,
      'if_lost', ARGV[7], 'salted', 1)
  end
  set(id, 'status', head.status, 'state', ARGV[6], 'reply', ARGV[8] or '', 'lease_until', now + settings.lease,
    'saved_at', now)
  redis.call('HDEL', key(id), 'grace_until')
  note_interest(head)
  local lifetime = settings.result_lifetime + (head.status == 'working' and settings.lease or 0)
  redis.call('PEXPIRE', key(id), lifetime)
  outlast(salt_key, lifetime)
  for _, name in ipairs(indexes(id)) do
    index(name, id, lifetime)
  end
end

local function read(reply)
  local flags, answers = {}, {}
  for _, flag in ipairs(FLAGS) do
    if field(id, flag) then
      table.insert(flags, flag)
    end
  end
  if has_waiter(id) then
    table.insert(flags, 'awaited')
  end
  for _, answer in ipairs(fields_under(id, 'answer:')) do
    table.insert(answers, answer[1])
    table.insert(answers, answer[2])
  end
  return { field(id, 'status'), field(id, 'state'), reply, math.max(now - tonumber(field(id, 'began')), 0), flags,
    answers }
end

local function suits(of, search)
  local is = status(of)
  -- A task's client waits for it by polling, until it cancels.
  if not is or (field(of, 'task') and not field(of, 'cancelled')) then
    return false
  elseif is == 'working' then
    return not is_asking(of)
  end
  return search.takes_results and is ~= 'cancelled' and not field(of, 'incomplete')
end

-- A call that waits may have died with its replica. On another replica than the work's, that shows after a grace
-- ('unsure'). The work's own replica is 'silent' until it has renewed its lease since the search began, or lost it.
local function standing_of(of, search)
  local lease_until = tonumber(field(of, 'lease_until'))
  if has_waiter(of) then
    return 'unsure'
  elseif not is_awaited(of) or field(of, 'status') == 'lost' then
    return 'unclaimed'
  elseif field(of, 'status') ~= 'working' and lease_until < now then
    return 'unclaimed'
  end
  -- A replica's lease may be shorter or longer than ours, so the time of its last save is kept too.
  local saved_at = tonumber(field(of, 'saved_at')) or lease_until - settings.lease
  return search.began > 0 and saved_at >= search.began and 'awaited' or 'silent'
end

local DOUBT = { [''] = 0, awaited = 1, unsure = 2, silent = 3 }

local function take_over(search)
  local equals, salt = {}, redis.call('GET', salt_key)
  for _, call in ipairs({ salt and redis.sha1hex(salt .. search.call) or '', search.unsalted_call }) do
    for _, of in ipairs(live(prefix .. ':call:' .. call)) do
      table.insert(equals, of)
    end
  end
  local oldest, otherwise = nil, ''
  for _, of in ipairs(equals) do
    if field(of, 'waiter:' .. search.waiter) then
      return of
    elseif suits(of, search) then
      local standing = standing_of(of, search)
      if standing == 'unclaimed' then
        if not oldest or tonumber(field(of, 'began')) < tonumber(field(oldest, 'began')) then
          oldest = of
        end
      elseif DOUBT[standing] > DOUBT[otherwise] then
        otherwise = standing
      end
    end
  end
  if oldest then
    set(oldest, 'waiter:' .. search.waiter, now + settings.grace)
  end
  return oldest or otherwise
end

if step == 'add' then
  local head = cjson.decode(ARGV[5])
  if field(id, 'status') then
    return 0
  end
  local own = live(prefix .. ':caller:' .. head.caller)
  if head.needs_room then
    if #own >= settings.most_per_caller or result_bytes(own) >= settings.most_bytes_per_caller then
      return time_to_room(own)
    elseif redis.call('ZCOUNT', all, now, '+inf') >= settings.most then
      return time_to_room(live(all))
    end
    for _, of in ipairs(own) do
      if head.is_write and head.owner ~= 'anonymous' and field(of, 'status') then
        set(of, 'later_write', 1)
      end
    end
  end
  write(head)
  trim()
  return 0
elseif step == 'save' then
  -- A record that is missing was lost by Redis, and is written anew.
  local head, was = cjson.decode(ARGV[5]), field(id, 'status')
  if not was or (was == 'working' and not field(id, 'released')) then
    write(head)
    if head.status ~= 'working' then
      trim()
    end
  elseif was ~= 'lost' then
    note_interest(head)
  end
  return read('')
elseif step == 'take_over' then
  local since, a_month = prefix .. ':since', 30 * 24 * 60 * 60
  redis.call('SET', since, now, 'NX')
  redis.call('EXPIRE', since, a_month)
  return { take_over(cjson.decode(ARGV[5])), redis.call('GET', since), now }
elseif step == 'spend' then
  local name = prefix .. ':spent:' .. id
  redis.call('SET', name, ARGV[5], 'NX', 'PX', ARGV[6])
  return redis.call('GET', name) == ARGV[5] and 1 or 0
end

if field(id, 'owner') ~= ARGV[5] then
  return false
end
if step == 'read' then
  if ARGV[6] ~= '' then
    set(id, 'waiter:' .. ARGV[6], now + settings.grace)
  end
  return read(field(id, status(id) == 'lost' and 'if_lost' or 'reply'))
elseif step == 'answer' then
  for at = 6, #ARGV, 2 do
    redis.call('HSETNX', key(id), 'answer:' .. ARGV[at], ARGV[at + 1])
  end
elseif step == 'leave' then
  redis.call('HDEL', key(id), 'waiter:' .. ARGV[6])
  if ARGV[7] == 'hand_off' then
    set(id, 'ticket', 1)
  elseif ARGV[7] == 'abandon' and not field(id, 'ticket') and not is_awaited(id) then
    set(id, 'cancelled', 1)
  end
elseif step == 'cancel' then
  set(id, 'cancelled', 1)
elseif not field(id, 'released') then
  set(id, 'released', 1)
  for _, name in ipairs(indexes(id)) do
    redis.call('ZREM', name, id)
  end
  -- A record of 0.1.1, which is not `salted`, does not say whether it is a task. A lost record stays, to tell its
  -- replica if that comes back.
  if field(id, 'ticket') or not field(id, 'salted') then
    index(claimed, id, math.max(redis.call('PTTL', key(id)), 1))
  elseif field(id, 'status') ~= 'lost' then
    redis.call('PEXPIRE', key(id), settings.lease)
  end
end
return false
