-- The ledger of a namespace: one sorted set, ordered by name, with all that invalidation and sweeps depend on.
-- The server evicts whole keys, so no part of it can go missing alone, and an entry without its card is never served.
--
--   e <id> <card>              an entry: JSON with its times, hits, labels and where its vector is
--   l <label> <id>             entries by tag, tenant, user, source version and id
--   x <expires> <id>           by expiry
--   c <created> <id>           by age
--   h <hits> <created> <id>    by usefulness, unless it is pinned
--   b <bytes>                  the size of all entries
--   i <epoch> <labels>         an invalidation
--   f <epoch>                  entries from before this epoch are void
--   p <id>                     where the search for evicted entries goes on
--
-- Ids and labels have 32 characters. Numbers have 16, and sort as text.
--
-- The files here are joined into one script. Its arguments: an operation's name, how many invalidations to remember,
-- the latest epoch that the caller has seen, and then the operation's own.

local ledger = KEYS[1]
local prefix = ledger:sub(1, -#'ledger' - 1)
local call = redis.call
local operations = {}

local function padded(number)
    return string.format('%016.0f', number)
end

-- Compares two times in hex. Lua's own order of strings follows the server's locale.
local function precedes(a, b)
    local high = tonumber(a:sub(1, 8), 16) - tonumber(b:sub(1, 8), 16)
    return high < 0 or (high == 0 and tonumber(a:sub(9), 16) < tonumber(b:sub(9), 16))
end

local function within(start)
    return '[' .. start, '(' .. start .. '\255'
end

local function members(start, limit, after)
    local low, high = within(start)
    return call('ZRANGEBYLEX', ledger, after and '(' .. start .. after .. '\255' or low, high, 'LIMIT', 0, limit)
end

local function count(start)
    return call('ZLEXCOUNT', ledger, within(start))
end

local function entry_key(id)
    return prefix .. 'entry:' .. id
end

-- A card, and its member.
local function card_of(id)
    local member = members('e' .. id, 1)[1]
    return member and cjson.decode(member:sub(34)), member
end

local function by_hits(id, card)
    return 'h' .. card.hits .. card.created .. id
end

local function cross_references(id, card)
    local names = { 'x' .. card.expires .. id, 'c' .. card.created .. id }
    if not card.pinned then
        names[#names + 1] = by_hits(id, card)
    end
    for label in card.labels:gmatch('%x+') do
        names[#names + 1] = 'l' .. label .. id
    end
    return names
end

local function total_bytes()
    local member = members('b', 1)[1]
    return member and tonumber(member:sub(2)) or 0
end

local function add_bytes(change)
    local total = total_bytes() + change
    call('ZREMRANGEBYLEX', ledger, within('b'))
    call('ZADD', ledger, 0, 'b' .. padded(total))
end

local function rewrite_card(id, card)
    call('ZREMRANGEBYLEX', ledger, within('e' .. id))
    call('ZADD', ledger, 0, 'e' .. id .. cjson.encode(card))
end

local function has_all(labels, wanted)
    for label in wanted:gmatch('%x+') do
        if not labels:find(label, 1, true) then
            return false
        end
    end
    return true
end

-- Index a vector: in its partition's vector set, or in a hash of its own that FT.SEARCH covers.
local function add_vector(id, card, sketch, search, key, shelf, expires, vector)
    call('HSET', entry_key(id), 'sketch', sketch)
    if search == 'sets' then
        call('VADD', key, 'FP32', vector, id, 'SETATTR', '{"expires":' .. expires .. '}')
    else
        call('HSET', key, 'shelf', 's' .. shelf, 'expires', expires, 'vector', vector)
        local life = call('PTTL', entry_key(id))
        if life > 0 then
            call('PEXPIRE', key, string.format('%.0f', life))
        end
    end
    card.search, card.key, card.shelf = search, key, shelf
end

local function remove_vector(id, search, key)
    if search == 'sets' then
        call('VREM', key, id)
    elseif search then
        call('DEL', key)
    end
end

-- Returns the card that the entry had, if any.
local function forget(id)
    local card, member = card_of(id)
    call('DEL', entry_key(id))
    if card then
        call('ZREM', ledger, member, unpack(cross_references(id, card)))
        add_bytes(-card.bytes)
        remove_vector(id, card.search, card.key)
    end
    return card
end
