-- Reading and writing entries. Follows epochs.lua.

local function fetch(id)
    local card = card_of(id)
    local parts = stands(card) and call('HMGET', entry_key(id), 'body', 'sketch')
    if parts and card.key then
        call('TOUCH', card.key) -- FT.SEARCH does not count as use, so the server would evict a popular vector
    end
    return parts and parts[1] and { parts[1], parts[2], tonumber(card.hits) } or false
end

operations.fetch = fetch

function operations.stands(id, labels)
    local card = card_of(id)
    return card and not overtaken(card.epoch, labels)
end

function operations.latest()
    local low, high = within('c')
    local member = call('ZREVRANGEBYLEX', ledger, high, low, 'LIMIT', 0, 1)[1]
    return member and member:sub(2, 17)
end

-- Whether the stored entry is more recent than this card's, without being from the future.
local function superseded(id, card, horizon)
    local stored = card_of(id)
    local as_of = stands(stored) and call('EXISTS', entry_key(id)) == 1 and (stored.started or stored.created)
    return as_of and precedes(card.started, as_of) and not precedes(horizon, as_of)
end

function operations.put(id, packed, horizon, format, life, body, ...)
    local card = cjson.decode(packed)
    if overtaken(card.epoch, card.labels) or superseded(id, card, horizon) then
        return 0
    end
    -- A full server refuses a script only at its first write. This also marks one that restarted empty.
    call('SET', prefix .. 'format', format, 'NX')
    local replaced = forget(id)
    if replaced and tonumber(replaced.hits) > tonumber(card.hits) then
        card.hits = replaced.hits
    end
    call('HSET', entry_key(id), 'body', body)
    if life ~= '' then
        call('PEXPIRE', entry_key(id), life)
    end
    if ... then
        add_vector(id, card, ...)
    end
    for _, name in ipairs(cross_references(id, card)) do
        call('ZADD', ledger, 0, name)
    end
    add_bytes(card.bytes)
    rewrite_card(id, card)
    return 1
end

function operations.update_embedding(id, created, ...)
    local card = card_of(id)
    if not stands(card) or card.created ~= created or call('EXISTS', entry_key(id)) == 0 then
        return 0
    end
    remove_vector(id, card.search, card.key)
    add_vector(id, card, ...)
    rewrite_card(id, card)
    return 1
end

-- The sketches of a search's candidates, given as pairs of id and key. Drops those whose entry is evicted or void.
function operations.sketches(search, shelf, ...)
    local candidates, found = { ... }, {}
    for i = 1, #candidates, 2 do
        local id = candidates[i]
        local card = card_of(id)
        local sketch = stands(card) and card.shelf == shelf and call('HGET', entry_key(id), 'sketch')
        if sketch then
            found[#found + 1] = sketch
            call('TOUCH', card.key)
        elseif not card or card.shelf == shelf then
            forget(id)
            remove_vector(id, search, candidates[i + 1])
        elseif card.key ~= candidates[i + 1] then
            remove_vector(id, search, candidates[i + 1])
        end
    end
    return found
end

function operations.page(after, limit)
    local found, last = {}, false
    for _, member in ipairs(members('e', limit, after ~= '' and after)) do
        last = member:sub(2, 33)
        found[#found + 1] = fetch(last) or nil
    end
    return { found, last }
end

function operations.add_hits(packed)
    for id, hits in pairs(cjson.decode(packed)) do
        local card = card_of(id)
        if card then
            local evictable = call('ZREM', ledger, by_hits(id, card)) == 1
            card.hits = padded(card.hits + hits)
            if evictable then
                call('ZADD', ledger, 0, by_hits(id, card))
            end
            rewrite_card(id, card)
        end
    end
end

function operations.size()
    return { count('e'), total_bytes() }
end
