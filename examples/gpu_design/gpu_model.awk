# A stand-in for a GPU simulator: an analytic model after Hong and Kim (2009), in which the warps
# that can wait for memory at once (MWP) compete with those that can compute meanwhile (CWP).
# The constants are plausible, but match no real chip.
#
#   awk -f gpu_model.awk SMS=16 LANES=64 ...    one design
#   awk -f gpu_model.awk < designs.txt          one design a line, in the same form
#
# It prints {"time_ms": ..., "power_w": ...} for four kernels that run one after another.

function min(a, b) { return a < b ? a : b }
function max(a, b) { return a > b ? a : b }

# Capacity misses fall with the square root of the size, and conflicts with the ways.
function miss_rate(cache_kb, ways, working_set_kb, reuse) {
  return 1 - reuse / sqrt(1 + working_set_kb * (1 + 1 / ways) / cache_kb)
}

# Sets the globals `warps`, those resident on one SM, and `spills`, extra accesses a warp.
function occupy(block_warps, registers, shared_kb,    fitting, blocks) {
  fitting = d["REGISTERS_K"] * 1024 / (32 * block_warps * registers)
  blocks = min(d["BLOCK_SLOTS"], min(d["WARP_SLOTS"] / block_warps, fitting))
  if (shared_kb > 0) blocks = min(blocks, d["SHARED_KB"] / shared_kb)
  warps = block_warps * max(1, int(blocks))
  spills = fitting < 1 ? 2 * registers * (1 - fitting) : 0
}

# The cycles for which one warp occupies the SM: its busiest unit, and stalls that few warps expose.
function compute_cycles(alu, special, shared, accesses,    all, busiest, bank_conflicts) {
  all = alu + special + shared + accesses
  bank_conflicts = 1 + 0.5 * d["SCHEDULERS"] / d["REGISTER_BANKS"]
  busiest = max(alu * 32 / d["LANES"], special * 32 / d["SFUS"])
  busiest = max(busiest, shared * 32 / d["SHARED_BANKS"] + accesses * 32 / d["LOAD_UNITS"])
  busiest = max(busiest, all * bank_conflicts / d["SCHEDULERS"])
  return busiest + 0.25 * all * d["PIPELINE_STAGES"] / warps
}

# Instruction counts are for one warp; `lines` is the cache lines that one access touches.
function run(total_warps, block_warps, registers, shared_kb, alu, special, shared, accesses, lines,
             warp_set_kb, l1_reuse, set_kb, l2_reuse,
             l1_miss, l2_miss, latency, dram_bytes_a_cycle, departure, mwp, cwp, compute, memory,
             cycles) {
  occupy(block_warps, registers, shared_kb)
  accesses += spills
  compute = compute_cycles(alu, special, shared, accesses * lines)

  l1_miss = miss_rate(d["L1_KB"], d["L1_WAYS"], warps * warp_set_kb, l1_reuse)
  l2_miss = miss_rate(d["L2_KB"], d["L2_WAYS"], set_kb, l2_reuse)
  latency = 12 + 2 * sqrt(d["L1_KB"]) + d["L1_WAYS"] + l1_miss * (80 + sqrt(d["L2_KB"]) + \
    d["L2_WAYS"] + l2_miss * ghz * (110 + d["DRAM_QUEUE"] / 2 + 120000 / d["MEMORY_MHZ"]))
  # A longer queue finds more requests for an open row.
  dram_bytes_a_cycle = d["CHANNELS"] * 32 * d["MEMORY_MHZ"] / 1000 / ghz * \
    d["DRAM_QUEUE"] / (d["DRAM_QUEUE"] + 4 * sqrt(lines))
  departure = lines * l1_miss * 128 * \
    max(1 / d["NOC_BYTES"], l2_miss * d["SMS"] / dram_bytes_a_cycle)
  latency += departure
  memory = accesses * latency

  mwp = max(1, min(warps, min(latency / departure, d["MSHRS"] / (lines * l1_miss))))
  cwp = min(warps, (memory + compute) / compute)
  if (cwp >= mwp) cycles = memory * warps / mwp + compute / accesses * (mwp - 1)
  cycles = max(cycles, max(latency + compute * warps, memory + compute))
  time_ms += cycles * total_warps / (warps * d["SMS"]) / ghz / 1e6

  energy_mj += total_warps / 1e6 * (volts * volts * (0.6 * alu + 2 * special + shared) + \
    accesses * lines * (0.2 * sqrt(d["L1_KB"]) + l1_miss * (3 + l2_miss * 12)))
}

function simulate(words, count,    i, pair, power_w) {
  for (i = 1; i <= count; ++i) {
    split(words[i], pair, "=")
    d[pair[1]] = pair[2] + 0
  }
  # A short pipeline cannot reach a high clock, and needs more voltage to come near its limit.
  ghz = min(d["CORE_MHZ"] / 1000, 1 / (0.25 + 4 / d["PIPELINE_STAGES"]))
  volts = 0.6 + 0.4 * ghz * (0.25 + 4 / d["PIPELINE_STAGES"])
  time_ms = energy_mj = 0
  #   warps block regs shared_kb alu special shared accesses lines  L1: kb reuse  L2: kb reuse
  run(2e6,  8,    16,  0,        24,   0,    0,     3,       1,     1,    0.05,   1e6,   0.1)  # stream
  run(1e5,  8,    96,  16,       4200, 0,    520,   66,      1,     2,    0.5,    4096,  0.95) # matrix product
  run(5e5,  4,    40,  4,        260,  12,   40,    14,      1.5,   3,    0.9,    8192,  0.8)  # stencil
  run(2e5,  2,    28,  0,        120,  2,    0,     10,      8,     8,    0.7,    16384, 0.9)  # graph search
  power_w = energy_mj / time_ms + 0.12 * volts * d["AREA"] + d["CHANNELS"] * d["MEMORY_MHZ"] / 800
  printf "{\"time_ms\": %.6g, \"power_w\": %.6g}\n", time_ms, power_w
}

BEGIN {
  if (ARGC == 1) {
    while ((getline) > 0) simulate(line, split($0, line, " "))
  } else {
    simulate(ARGV, ARGC - 1)
  }
}
