-- For D-Flow's Script module: serves HBM's muscle activity and motion to
--
--     myostage live dflow://127.0.0.1:11115
--
-- Connect 369 inputs in this order: the 300 activities, the root's position, then three rotations
-- for each of the 22 bones. An input that is not connected is sent as zero.

local ADDRESS = "127.0.0.1" -- "0.0.0.0" lets other computers connect
local PORT = 11115
local HOLD_OPEN = true -- false closes the connection after each frame
local SEPARATOR = ""
local VALUES = 369

local socket = require("socket")

local function six_wide(value)
    for decimals = 4, 1, -1 do
        local text = string.format("%." .. decimals .. "f", value)
        if #text == 6 then return text end
    end
    return "------" -- the stage refuses the frame, and says which value it was
end

local function frame()
    local texts = {}
    for k = 1, VALUES do texts[k] = six_wide(inputs.get(k) or 0) .. SEPARATOR end
    return table.concat(texts)
end

-- D-Flow runs the script once a frame, and only globals last from one run to the next. No call
-- here waits, so D-Flow never stalls.
if not myostage_server then
    myostage_server = assert(socket.bind(ADDRESS, PORT))
    myostage_server:settimeout(0)
end

local newcomer = myostage_server:accept()
if newcomer then
    if myostage_client then myostage_client:close() end
    myostage_client = newcomer
    myostage_client:settimeout(0)
    myostage_client:setoption("tcp-nodelay", true)
end

if myostage_client then
    -- Half a frame would shift all that follow, so a client that falls behind must connect again.
    local sent = myostage_client:send(frame())
    if not sent or not HOLD_OPEN then
        myostage_client:close()
        myostage_client = nil
    end
end
