# A nightly run through Slurm: warpcheck run --config configs/slurm.yaml --slurm
cases: [../cases]
toolkits: ["12.4", "12.9", "13.2"]
archs: [sm_80, sm_90, compute_80]
devices: gpu
# Each of these nodes gets one job, which asks for this many GPUs.
pool:
  gpu-node-1: 8
  gpu-node-2: 4
slurm:
  partition: gpu
  # The submitting host and every node must see this folder under the same path.
  folder: /shared/warpcheck
  options: [--time=2:00:00, --cpus-per-task=16, --mem=64G]
  # Seconds that a job may wait for its node before the node counts as lost.
  pending_timeout: 7200
# The failures, losses and slowdowns that `warpcheck accept` has accepted.
known: known.yaml
# The history must outlive the checkout, on a local disk.
database: ~/warpcheck-history/nightly.db
