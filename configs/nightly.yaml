# A nightly run. Whatever is named here must take part, or the run is incomplete and exits with 3.
cases: [../cases]
toolkits: ["12.4", "12.9", "13.2"]
# Machine code for each kind of GPU in the pool, and PTX to test the drivers' own compilers.
archs: [sm_80, sm_90, compute_80]
# Never the CPU: a night without GPUs is not green.
devices: gpu
# How many GPUs each host must bring, by host name.
pool:
  gpu-node-1: 8
  gpu-node-2: 4
# The failures, losses and slowdowns that `warpcheck accept` has accepted.
known: known.yaml
# The history must outlive the checkout, on a local disk.
database: ~/warpcheck-history/nightly.db
