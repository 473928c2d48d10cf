-- Documents, counters and events. Follows deletion.lua.
--
-- The events are one sorted set, ordered by name, with two members each:
--
--   t <stamp> <reply> <labels> \n <event>    by time; a stamp has 48 characters, a reply's digest 32
--   r <reply> <stamp>                        by reply

local documents, days, events = prefix .. 'documents', prefix .. 'days', prefix .. 'events'
local EVENT_BATCH = 1000

function operations.read(name)
    return call('HMGET', documents, 'v' .. name, 'b' .. name)
end

function operations.swap(name, version, body)
    if (call('HGET', documents, 'v' .. name) or '0') ~= version then
        return 0
    end
    call('HSET', documents, 'b' .. name, body)
    call('HINCRBY', documents, 'v' .. name, 1)
    return 1
end

function operations.drop(name)
    call('HDEL', documents, 'v' .. name, 'b' .. name)
end

function operations.document_names()
    local names = {}
    for _, field in ipairs(call('HKEYS', documents)) do
        names[#names + 1] = field:match('^v(.*)')
    end
    return names
end

local function counts_key(day)
    return prefix .. 'counts:' .. day
end

function operations.add_counts(packed)
    for _, row in ipairs(cjson.decode(packed)) do
        call('ZADD', days, row[1], row[1])
        -- HINCRBYFLOAT would round a small value.
        local total = (call('HGET', counts_key(row[1]), row[2]) or 0) + row[3]
        call('HSET', counts_key(row[1]), row[2], string.format('%.17g', total))
    end
end

function operations.drop_counts(packed)
    for _, row in ipairs(cjson.decode(packed)) do
        call('HDEL', counts_key(row[1]), row[2])
    end
end

function operations.counts()
    local found = {}
    for i, day in ipairs(call('ZRANGE', days, 0, -1)) do
        found[i] = call('HGETALL', counts_key(day))
    end
    return found
end

local function by_reply(member)
    return 'r' .. member:sub(50, 81) .. member:sub(2, 49)
end

function operations.add_events(...)
    for _, event in ipairs({ ... }) do
        call('ZADD', events, 0, 't' .. event, 0, by_reply('t' .. event))
    end
end

function operations.events_before(stamp, limit)
    return call('ZREVRANGEBYLEX', events, '(t' .. stamp, '[t', 'LIMIT', 0, limit)
end

function operations.events_of(reply, limit)
    local low, high = within('r' .. reply)
    local found = {}
    for i, member in ipairs(call('ZREVRANGEBYLEX', events, high, low, 'LIMIT', 0, limit)) do
        found[i] = call('ZRANGEBYLEX', events, within('t' .. member:sub(34)))[1]
    end
    return found
end

-- Returns the stamp to go on from.
function operations.erase_events(labels, after)
    local from = after == '' and '[t' or '(t' .. after .. '\255'
    local batch = call('ZRANGEBYLEX', events, from, '+', 'LIMIT', 0, EVENT_BATCH)
    for _, member in ipairs(batch) do
        if has_all(member:match('^[^\n]*', 82), labels) then
            call('ZREM', events, member, by_reply(member))
        end
    end
    return #batch == EVENT_BATCH and batch[EVENT_BATCH]:sub(2, 49)
end

function operations.trim(first_day, first_stamp, max_events)
    for _, day in ipairs(call('ZRANGEBYSCORE', days, 0, '(' .. first_day)) do
        call('UNLINK', counts_key(day))
        call('ZREM', days, day)
    end
    local expired = call('ZLEXCOUNT', events, '[t', '(t' .. first_stamp)
    local excess = math.min(math.max(call('ZCARD', events) / 2 - max_events, expired), max_events)
    if excess > 0 then
        for _, member in ipairs(call('ZRANGEBYLEX', events, '[t', '+', 'LIMIT', 0, excess)) do
            call('ZREM', events, member, by_reply(member))
        end
    end
end

local result = operations[ARGV[1]](unpack(ARGV, 4))
return { result or false, latest_epoch() }
