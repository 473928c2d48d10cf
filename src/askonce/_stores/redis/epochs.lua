-- The log of invalidations. Follows ledger.lua.

local remembered = tonumber(ARGV[2])

local function latest_epoch()
    local low, high = within('i')
    local member = call('ZREVRANGEBYLEX', ledger, high, low, 'LIMIT', 0, 1)[1]
    return member and tonumber(member:sub(2, 17)) or 0
end

-- An epoch that is not in the log is too old, or from before the server lost data.
local function overtaken(epoch, labels)
    if tonumber(epoch) == 0 then
        if count('i') > remembered then
            return true
        end
    elseif count('i' .. epoch) == 0 then
        return true
    end
    for _, member in ipairs(members('i', -1, epoch)) do
        if has_all(labels, member:sub(18)) then
            return true
        end
    end
    return false
end

-- Callers suggest the time in milliseconds, so that no number recurs after a loss of data.
function operations.start_epoch(labels, suggested)
    local epoch = math.max(latest_epoch() + 1, suggested)
    -- Removing comes first, even of nothing, since a full server then lets the script go on.
    call('ZREM', ledger, '', unpack(members('i', math.max(0, count('i') - remembered))))
    call('ZADD', ledger, 0, 'i' .. padded(epoch) .. labels)
    return epoch
end

-- A server that starts from a snapshot, or a replica that takes over, may have missed invalidations. If the caller
-- has seen one that the log lacks, there is no telling which entries it covered, so they are all void.
local function notice_loss(seen)
    local name = 'i' .. padded(seen)
    if seen == 0 or count(name) > 0 then
        return
    end
    if count('i') > remembered and call('ZLEXCOUNT', ledger, '[i', '(' .. name) == 0 then
        return -- it has only aged out
    end
    local epoch = operations.start_epoch('', seen + 1)
    call('ZREMRANGEBYLEX', ledger, within('f'))
    call('ZADD', ledger, 0, name, 0, 'f' .. padded(epoch))
end

notice_loss(tonumber(ARGV[3]))

local floor = tonumber((members('f', 1)[1] or 'f0'):sub(2))

local function stands(card)
    return card and tonumber(card.epoch) >= floor
end

operations.epoch = latest_epoch
