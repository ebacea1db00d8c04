#pragma once
// The part of the Wireshark plugin that is the same for all layouts. It follows the tables `enums` and `layouts`.

namespace rdmascope {

inline constexpr const char* dissector_lua = R"lua(
local frame = Proto("rdmascope", "rdmascope record")
local snapshot = ProtoField.uint32("rdmascope.snapshot", "Snapshot")
local qpn = ProtoField.uint32("rdmascope.qpn", "QP")
local raw = ProtoField.bytes("rdmascope.raw", "Bytes")
local text_names = {"type", "kind", "device", "owner", "state", "trust", "origin"}
local texts = {}
local frame_fields = {snapshot, qpn, raw}
for _, name in ipairs(text_names) do
    texts[name] = ProtoField.string("rdmascope." .. name, name:sub(1, 1):upper() .. name:sub(2))
    table.insert(frame_fields, texts[name])
end
frame.fields = frame_fields
local unknown_layout = ProtoExpert.new("rdmascope.unknown_layout",
    "This plugin lacks the record's layout: run `rdmascope wireshark-plugin INPUT --install`",
    expert.group.UNDECODED, expert.severity.WARN)
frame.experts = {unknown_layout}

local function declare(field)
    local label = field.path:match("[^.]+$") or field.filter
    local make = ProtoField[field.type]
    if field.type == "string" or field.type == "bytes" then
        return make(field.filter, label, field.type == "string" and base.ASCII or base.NONE, field.meaning)
    elseif field.type == "ipv6" or field.type == "ether" then
        return make(field.filter, label, field.meaning)
    end
    return make(field.filter, label, field.hex and base.HEX or base.DEC, enums[field.enum], nil, field.meaning)
end

-- Each type is a protocol. A kernel's own structs can have several layouts under one name.
local protocols, known = {}, {}
for _, layout in ipairs(layouts) do
    if protocols[layout.filter] == nil then
        local is_free, proto = pcall(Proto, layout.filter, layout.name .. " (rdmascope)")
        protocols[layout.filter] = {proto = is_free and proto, fields = {}}
    end
    local protocol = protocols[layout.filter]
    if protocol.proto then
        layout.proto = protocol.proto
        known[layout.name .. " " .. layout.fingerprint] = layout
        for _, field in ipairs(layout.fields) do
            field.handle = declare(field)
            table.insert(protocol.fields, field.handle)
        end
    end
end
for _, protocol in pairs(protocols) do
    if protocol.proto then protocol.proto.fields = protocol.fields end
end

-- Up to 32 bits. Arithmetic, because the Lua versions in Wireshark share no bit operators.
local function small_bits(bytes, bit, width, big)
    local first, last = math.floor(bit / 8), math.floor((bit + width - 1) / 8)
    local value = 0
    for i = first, last do
        value = value * 256 + bytes:byte(1 + (big and i or first + last - i))
    end
    local below = big and (last + 1) * 8 - bit - width or bit % 8
    return math.floor(math.floor(value / 2 ^ below) % 2 ^ width)
end

-- A UInt64, or nil past the record's end.
local function bits(bytes, bit, width, big)
    if bit + width > #bytes * 8 then return nil end
    if width <= 32 then return UInt64.new(small_bits(bytes, bit, width, big), 0) end
    local high = width - 32
    return UInt64.new(small_bits(bytes, big and bit + high or bit, 32, big),
                      small_bits(bytes, big and bit or bit + 32, high, big))
end

local function integer(bytes, field, index)
    if not field.pieces then return bits(bytes, field.bit + index * field.width, field.width, field.big) end
    local value = UInt64.fromhex(field.add)
    for _, piece in ipairs(field.pieces) do
        local part = bits(bytes, piece.bit, piece.width, piece.big)
        if not part then return nil end
        value = value + part:lshift(piece.shift)
    end
    if not field.power then return value end
    return value:tonumber() < 64 and UInt64.new(1, 0):lshift(value:lower()) or nil
end

-- A union arm that its selector does not choose is left out, so that no filter matches it.
local function is_active(bytes, layout, field)
    for _, arm in ipairs(field.arms or {}) do
        local value = integer(bytes, layout.fields[arm.selector], 0)
        if value and (arm.values[value:tonumber()] or false) == arm.negated then return false end
    end
    return true
end

local function typed(field, value)
    if field.type == "uint64" then return value end
    if field.type == "uint32" then return value:lower() end
    local unused = 64 - field.width
    local shifted = value:lshift(unused)
    local signed = Int64.fromhex(shifted:tohex()):arshift(unused)
    return field.type == "int64" and signed or signed:tonumber()
end

local function flag_names(flags, value)
    local names = {}
    for _, flag in ipairs(flags) do
        local mask = UInt64.fromhex(flag[1])
        if value:band(mask) == mask then table.insert(names, flag[2]) end
    end
    return table.concat(names, "|")
end

local function branch(branches, path)
    local parent, label = path:match("^(.*)%.([^.]*)$")
    branches[path] = branches[path] or branch(branches, parent or ""):add(label or path)
    return branches[path]
end

local function span(body, bit, width)
    local first = math.floor(bit / 8)
    return body:range(first, math.ceil((bit + width) / 8) - first)
end

local function add_field(branches, body, bytes, field)
    local function add(...)
        local item = branch(branches, field.path:match("^(.*)%.") or ""):add(field.handle, ...)
        branches[field.path] = item
        return item
    end
    if not field.pieces and field.bit + field.width * field.count > #bytes * 8 then return end
    if not field.type:find("int") then
        add(span(body, field.bit, field.width * field.count))
        return
    end
    for index = 0, field.count - 1 do
        local value = integer(bytes, field, index)
        if not value then return end
        local place = field.pieces and body or span(body, field.bit + index * field.width, field.width)
        local item = add(place, typed(field, value))
        local suffix = field.flags and flag_names(enums[field.flags], value) or field.unit or ""
        if suffix ~= "" then item:append_text(" " .. suffix) end
        if field.pieces then item:set_generated() end
    end
end

function frame.dissector(buffer, packet, tree)
    if buffer:len() < 17 or buffer:raw(0, 5) ~= "RDMS\1" then return 0 end
    local header = tree:add(frame, buffer())
    header:add(snapshot, buffer(5, 4))
    if buffer(13, 4):uint() ~= 0xffffffff then header:add(qpn, buffer(13, 4)) end
    local at, said = 17, {}
    for _, name in ipairs(text_names) do
        local size = buffer(at, 1):uint()
        said[name] = size > 0 and buffer(at + 1, size):string(ENC_UTF_8) or ""
        if size > 0 then header:add(texts[name], buffer(at + 1, size), said[name]) end
        at = at + 1 + size
    end
    header:set_len(at)
    packet.cols.protocol = said.type
    packet.cols.info = table.concat({said.kind, said.device, said.owner, said.state}, " ")
    if at == buffer:len() then return at end

    local body = buffer(at)
    header:add(raw, body)
    local layout = known[said.type .. " " .. buffer(9, 4):uint()]
    if not layout then
        header:add_proto_expert_info(unknown_layout)
        return buffer:len()
    end
    local bytes = buffer:raw(at, body:len())
    local branches = {[""] = tree:add(layout.proto, body)}
    for _, field in ipairs(layout.fields) do
        if is_active(bytes, layout, field) then add_field(branches, body, bytes, field) end
    end
    return buffer:len()
end

DissectorTable.get("wtap_encap"):add((wtap_encaps or wtap).USER0, frame)
)lua";

} // namespace rdmascope
