-- wrk script: a new query in every request, and 503 counted apart as shed.
--   wrk -t1 -c16 -d10s --latency -s examples/load/search.lua http://127.0.0.1:8765/v1/search
-- Point it at a daemon on `plait sim`: wrk cannot tell simulated providers from real ones.

local token = os.getenv("PLAIT_TOKEN")
if not token then
  io.stderr:write("Set PLAIT_TOKEN to the daemon's token.\n")
  os.exit(2)
end
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
wrk.headers["Authorization"] = "Bearer " .. token

local threads = {}
local sent = 0
ok, shed, failed = 0, 0, 0

function setup(thread)
  table.insert(threads, thread)
  thread:set("prefix", os.time() .. "-" .. #threads)
end

function request()
  sent = sent + 1
  return wrk.format(nil, nil, nil, string.format('{"query": "tide tables %s-%d"}', prefix, sent))
end

function response(status)
  if status == 200 then
    ok = ok + 1
  elseif status == 503 then
    shed = shed + 1
  else
    failed = failed + 1
  end
end

function done(summary)
  for _, name in ipairs({ "ok", "shed", "failed" }) do
    local total = 0
    for _, thread in ipairs(threads) do
      total = total + thread:get(name)
    end
    print(string.format("%-6s %8d  %8.1f a second", name, total, total / summary.duration * 1e6))
  end
end
