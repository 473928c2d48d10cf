-- Invalidation, expiry and eviction, a batch at a time. Follows entries.lua.

local BATCH = 100

-- Returns how many went, and the id to go on from.
function operations.delete_covered(labels, epoch, after)
    local start = 'e'
    for label in labels:gmatch('%x+') do
        if count('l' .. label) <= count(start) then
            start = 'l' .. label
        end
    end
    local batch, deleted, id = members(start, BATCH, after ~= '' and after), 0, nil
    for _, member in ipairs(batch) do
        id = member:sub(#start + 1, #start + 32)
        local card = card_of(id)
        if tonumber(card.epoch) < tonumber(epoch) and has_all(card.labels, labels) then
            deleted = deleted + call('EXISTS', entry_key(id))
            forget(id)
        end
    end
    return { deleted, #batch == BATCH and id }
end

local function forget_all(batch)
    for _, member in ipairs(batch) do
        forget(member:sub(-32))
    end
    return #batch
end

-- The server evicts entries without a word, so each sweep looks over the next few. Void ones go too.
local function forget_evicted()
    local cursor = members('p', 1)[1]
    local batch, deleted = members('e', BATCH, cursor and cursor:sub(2)), 0
    for _, member in ipairs(batch) do
        local id = member:sub(2, 33)
        if call('EXISTS', entry_key(id)) == 0 or (floor > 0 and not stands(card_of(id))) then
            forget(id)
            deleted = deleted + 1
        end
    end
    call('ZREMRANGEBYLEX', ledger, within('p'))
    if #batch == BATCH then
        call('ZADD', ledger, 0, 'p' .. batch[BATCH]:sub(2, 33))
    end
    return deleted
end

local function forget_least_useful(wanted, spared)
    local _, high = within('c')
    local rank = call('ZLEXCOUNT', ledger, '-', high) - 1 - spared
    local newest_unspared = call('ZRANGE', ledger, rank, rank)[1]:sub(2)
    local deleted, lowest = 0, members('h', 1)[1]
    while lowest and deleted < wanted do
        local hits = lowest:sub(2, 17)
        local from, to = '[h' .. hits, '[h' .. hits .. newest_unspared
        deleted = deleted + forget_all(call('ZRANGEBYLEX', ledger, from, to, 'LIMIT', 0, wanted - deleted))
        lowest = members('h', 1, hits)[1]
    end
    return deleted
end

function operations.sweep(now, latest, max_entries, spared)
    local deleted = forget_all(call('ZRANGEBYLEX', ledger, '[x', '(x' .. now .. '\255', 'LIMIT', 0, BATCH))
    deleted = deleted + forget_all(members('c', BATCH, latest))
    if deleted == 0 then
        deleted = forget_evicted()
    end
    local excess = count('e') - max_entries
    if deleted == 0 and excess > 0 then
        deleted = forget_least_useful(math.min(excess, BATCH), spared)
    end
    return deleted
end
